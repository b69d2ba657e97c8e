package parts_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// Argo CD deletes what an Application installed only if the Application has a finalizer. It adds one to a set's
// Applications unless the set preserves resources, and keeps any that the template or its patch has.
func TestNoSetDeletesAWorkloadWhenAClusterGoes(t *testing.T) {
	r, cluster := management(t, atRoot, "kargo")
	manifests := slices.Concat(
		r.Manifests(t, "bootstrap/control-plane/addons/*.yaml"), r.Manifests(t, "bootstrap/control-plane/addons/catalog/*.yaml"),
	).OfKind("ApplicationSet")
	require.Len(t, manifests, len(r.Sets(t)), "a set is in a folder that this test does not read")
	require.Greater(t, len(manifests), len(catalog.Builtin().Addons()))
	for _, set := range manifests {
		assert.True(t, partstest.Field[bool](t, set, "spec.syncPolicy.preserveResourcesOnDeletion"), set.GetName())
		assert.Equal(t, []string{"missingkey=error"}, partstest.Field[[]string](t, set, "spec.goTemplateOptions"), set.GetName())
		assert.Contains(t, partstest.Field[string](t, set, "spec.templatePatch"), "self_heal", set.GetName())
		text, err := json.Marshal(set)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "finalizer", set.GetName())
	}
	// A Stack that goes would otherwise take its whole cluster along.
	for _, stack := range r.Objects(t, cluster).OfKind("Stack") {
		assert.NotContains(t, partstest.Field[object](t, stack, "spec"), "destroyOnFinalize", stack.GetName())
		assert.True(t, partstest.Field[bool](t, stack, "spec.runProgram"), "a destroy of %s would be refused", stack.GetName())
	}
}

func TestOnAHubEachClusterGetsItsOwnAndNoOtherLosesAnyWhenOneGoes(t *testing.T) {
	r, hub := management(t, atRoot, "kargo")
	hub.Labels["enable_kyverno"], hub.Annotations["kyverno_namespace"] = "true", "kyverno"
	clusters := []appset.Cluster{
		partstest.Registered(hub, "https://kubernetes.default.svc"),
		{Name: "vcluster.one.shop", Server: "https://one.shop.svc", Labels: map[string]string{"clusterType": "vcluster", "env": "dev", "team": "shop"}},
		partstest.Registered(r.Plan(t, "prod"), "https://prod.example.com"),
		partstest.Registered(r.Plan(t, "dev"), "https://dev.example.com"),
	}
	all, reached := r.Generate(t, r.Sets(t), clusters...), map[string][]string{}
	for _, app := range all {
		reached[app.Cluster] = append(reached[app.Cluster], app.Set.Name)
		own := slices.IndexFunc(clusters, func(c appset.Cluster) bool { return c.Name == app.Cluster })
		assert.Equal(t, clusters[own].Server, app.Destination.Server, app.Name)
	}
	everywhere := []string{"addon-aws-load-balancer-controller", "addon-metrics-server", "workload-sample"}
	assert.Subset(t, reached["management"], append([]string{
		"addon-argocd", "addon-kargo", "addon-pulumi-kubernetes-operator", "promotion", "pulumi-shared", "pulumi-stacks", "vcluster-registration",
	}, everywhere...))
	assert.ElementsMatch(t, everywhere, reached["prod"])
	assert.ElementsMatch(t, append([]string{
		"addon-argo-rollouts", "addon-external-secrets", "addon-kyverno", "admission-policies", "secret-stores", "workload-canary-sample",
	}, everywhere...), reached["dev"])
	assert.Empty(t, reached["vcluster.one.shop"])

	left := r.Generate(t, r.Sets(t), clusters[:3]...)
	maps.DeleteFunc(all, func(_ string, app *appset.Application) bool { return app.Cluster == "dev" })
	assert.ElementsMatch(t, slices.Collect(maps.Keys(all)), slices.Collect(maps.Keys(left)))
}
