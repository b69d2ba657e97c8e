package fluxroot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
)

func cluster(environment string, repo bridge.Repo) fluxroot.Cluster {
	metadata := bridge.Cluster{Name: "blue", Environment: environment, Repos: map[string]bridge.Repo{"addons": repo}}.Metadata()
	return fluxroot.Cluster{Name: "blue", Namespace: "flux-system", Metadata: metadata}
}

func TestOnlyTheAddonsThatAreOnAreBuiltEachWithItsLayers(t *testing.T) {
	c := cluster("prod", bridge.Repo{Basepath: "infra", Path: "a/b"})
	c.Labels["enable_keda"], c.Labels["enable_aws_argo_workflows_ingress"], c.Labels["enable_my_own"] = "false", "true", "true"
	root := c.Root()
	assert.Equal(t, "./infra/a/b", root.Path)
	assert.Equal(t, []string{
		"catalog/aws-argo-workflows-ingress", "../../environments/prod/addons/argo-workflows", "../../clusters/blue/addons/argo-workflows",
		"catalog/my-own", "../../environments/prod/addons/my-own", "../../clusters/blue/addons/my-own",
	}, root.Components)

	c = cluster("default", bridge.Repo{Path: "."})
	c.Labels["enable_keda"] = "true"
	assert.Equal(t, []string{"catalog/keda", "clusters/blue/addons/keda"}, c.Root().Components)
}

func TestNoRootDeletesAnything(t *testing.T) {
	for _, spoke := range []bool{false, true} {
		c := cluster("dev", bridge.Repo{})
		c.Spoke = spoke
		root := c.Root()
		assert.False(t, root.Prune)
		assert.Equal(t, "Orphan", root.DeletionPolicy)
		assert.False(t, root.PostBuild.SubstituteFrom[0].Optional, "a lost ConfigMap must stop the root")
	}
}

func TestSpokesGetNamesOfTheirOwnThatFitInALabel(t *testing.T) {
	seen := map[string]bool{fluxroot.Cluster{Name: "hub"}.ObjectName(strings.Repeat("x", 38)): true}
	for _, name := range []string{"hub", "a", strings.Repeat("a", 24), strings.Repeat("a", 25), strings.Repeat("a", 63), strings.Repeat("ab-", 20) + "c"} {
		object := fluxroot.Cluster{Name: name, Spoke: true}.ObjectName(strings.Repeat("x", 38))
		assert.Empty(t, append(validation.IsValidLabelValue(object), validation.IsDNS1123Subdomain(object)...), object)
		assert.False(t, seen[object], object)
		seen[object] = true
	}
	// It is in users' clusters: another name would be another release.
	assert.Equal(t, "keda.production-ap-s-6f828341", fluxroot.Cluster{Name: "production-ap-southeast-1", Spoke: true}.ObjectName("keda"))
}

func TestAnAnnotationThatTheRootWouldHideIsRefused(t *testing.T) {
	c := cluster("dev", bridge.Repo{})
	c.Annotations["flux_namespace"] = c.Namespace
	assert.Empty(t, c.Validate())
	c.Annotations["cluster-suffix"] = "eu"
	assert.ErrorContains(t, c.Validate().Err(), "annotations.cluster-suffix: would be hidden by the variable cluster_suffix")
}

func TestARevisionIsToldApartByItsForm(t *testing.T) {
	for revision, kind := range map[string]string{
		"main": "branch", "1.10": "branch", "release/v1.2.3": "branch", "v1.2.3": "tag", "1.2.3-rc.1": "tag",
		"refs/tags/stable": "name", "refs/heads/v1.2.3": "name", strings.Repeat("a1", 20): "commit",
	} {
		assert.Equal(t, map[string]string{kind: revision}, fluxroot.GitRef(revision))
	}
}
