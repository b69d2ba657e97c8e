package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// An Application is an Argo CD Application, or a Flux Kustomization or HelmRelease, that deploys to the stack's cluster.
type Application struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Sync and Health are in Argo CD's words, for Flux too.
	Sync    string `json:"sync"`
	Health  string `json:"health"`
	Message string `json:"message,omitempty"`
}

const unknown = "Unknown"

type condition struct{ Type, Status, Reason, Message string }

// liveApplication has the fields of all three kinds that say where it deploys, and how that is going.
type liveApplication struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Generation      int64
	}
	Spec struct {
		Destination struct{ Name, Server string }
		KubeConfig  *struct{ SecretRef, ConfigMapRef struct{ Name string } }
		PostBuild   struct{ SubstituteFrom []struct{ Name string } }
		Suspend     bool
	}
	Status struct {
		Sync, Health       struct{ Status, Message string }
		OperationState     struct{ Phase, Message string }
		Conditions         []condition
		ObservedGeneration int64
	}
}

// list notes a failure in the report: the comparison stands without it.
func (r *Report) list(ctx context.Context, c *cluster, kind schema.GroupVersionResource, namespace string) []liveApplication {
	found, err := c.client.Resource(kind).Namespace(namespace).List(ctx, metav1.ListOptions{})
	var all []liveApplication
	for i := 0; err == nil && i < len(found.Items); i++ {
		all = append(all, liveApplication{})
		err = convert(&found.Items[i], &all[i])
	}
	switch {
	case apierrors.IsNotFound(err) && c.engineIsElsewhere:
	case apierrors.IsNotFound(err):
		r.NotChecked = append(r.NotChecked, fmt.Sprintf("%s on cluster %s, which does not have that kind", kind.GroupResource(), c.name))
	case err != nil:
		r.NotChecked = append(r.NotChecked, fmt.Sprintf("%s on cluster %s: %s", kind.GroupResource(), c.name, redact.Text(err.Error())))
	}
	return all
}

func (r *Report) addArgoCD(ctx context.Context, c *cluster) {
	for _, p := range c.objects {
		if !p.isClusterSecret() {
			continue
		}
		kind := schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}
		for _, d := range r.list(ctx, c, kind, p.Metadata.Namespace) {
			to := d.Spec.Destination
			if to.Name != "" && to.Name == p.Data["name"] || to.Server != "" && strings.TrimRight(to.Server, "/") == strings.TrimRight(p.Data["server"], "/") {
				r.Applications = append(r.Applications, d.argoCD())
			}
		}
	}
}

func (d liveApplication) argoCD() Application {
	message := d.Status.Health.Message
	if operation := d.Status.OperationState; operation.Phase == "Failed" || operation.Phase == "Error" {
		message = operation.Message
	}
	if i := slices.IndexFunc(d.Status.Conditions, func(c condition) bool { return strings.HasSuffix(c.Type, "Error") }); i >= 0 {
		message = d.Status.Conditions[i].Message
	}
	return Application{
		d.Kind, d.Metadata.Namespace, d.Metadata.Name,
		cmp.Or(d.Status.Sync.Status, unknown), cmp.Or(d.Status.Health.Status, unknown), redact.Text(message),
	}
}

var fluxKinds = []schema.GroupVersionResource{
	{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Resource: "kustomizations"},
	{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"},
}

func (c *cluster) has(namespace, name string) bool {
	return slices.ContainsFunc(c.objects, func(p published) bool { return p.Metadata.Namespace == namespace && p.Metadata.Name == name })
}

// isOwn reports whether c is the stack's own cluster, rather than its hub.
func (c *cluster) isOwn() bool {
	return slices.ContainsFunc(c.objects, func(p published) bool { return p.kind == configMap && p.Metadata.Name == bridge.ConfigMapName })
}

// addFlux adds what deploys to the stack's own cluster from inside it. On a hub it adds what uses the kubeconfig or
// the metadata that the stack wrote there.
func (r *Report) addFlux(ctx context.Context, c *cluster) {
	namespace := c.objects[0].Metadata.Namespace
	if c.isOwn() {
		namespace = metav1.NamespaceAll
	}
	for _, kind := range fluxKinds {
		for _, d := range r.list(ctx, c, kind, namespace) {
			ours := c.isOwn()
			for _, from := range d.Spec.PostBuild.SubstituteFrom {
				ours = ours || c.has(d.Metadata.Namespace, from.Name)
			}
			if remote := d.Spec.KubeConfig; remote != nil {
				ours = c.has(d.Metadata.Namespace, cmp.Or(remote.ConfigMapRef.Name, remote.SecretRef.Name))
			}
			if ours {
				r.Applications = append(r.Applications, d.flux())
			}
		}
	}
}

func (d liveApplication) flux() Application {
	a := Application{Kind: d.Kind, Namespace: d.Metadata.Namespace, Name: d.Metadata.Name, Sync: unknown, Health: unknown}
	if i := slices.IndexFunc(d.Status.Conditions, func(c condition) bool { return c.Type == "Ready" }); i >= 0 {
		ready := d.Status.Conditions[i]
		a.Sync, a.Health, a.Message = "OutOfSync", "Progressing", redact.Text(ready.Message)
		switch {
		case ready.Status == "True" && d.Status.ObservedGeneration == d.Metadata.Generation:
			a.Sync, a.Health, a.Message = "Synced", "Healthy", ""
		case ready.Status == "False" && ready.Reason != "DependencyNotReady":
			a.Health = "Degraded"
		}
	}
	if d.Spec.Suspend {
		a.Health = "Suspended"
	}
	return a
}
