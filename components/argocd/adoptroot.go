package argocd

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apiextensions"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	apimeta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

var applicationSets = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applicationsets"}

// An adoptedRoot is a root ApplicationSet that something else made.
type adoptedRoot struct {
	installation
	ctx     *pulumi.Context
	name    string
	cluster *Cluster
	hub     bool
}

// declare marks the set as the stack's root. The stack owns none of its spec, so the root Application stays as it is.
func (a adoptedRoot) declare(name string, opts ...pulumi.ResourceOption) error {
	hook, err := a.ctx.RegisterResourceHook(name+": checking ApplicationSet "+a.id(),
		func(*pulumi.ResourceHookArgs) error { return a.check() }, &pulumi.ResourceHookOptions{OnDryRun: true})
	if err != nil {
		return err
	}
	marks := pulumi.StringMap{"gitops-bridge": pulumi.String("true")}
	if a.hub { // So that becoming a hub is an update, before which the hook runs.
		marks["gitops-bridge/hub"] = pulumi.String("true")
	}
	hooks := []*pulumi.ResourceHook{hook}
	_, err = apiextensions.NewCustomResourcePatch(a.ctx, name, &apiextensions.CustomResourcePatchArgs{
		ApiVersion: pulumi.String("argoproj.io/v1alpha1"),
		Kind:       pulumi.String("ApplicationSet"),
		Metadata:   metav1.ObjectMetaArgs{Name: pulumi.String(a.name), Namespace: pulumi.String(a.namespace), Labels: marks},
	}, append(opts, pulumi.RetainOnDelete(true), pulumi.DependsOn([]pulumi.Resource{a.cluster.secret}),
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks}))...)
	return err
}

func (a adoptedRoot) id() string { return a.namespace + "/" + a.name }

func (a adoptedRoot) check() error {
	r, err := a.open(a.ctx)
	if r == nil {
		return err
	}
	sets := r.client.Resource(applicationSets).Namespace(a.namespace)
	list, err := sets.List(a.ctx.Context(), apimeta.ListOptions{})
	if err != nil {
		return fmt.Errorf("gitops.adopt.root: listing the ApplicationSets in namespace %s: %w", a.namespace, err)
	}
	var names []string
	for _, set := range list.Items {
		if names = append(names, set.GetName()); set.GetName() != a.name {
			continue
		}
		if !a.hub {
			return nil
		}
		patch, err := narrowToHub(set.Object, outputs.Known[map[string]string](a.ctx.Context(), a.cluster.Labels))
		if patch == nil || err != nil {
			return err
		}
		if !a.ctx.DryRun() {
			if _, err := sets.Patch(a.ctx.Context(), a.name, types.JSONPatchType, patch, apimeta.PatchOptions{}); err != nil {
				return fmt.Errorf("gitops.adopt.root: limiting ApplicationSet %s to the hub: %w", a.id(), err)
			}
		}
		return a.ctx.Log.Warn(fmt.Sprintf("gitops.adopt.root: ApplicationSet %s makes one Application, and a spoke would make it twice, "+
			"so its selector gets the hub's %s", a.id(), nameLabel), &pulumi.LogArgs{Resource: a.cluster})
	}
	return fmt.Errorf("gitops.adopt.root: there is no ApplicationSet %s; %s", a.id(), bridge.Suggest(a.name, names))
}

// narrowToHub returns the JSON patch that keeps a set from selecting any cluster but the hub, which has these labels. It is
// nil if the set does that already, or names an Application after each cluster and so is meant for spokes too.
func narrowToHub(set map[string]any, hub labels.Set) ([]byte, error) {
	name, _, _ := unstructured.NestedString(set, "spec", "template", "metadata", "name")
	if strings.Contains(name, "{{") || hub[nameLabel] == "" {
		return nil, nil
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	before, _, _ := unstructured.NestedSlice(set, "spec", "generators")
	after := runtime.DeepCopyJSONValue(before).([]any)
	if changed, err := narrowGenerators(after, hub); !changed || err != nil {
		return nil, err
	}
	// The controller writes the set's status all the time, so a resourceVersion would often be stale.
	return json.Marshal([]operation{{"test", "/spec/generators", before}, {"replace", "/spec/generators", after}})
}

func narrowGenerators(generators []any, hub labels.Set) (changed bool, err error) {
	for _, item := range generators {
		generator, _ := item.(map[string]any)
		for _, kind := range []string{"matrix", "merge"} {
			field, _, _ := unstructured.NestedFieldNoCopy(generator, kind, "generators")
			nested, _ := field.([]any)
			inside, err := narrowGenerators(nested, hub)
			if err != nil {
				return false, err
			}
			changed = changed || inside
		}
		clusters, ok := generator["clusters"].(map[string]any)
		if !ok {
			continue
		}
		var selector apimeta.LabelSelector
		written, _ := clusters["selector"].(map[string]any)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, &selector); err != nil {
			return false, fmt.Errorf("gitops.adopt.root: its selector cannot be read: %w", err)
		}
		// One that passes the hub over was written for another cluster, and Argo CD reports one that is invalid.
		if parsed, invalid := apimeta.LabelSelectorAsSelector(&selector); invalid != nil || !parsed.Matches(hub) || selector.MatchLabels[nameLabel] != "" {
			continue
		}
		apimeta.AddLabelToSelector(&selector, nameLabel, hub[nameLabel])
		if clusters["selector"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&selector); err != nil {
			return false, err
		}
		changed = true
	}
	return changed, nil
}
