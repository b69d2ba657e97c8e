package argocd

import (
	"maps"
	"slices"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

const irsaAnnotation = "eks.amazonaws.com/role-arn"

// The service accounts of the parts that reach clusters, by the part's key in the chart's values.
var serviceAccounts = map[string]string{
	"controller":     "argocd-application-controller",
	"applicationSet": "argocd-applicationset-controller",
	"server":         "argocd-server",
}

// ServiceAccounts returns the ones that need a hub's role.
func ServiceAccounts() []string { return slices.Sorted(maps.Values(serviceAccounts)) }

// Role is an IAM role that trusts ServiceAccounts.
type Role struct {
	ARN pulumi.StringInput
	// PodIdentity says that EKS hands the role out, so that the service accounts need no annotation.
	PodIdentity bool
}

func (r Role) irsa() bool { return r.ARN != nil && !r.PodIdentity }

// values gives the first pods the role.
func (r Role) values() map[string]any {
	type object = map[string]any
	values := object{}
	for part := range serviceAccounts {
		if r.irsa() {
			values[part] = object{"serviceAccount": object{"annotations": object{irsaAnnotation: r.ARN}}}
		}
	}
	return values
}

// annotate keeps the role on the service accounts after the bootstrap, when the release's values are ignored.
func (r Role) annotate(ctx *pulumi.Context, name, namespace string, opts ...pulumi.ResourceOption) error {
	if !r.irsa() {
		return nil
	}
	for _, account := range ServiceAccounts() {
		if _, err := corev1.NewServiceAccountPatch(ctx, name+"-"+account, &corev1.ServiceAccountPatchArgs{
			Metadata: metav1.ObjectMetaPatchArgs{
				Name: pulumi.String(account), Namespace: pulumi.String(namespace),
				// Helm owns the annotation too, with the role of the first run.
				Annotations: pulumi.StringMap{irsaAnnotation: r.ARN, "pulumi.com/patchForce": pulumi.String("true")},
			},
		}, append(opts, pulumi.RetainOnDelete(false))...); err != nil {
			return err
		}
	}
	return nil
}
