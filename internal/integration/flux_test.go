package integration

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// No Flux controller runs here. The scaffold's tests build what the roots would apply, and check it against Flux's CRDs.
func TestFluxFleet(t *testing.T) {
	t.Parallel()
	box, dir := sandboxtest.StartFor(t, "../../examples/fleet")
	for _, file := range []string{"Pulumi.hub.yaml", "Pulumi.staging.yaml"} {
		partstest.Repository{Dir: dir}.Configure(t, file, "fleet:gitops: {engine: flux}")
	}
	var stderr bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), []string{"-C", dir, "sandbox", "up", "--stack", "hub"}, t.Output(), &stderr), &stderr)
	assert.Contains(t, stderr.String(), "Flux's controllers do not run in the sandbox")

	hub := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: dir, Name: "hub"})
	onHub := func(args ...string) string {
		return partsCluster{hub.Cluster}.must(t, append(args, "--namespace=flux-system")...)
	}
	objects := func() []string {
		return slices.Sorted(maps.Keys(uids(t, hub, "flux-system", "configmaps,secrets,gitrepositories,kustomizations,helmreleases,helmcharts", "--selector=owner!=helm")))
	}
	hubs := objects()
	require.Subset(t, hubs, []string{"addons", "cluster-addons", "cluster-metadata"})
	role := onHub("get", "configmap/cluster-metadata", "--output=jsonpath={.data.flux_iam_role_arn}")
	require.NotEmpty(t, role)
	assert.Equal(t, role+" "+role, onHub("get", "serviceaccounts", "helm-controller", "kustomize-controller",
		`--output=jsonpath={.items[*].metadata.annotations.eks\.amazonaws\.com/role-arn}`))

	spoke := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: dir, Name: "staging", Config: settings{
		"addons.keda": true, "gitops.repos.addons.url": "https://example.com/private.git",
		"credentials.repos.addons.token": sandbox.Secret("hunter2"),
	}})
	step(t, "a spoke does not take another's name", func(t *testing.T) {
		onHub("create", "configmap", "cluster-kubeconfig.staging", "--from-literal=cluster=another")
		onHub("label", "configmap", "cluster-kubeconfig.staging", "gitops-bridge/spoke=staging")
		_, err := spoke.Up(t.Context())
		require.ErrorContains(t, err, "the hub has a ConfigMap cluster-kubeconfig.staging already, for another")
		onHub("delete", "configmap", "cluster-kubeconfig.staging")
		assert.Equal(t, hubs, objects())
	})
	step(t, "the registrar can write all that a spoke needs", func(t *testing.T) {
		_, err := spoke.Up(t.Context())
		require.NoError(t, err)
		assert.ElementsMatch(t, append([]string{
			"addons.staging", "cluster-addons.staging", "cluster-kubeconfig.staging", "cluster-metadata.staging", "repo-addons.staging",
		}, hubs...), objects())
		assert.Equal(t, "catalog/keda", onHub("get", "kustomization/cluster-addons.staging", "--output=jsonpath={.spec.components[0]}"))
		assert.Equal(t, "generic", onHub("get", "gitrepository/addons.staging", "--output=jsonpath={.spec.provider}"))
		assert.Contains(t, awsAs(t, spoke, "eks", "list-access-entries", "--cluster-name=staging"), role)
	})
	step(t, "a destroyed spoke takes from the hub what Flux made for it, and no more", func(t *testing.T) {
		for _, name := range []string{"staging", "other"} {
			onHub("create", "--filename", writeUnder(t, t.TempDir(), "made.yaml", fmt.Sprintf(`---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {},
  metadata: {name: keda.%[1]s, namespace: flux-system, labels: {kustomize.toolkit.fluxcd.io/name: cluster-addons.%[1]s}}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: flux-system-keda.%[1]s, namespace: flux-system}}`, name)))
		}
		_, err := spoke.Destroy(t.Context())
		require.NoError(t, err)
		assert.ElementsMatch(t, append([]string{"keda.other", "flux-system-keda.other"}, hubs...), objects())
	})
}
