package platform_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func TestZerosThatYAMLWouldDropArePublished(t *testing.T) {
	for _, version := range []string{`"1.30"`, `v1.30`} {
		c := cloud(t, "accountId: \"012345678912\"\nlabels: {api: \"1.30\"}\ncluster: {version: "+version+"}")
		c.AccountID = "012345678912"
		result, err := c.Run(platform.Program)
		require.NoError(t, err)
		assert.Subset(t, result.Outputs["labels"], map[string]string{"kubernetes_version": "1.30", "api": "1.30"})
		assert.Subset(t, result.Outputs["metadata"], map[string]string{"aws_account_id": "012345678912"})
	}
}

func TestKarpenterFindsThePrivateSubnetsAndTheClustersGroup(t *testing.T) {
	result := run(t, "addons: {karpenter: true}")
	for _, subnet := range result.OfType(subnetType) {
		assert.Equal(t, strings.Contains(subnet.Name, "private"), subnet.Inputs["tags"].(object)["karpenter.sh/discovery"] == "dev", subnet.Name)
	}
	tag := find(t, result, "Tag", "")
	assert.Subset(t, tag.Inputs, object{"key": "karpenter.sh/discovery", "value": "dev"})
	assert.Regexp(t, "^sg-", tag.Inputs["resourceId"])
}

func TestAHubWithEveryAddonNamesNoOtherPartition(t *testing.T) {
	for region, partition := range map[string]string{"us-gov-west-1": "aws-us-gov", "cn-north-1": "aws-cn"} {
		result := run(t, "aws:region: "+region+"\ngitops: {mode: hub}\naddons: "+asJSON(t, catalog.Builtin().Examples(partition)))
		assert.Zero(t, strings.Count(asJSON(t, result), "arn:aws:"), region)
	}
}

func TestTheDefaultArgoCDSuitsLongNamesAndPodIdentity(t *testing.T) {
	inputs := find(t, run(t, "gitops: {argocd: {values: {configs: {cm: {other: a}}}}}"), "Release", "").Inputs
	assert.Equal(t, object{"application.resourceTrackingMethod": "annotation", "other": "a"}, inputs["values"].(object)["configs"].(object)["cm"])
	text, _, _ := strings.Cut(inputs["version"].(string), ".")
	major, err := strconv.Atoi(text)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, major, 7, "older charts may hold an Argo CD before 2.10, which knows no Pod Identity")
}

func TestOtherCredentialsLeaveTheClustersIdentityAlone(t *testing.T) {
	before, after := find(t, run(t, ""), "kubernetes", "target").Inputs, find(t, run(t, "aws:profile: ops"), "kubernetes", "target").Inputs
	assert.NotEqual(t, before["kubeconfig"], after["kubeconfig"])
	assert.NotEmpty(t, before["clusterIdentifier"])
	assert.Equal(t, before["clusterIdentifier"], after["clusterIdentifier"])
}

func TestEveryKubernetesObjectGoesBeforeTheAccessAndTheNodes(t *testing.T) {
	for _, engine := range []string{"argocd", "flux"} {
		result := run(t, `gitops: {mode: hub, engine: `+engine+`, repos: {addons: {url: "https://example.com/a"}}}`)
		access, nodes := find(t, result, "AccessPolicyAssociation", "access-AmazonEKSClusterAdminPolicy"), find(t, result, "NodeGroup", "")
		objects := 0
		for _, r := range result.Resources {
			if strings.HasPrefix(r.Type, "kubernetes:") {
				objects++
				assert.True(t, result.Waits(r, access) && result.Waits(r, nodes), r.URN)
			}
		}
		assert.Greater(t, objects, 5)
	}
}

func TestAnOpenEndpointThatPolicyWaivesDrawsNoWarning(t *testing.T) {
	for policy, warned := range map[string]bool{
		"{}":                                  true,
		"{severity: {open-endpoint: ignore}}": false,
		"{exceptions: {ci: {rule: open-endpoint, reason: CI has no fixed address}}}": false,
	} {
		warnings := asJSON(t, run(t, "protect: true\npolicy: "+policy).Warnings)
		assert.Equal(t, warned, strings.Contains(warnings, "open to the whole internet"), policy)
	}
}
