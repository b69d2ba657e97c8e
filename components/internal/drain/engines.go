package drain

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	appProjects    = kind{"argoproj.io", "appprojects", []string{"v1alpha1"}}
	kustomizations = kind{"kustomize.toolkit.fluxcd.io", "kustomizations", []string{"v1"}}
	helmReleases   = kind{"helm.toolkit.fluxcd.io", "helmreleases", []string{"v2", "v2beta2"}}
)

// stopArgoCD forbids every kind of resource in every project. Argo CD then applies nothing, and a deleted Application
// takes nothing with it, in any cluster. Scaling it down would not hold where it manages itself, or is run by AWS,
// and a sync window would not stop deletions.
func (a *apiServer) stopArgoCD(ctx context.Context) error {
	projects, err := a.list(ctx, metav1.ListOptions{}, appProjects)
	if err != nil {
		return err
	}
	// Two stars match what one does, and tell this entry from a project's own.
	everything := map[string]any{"group": "**", "kind": "**"}
	for _, project := range projects {
		lists := map[string]any{}
		for _, field := range []string{"clusterResourceBlacklist", "namespaceResourceBlacklist"} {
			if list, _, _ := unstructured.NestedSlice(project.Object, "spec", field); len(list) == 0 || !reflect.DeepEqual(list[0], everything) {
				lists[field] = append([]any{everything}, list...)
			}
		}
		if len(lists) == 0 {
			continue
		}
		if err := project.patch(ctx, lists, "spec"); err != nil {
			return err
		}
	}
	return nil
}

// suspendFlux suspends all that Flux applies. What is suspended also prunes and uninstalls nothing when it is deleted.
func (a *apiServer) suspendFlux(ctx context.Context) error {
	return a.suspend(ctx, metav1.ListOptions{}, kustomizations, helmReleases)
}

func (a *apiServer) suspend(ctx context.Context, which metav1.ListOptions, kinds ...kind) error {
	objects, err := a.list(ctx, which, kinds...)
	if err != nil {
		return err
	}
	for _, o := range objects {
		if suspended, _, _ := unstructured.NestedBool(o.Object, "spec", "suspend"); suspended {
			continue
		}
		if err := o.patch(ctx, true, "spec", "suspend"); err != nil {
			return err
		}
	}
	return nil
}
