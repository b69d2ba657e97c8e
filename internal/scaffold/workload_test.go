package scaffold

import (
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

type patchOperation struct {
	Path  string
	Value any
}

func TestTheSampleTakesItsIdentityAndHostFromTheBridge(t *testing.T) {
	name := patchOperation{"/metadata/name", "007"}
	for identity, want := range map[string][]patchOperation{
		"irsa":         {name, {"/metadata/annotations/eks.amazonaws.com~1role-arn", roleARN("default")}},
		"pod-identity": {name},
	} {
		cluster := sampleCluster(identity)
		cluster.Roles["default"] = bridge.Role{ARN: roleARN("default"), Namespace: "store", ServiceAccount: "007"}
		app, ok := sampleWorkload(t, builtinTree(t), cluster.Metadata())
		require.True(t, ok)
		patches := app.Spec.Source.Kustomize.Patches
		assert.Equal(t, "store", app.Spec.Destination.Namespace)
		assert.Equal(t, want, decodeAs[[]patchOperation](t, patches[0].Patch))
		assert.Equal(t, []patchOperation{{"/spec/rules/0/host", "sample.example.com"}}, decodeAs[[]patchOperation](t, patches[1].Patch))
	}
}

func TestTheSampleCopesWithWhatIsNotPublished(t *testing.T) {
	files := builtinTree(t)

	cluster := sampleCluster("irsa")
	cluster.BaseDomain = ""
	app, ok := sampleWorkload(t, files, cluster.Metadata())
	require.True(t, ok)
	assert.Equal(t, "delete", leaves(t, app.Spec.Source.Kustomize.Patches[1].Patch)["$patch"])

	cluster = sampleCluster("irsa")
	cluster.Roles = nil
	_, ok = sampleWorkload(t, files, cluster.Metadata())
	assert.False(t, ok, "without the role")

	cluster = sampleCluster("irsa")
	delete(cluster.Repos, "workload")
	_, ok = sampleWorkload(t, files, cluster.Metadata())
	assert.False(t, ok, "without the repository")
}

func TestEveryEnvironmentGetsAKustomizationWhoseFilesExist(t *testing.T) {
	files := builtinTree(t)
	for name, want := range map[string]string{"dev": "overlays/dev", "prod": "overlays/prod", "unheard-of": "base"} {
		cluster := sampleCluster("irsa")
		cluster.Environment = name
		cluster.Repos["workload"] = bridge.Repo{URL: "https://example.com/mono.git", Basepath: "gitops"}
		app, ok := sampleWorkload(t, files, cluster.Metadata())
		require.True(t, ok)
		folder := "bootstrap/workloads/sample/" + want
		assert.Equal(t, "gitops/"+folder, app.Spec.Source.Path)
		resources := decodeAs[struct{ Resources []string }](t, files[folder+"/kustomization.yaml"]).Resources
		require.NotEmpty(t, resources)
		for _, resource := range resources {
			resource = path.Join(folder, resource)
			assert.True(t, files[resource] != nil || files[resource+"/kustomization.yaml"] != nil, resource)
		}
	}
}
