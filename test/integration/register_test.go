package integration

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/kubetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/status"
)

// registerOthers registers a cluster that is not on EKS with the Argo CD of d, which has fragileSet.
func registerOthers(t *testing.T, d deployment) {
	hub, err := os.ReadFile(d.open(t).Cluster.Kubeconfig)
	require.NoError(t, err)
	other := kubetest.Start(t)
	server, err := other.Kubectl(t.Context(), "config", "view", "--output=jsonpath={.clusters[0].cluster.server}")
	require.NoError(t, err)
	kubeconfig, err := other.Kubectl(t.Context(), "config", "view", "--raw", "--minify", "--flatten")
	require.NoError(t, err)
	annotations := d.look(t, "--namespace=argocd", "secret/in-cluster").Annotations

	stack := func(stack, name, server string, adopt *argocd.Adoption) *sandbox.Stack {
		return sandboxtest.Open(t, d.sandbox, sandbox.StackOptions{Dir: "../../examples/app", Name: stack, Program: func(ctx *pulumi.Context) error {
			to, err := target.New(ctx, "hub", &target.Args{Kubeconfig: pulumi.String(hub), ClusterID: pulumi.String("hub"), Namespaces: []string{"argocd"}})
			if err != nil {
				return err
			}
			_, err = argocd.NewCluster(ctx, "other", &argocd.ClusterArgs{
				Target: to, Name: name, Adopt: adopt, Scope: argocd.Scope{Shard: new(0)},
				Labels: pulumi.ToStringMap(map[string]string{"environment": "legacy", "clusterType": "kind"}), Annotations: pulumi.ToStringMap(annotations),
				Connection: argocd.Connection{Kubeconfig: pulumi.String(kubeconfig), Server: pulumi.String(server)},
			}, pulumi.Transforms([]pulumi.ResourceTransform{editSecret}))
			return err
		}})
	}
	secret := func() liveObject { return d.look(t, "--namespace=argocd", "secret/kind") }

	registered := stack("first", "kind", server, nil)
	_, err = registered.Up(t.Context())
	require.NoError(t, err)
	d.eventually(t, func(a argo) { a.requireSynced("workload-kind") })
	_, err = other.Kubectl(t.Context(), "get", "configmap/shop")
	require.NoError(t, err)
	first := secret()

	t.Run("what the caller's transform set is no drift, until someone changes it", func(t *testing.T) {
		require.Subset(t, first.Labels, map[string]string{"clusterType": "transformed", "added": "too"})
		assert.Empty(t, driftOf(t, registered))
		d.administer(t, "label", "--namespace=argocd", "secret/kind", "--overwrite", "clusterType=edited")
		drift := driftOf(t, registered)
		require.Len(t, drift, 1)
		assert.Equal(t, []string{"clusterType", "edited"}, []string{drift[0].Key, drift[0].Live})

		registered.Pulumi.Workspace().SetEnvVar("PULUMI_K8S_ENABLE_PATCH_FORCE", "true")
		_, err := registered.Up(t.Context(), optup.Refresh())
		require.NoError(t, err)
		assert.Empty(t, driftOf(t, registered))
		first = secret()
	})

	_, err = stack("second", "kind", "https://elsewhere.example", nil).Up(t.Context())
	assert.ErrorContains(t, err, "there is a Secret argocd/kind already")
	_, err = stack("second", "twin", strings.TrimSpace(server)+"/", nil).Up(t.Context())
	assert.ErrorContains(t, err, "which Secret argocd/kind has already")
	assert.Equal(t, first, secret())
	assert.NotContains(t, d.administer(t, "get", "secrets", "--namespace=argocd"), "twin")

	for _, adopt := range []*argocd.Adoption{{Secret: "kind"}, nil} {
		_, err = stack("first", "kind", server, adopt).Up(t.Context())
		require.NoError(t, err)
		assert.Equal(t, first.UID, secret().UID, "turning adoption on or off keeps the Secret")
	}
}

// editSecret changes one label that the component sets, and adds another.
func editSecret(_ context.Context, child *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	if !strings.HasPrefix(child.Type, "kubernetes:core/v1:Secret") {
		return nil
	}
	child.Props["metadata"] = pulumi.ToOutput(child.Props["metadata"]).ApplyT(func(value any) any {
		labels := value.(map[string]any)["labels"].(map[string]any)
		labels["clusterType"], labels["added"] = "transformed", "too"
		return value
	})
	return &pulumi.ResourceTransformResult{Props: child.Props, Opts: child.Opts}
}

// driftOf returns what status finds in the one object of a stack.
func driftOf(t *testing.T, stack *sandbox.Stack) []status.Drift {
	t.Helper()
	exported, err := stack.Pulumi.Export(t.Context())
	require.NoError(t, err)
	state, err := json.Marshal(exported)
	require.NoError(t, err)
	report, err := status.Read(t.Context(), state)
	require.NoError(t, err)
	require.Len(t, report.Objects, 1)
	return report.Objects[0].Drift
}
