package drain

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const gatewayAPI = "gateway.networking.k8s.io"

// waves are deleted in order, each when the one before has gone.
var waves = [][]kind{
	// Their controllers may run on Karpenter's nodes. A Gateway's controller keeps it while it has routes.
	{
		{gatewayAPI, "httproutes", []string{"v1", "v1beta1"}},
		{gatewayAPI, "grpcroutes", []string{"v1", "v1alpha2"}},
		{gatewayAPI, "tlsroutes", []string{"v1", "v1alpha3", "v1alpha2"}},
		{gatewayAPI, "tcproutes", []string{"v1", "v1alpha2"}},
		{gatewayAPI, "udproutes", []string{"v1", "v1alpha2"}},
		{gatewayAPI, "gateways", []string{"v1", "v1beta1"}},
		{"networking.k8s.io", "ingresses", []string{"v1"}},
		{"", "services", []string{"v1"}},
	},
	// The pools go first, or they would replace each node.
	{
		{"karpenter.sh", "nodepools", []string{"v1"}},
		{"karpenter.sh", "nodeclaims", []string{"v1"}},
	},
	// A class has an instance profile, which keeps the node role from being deleted.
	{{"karpenter.k8s.aws", "ec2nodeclasses", []string{"v1"}}},
}

const (
	// After this time Karpenter ends a node, whatever disruption budgets say. They could never be met, since no
	// node comes to take the pods.
	terminationAnnotation = "karpenter.sh/nodeclaim-termination-timestamp"
	terminationGrace      = 2 * time.Minute
)

// removeNextWave deletes the first wave of which anything exists, and describes what it found.
func (a *apiServer) removeNextWave(ctx context.Context) ([]leftover, error) {
	for _, kinds := range waves {
		objects, err := a.list(ctx, metav1.ListOptions{}, kinds...)
		if err != nil {
			return nil, err
		}
		var left []leftover
		for _, o := range objects {
			if mustRemove(o) {
				left = append(left, leftover{what: a.remove(ctx, o)})
			}
		}
		if len(left) > 0 {
			return left, nil
		}
	}
	return nil, nil
}

// mustRemove spares Auto Mode's nodes, which use Karpenter's kinds. EKS deletes them with the cluster, and until
// then they run whatever Pulumi's own deletions wait for, as node groups do.
func mustRemove(o object) bool {
	const autoMode = "eks.amazonaws.com"
	switch o.GetKind() {
	case "Service":
		return o.text("spec", "type") == "LoadBalancer"
	case "NodePool":
		return o.text("spec", "template", "spec", "nodeClassRef", "group") != autoMode
	case "NodeClaim":
		return o.text("spec", "nodeClassRef", "group") != autoMode
	}
	return true
}

// remove deletes an object, and says what may be keeping it.
func (a *apiServer) remove(ctx context.Context, o object) string {
	if _, set := o.GetAnnotations()[terminationAnnotation]; o.GetKind() == "NodeClaim" && !set {
		end := time.Now().Add(terminationGrace).UTC().Format(time.RFC3339)
		if err := o.patch(ctx, end, "metadata", "annotations", terminationAnnotation); err != nil {
			return err.Error()
		}
	}
	if err := o.delete(ctx); err != nil {
		return err.Error()
	}
	name := o.String()
	first, seen := a.deleted[name]
	switch {
	case !seen:
		a.deleted[name] = o.GetUID()
	case first != o.GetUID():
		return name + ", which is made again by " + controllerOf(o)
	}
	if finalizers := o.GetFinalizers(); len(finalizers) > 0 {
		return name + ", held by " + strings.Join(finalizers, ", ")
	}
	return name
}

func controllerOf(o object) string {
	if owner := metav1.GetControllerOf(&o.Unstructured); owner != nil {
		return owner.Kind + " " + owner.Name
	}
	fields := o.GetManagedFields()
	if i := slices.IndexFunc(fields, func(f metav1.ManagedFieldsEntry) bool { return f.Subresource == "" }); i >= 0 {
		return fields[i].Manager
	}
	return "a controller"
}
