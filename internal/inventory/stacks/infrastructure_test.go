package stacks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

func settingsOf(t *testing.T, config string) *inventory.Settings {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: p\nruntime: go\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.s.yaml"), []byte("config: {aws:region: us-west-2, "+config+"}"), 0o600))
	p, err := Load(dir)
	require.NoError(t, err)
	require.Empty(t, p.Clusters[0].Problems)
	return p.Clusters[0].Settings
}

func TestAStacksNodesAreThoseOfItsSettings(t *testing.T) {
	nodes := settingsOf(t, `p:cluster: {version: "1.35", fargate: {jobs: {selectors: [{namespace: batch}]}}, nodeGroups: {
		main: {labels: {team: web}}, arm: {instanceTypes: [m7g.large], min: 0, taints: [{key: arm, effect: NO_SCHEDULE}]}}}`).Infrastructure.Nodes
	obstacle := func(namespace, key, value string) string {
		return nodes.Obstacle(namespace, scheduling.NewPod(corev1.PodTemplateSpec{Spec: corev1.PodSpec{NodeSelector: map[string]string{key: value}}}))
	}
	assert.Empty(t, obstacle("shop", "team", "web"))
	assert.Contains(t, obstacle("batch", "team", "web"), "Fargate profile jobs")
	assert.Contains(t, obstacle("shop", corev1.LabelArchStable, "arm64"), "arm:NoSchedule")
	assert.Contains(t, obstacle("shop", scheduling.NodeGroupLabel, "main"), "no node has the labels")
	assert.Empty(t, obstacle("shop", scheduling.NodeGroupLabel, "main-2f9c01a"))
}

func TestAStackKnowsOnlyWhatItInstalls(t *testing.T) {
	auto := settingsOf(t, `p:cluster: {version: "1.35", autoMode: true}, p:gitops: {argocd: {values: {configs: {params: {application.namespaces: team-*}}}}}`)
	assert.Contains(t, auto.Infrastructure.APIGroups, "karpenter.sh")
	assert.False(t, auto.Infrastructure.MayHaveMoreAPIs)
	assert.Equal(t, "team-*", auto.ArgoCD["application.namespaces"])

	vendor := settingsOf(t, `p:cluster: {version: "1.35", managedAddons: {vendor-agent: {}}}, p:gitops: {argocd: {values: {controller: {extraArgs: [--application-namespaces=a]}}}}`)
	assert.True(t, vendor.Infrastructure.MayHaveMoreAPIs)
	assert.Nil(t, vendor.ArgoCD)

	assert.Nil(t, settingsOf(t, `p:cluster: {name: old, existing: true, oidcProvider: reuse}`).Infrastructure)
}
