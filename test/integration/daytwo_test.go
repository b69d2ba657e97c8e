package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nodeGroup returns the name of the cluster's only node group.
func (d deployment) nodeGroup(t *testing.T) string {
	t.Helper()
	names := strings.Fields(d.aws(t, "eks list-nodegroups --cluster-name %s --query nodegroups", d.name))
	require.Len(t, names, 1)
	return names[0]
}

func (d deployment) describeNodes(t *testing.T, query string) string {
	t.Helper()
	return d.aws(t, "eks describe-nodegroup --cluster-name %s --nodegroup-name %s --query nodegroup.%s", d.name, d.nodeGroup(t), query)
}

func TestDayTwo(t *testing.T) {
	const system, sizes = systemGroup, "scalingConfig.[minSize,desiredSize,maxSize]"
	d := newDeployment(t, "dev").with(settings{"cluster.version": "1.35", "identity": "pod-identity"})
	var first published
	step(t, "up", func(t *testing.T) {
		d.up(t).calls.assertOrder(t, "CreateAddon dev/eks-pod-identity-agent", "CreatePodIdentityAssociation")
		first = d.published(t)
		assert.NotContains(t, string(d.state(t)), "default_6_45_0", "the aws plugin that pulumi-eks asks for")
	})

	for name, c := range map[string]struct {
		edit settings
		why  string
	}{
		"a skipped minor":     {settings{"cluster.version": "1.37"}, `cluster.version: the cluster runs 1.35, and EKS upgrades one minor version at a time; set it to "1.36"`},
		"a new cluster name":  {settings{"cluster.name": "renamed"}, "cluster.name: changed from dev to renamed, which would replace the cluster"},
		"another second zone": {settings{"network.zones": []any{"us-west-2a", "us-west-2c"}}, "network.zones: leaves out us-west-2b, which holds the control plane"},
	} {
		t.Run(name+" is refused at preview", func(t *testing.T) { assert.Contains(t, d.with(c.edit).refusal(t), c.why) })
	}

	step(t, "an autoscaler's size survives an up", func(t *testing.T) {
		d.aws(t, "eks update-nodegroup-config --cluster-name dev --nodegroup-name %s --scaling-config desiredSize=3", d.nodeGroup(t))
		d = d.with(settings{system + "labels.tier": "system", "cluster.fargate.batch.selectors": []any{settings{"namespace": "batch"}}})
		d.up(t)
		assert.Equal(t, "system", d.describeNodes(t, "labels.tier"))
		assert.Equal(t, "2 3 3", d.describeNodes(t, sizes))
	})
	step(t, "min rises above the size", func(t *testing.T) {
		d = d.with(settings{system + "min": 4, system + "max": 8})
		assert.Equal(t, []string{"update aws:eks/nodeGroup:NodeGroup"}, d.up(t).changes())
		assert.Equal(t, "4 4 8", d.describeNodes(t, sizes))
	})
	step(t, "a new instance type comes up before the old goes, however often it fails, at the autoscaler's size", func(t *testing.T) {
		d.aws(t, "eks update-nodegroup-config --cluster-name dev --nodegroup-name %s --scaling-config desiredSize=6", d.nodeGroup(t))
		edit := settings{system + "instanceTypes": []any{"m7g.large"}}
		d.replaceThroughFailures(t, edit)
		d = d.with(edit)
		assert.Equal(t, "ACTIVE AL2023_ARM_64_STANDARD m7g.large 6", d.describeNodes(t, "[status,amiType,instanceTypes[0],scalingConfig.desiredSize]"))
	})
	step(t, "two zones become three", func(t *testing.T) {
		const controlPlane = "eks describe-cluster --name dev --query cluster.[endpoint,resourcesVpcConfig.subnetIds]"
		plane, subnets := d.aws(t, controlPlane), ids(d.leftovers(t, region), "ec2:subnet")
		d.aws(t, "eks update-nodegroup-config --cluster-name dev --nodegroup-name %s --scaling-config desiredSize=7", d.nodeGroup(t))
		d = d.with(settings{"network.zones": 3})
		calls := d.up(t).calls
		calls.assertOrder(t, "CreateSubnet", "CreateNodegroup", "DeleteNodegroup")
		calls.assertOrder(t, "CreateFargateProfile", "DeleteFargateProfile")
		now := ids(d.leftovers(t, region), "ec2:subnet")
		assert.Len(t, now, 6)
		assert.Subset(t, now, subnets)
		assert.Equal(t, plane, d.aws(t, controlPlane))
		assert.Equal(t, "3", d.describeNodes(t, "length(subnets)"))
		assert.Equal(t, "4 7 8", d.describeNodes(t, sizes), "the new group must start at the autoscaler's size")
	})
	step(t, "an upgrade that fails is not taken for done, and then goes in order", func(t *testing.T) {
		d = d.with(settings{"cluster.version": "1.36", system + "version": "1.35"})
		calls := d.upgradeThroughFailure(t)
		calls.assertOrder(t, "UpdateClusterVersion", "UpdateAddon dev/kube-proxy", "UpdateAddon dev/coredns")
		assert.Empty(t, slices.Concat(calls.positions("Create"), calls.positions("Delete"), calls.positions("UpdateNodegroup")), "%q", calls)
		assert.Contains(t, d.aws(t, "eks describe-addon --cluster-name dev --addon-name kube-proxy --query addon.addonVersion"), "v1.36.")
		assert.Equal(t, "1.36", d.published(t).secret.Labels["kubernetes_version"])
	})
	t.Run("nodes that are held back are not replaced", d.refuseToReplaceHeldNodes)
	step(t, "they catch up, at the second try", func(t *testing.T) {
		d = d.with(settings{system + "version": "1.36", system + "releaseVersion": "1.36.0-20251201"})
		d.catchUpThroughFailure(t)
		assert.Equal(t, "1.36 1.36.0-20251201", d.describeNodes(t, "[version,releaseVersion]"))
	})
	d = d.with(settings{system + "diskSize": 60})
	step(t, "a pinned release outlasts another disk", d.keepPin)
	d = d.with(settings{system + "releaseVersion": "latest", "cluster.upgradePolicy": "standard"})
	step(t, "what was turned on outside Pulumi stays on, and the nodes follow the latest release", func(t *testing.T) {
		d.outlastOutsideSettings(t)
		assert.Equal(t, "1.36.0-20260101", d.describeNodes(t, "releaseVersion"))
	})
	step(t, "a rollback outside Pulumi is told, and then followed", func(t *testing.T) {
		d.aws(t, "eks update-cluster-version --name dev --kubernetes-version 1.35")
		result, err := d.open(t).Preview(t.Context())
		require.NoError(t, err)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), "has version 1.36 for the control plane, but EKS has 1.35")
		d = d.with(settings{"cluster.version": "1.35", system + "version": "1.35"})
		d.refresh(t, "Cluster")
		calls := d.up(t).calls
		assert.Empty(t, calls.positions("UpdateCluster"))
		calls.assertOrder(t, "UpdateAddon dev/kube-proxy", "UpdateNodegroupVersion", "UpdateAddon dev/coredns")
		assert.Equal(t, "1.35 1.35.0-20260101", d.describeNodes(t, "[version,releaseVersion]"))
	})
	t.Run("after all that the objects are the first ones, and nothing is left to do", func(t *testing.T) {
		d.published(t).assertSameObjects(t, first)
		d.requireNoChange(t)
	})
	secondRegion(t, d)
	t.Run("destroy leaves only the key", d.requireCleanDestroy)
}
