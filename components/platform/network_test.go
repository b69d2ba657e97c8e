package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

const subnetType = "aws:ec2/subnet:Subnet"

func zonesOf(result *bridgetest.Result) (zones []any) {
	for _, subnet := range result.OfType(subnetType) {
		if subnet.Inputs["tags"].(object)["kubernetes.io/role/internal-elb"] == "1" {
			zones = append(zones, subnet.Inputs["availabilityZone"])
		}
	}
	return zones
}

func region(zones ...string) map[string]object {
	var names, ids []any
	for i := 0; i < len(zones); i += 2 {
		names, ids = append(names, zones[i]), append(ids, zones[i+1])
	}
	return map[string]object{"getAvailabilityZones": {"names": names, "zoneIds": ids}}
}

func TestAddingAZoneMovesNothing(t *testing.T) {
	for first, later := range map[string][]string{
		"2":                        {"3", "4", "[us-west-2d, us-west-2b, us-west-2a]"},
		"[us-west-2c, us-west-2a]": {"3", "[us-west-2a, us-west-2b, us-west-2c]"},
	} {
		a := deployed(t, "network: {zones: "+first+"}", nil)
		for _, zones := range later {
			grown, err := a.run(t, "network: {zones: "+zones+"}")
			require.NoError(t, err)
			assert.Subset(t, grown.OfType(subnetType), a.earlier.OfType(subnetType))
			assert.Greater(t, len(zonesOf(grown)), 2)
			assert.Equal(t, find(t, a.earlier, "Cluster", "eksCluster").Inputs, find(t, grown, "Cluster", "eksCluster").Inputs)
			assert.Equal(t, find(t, a.earlier, "NatGateway", ""), find(t, grown, "NatGateway", ""))
		}
	}
}

func TestANewZoneInTheRegionMovesNothing(t *testing.T) {
	before, err := account{answers: region("us-west-2a", "az1", "us-west-2c", "az2", "us-west-2d", "az4")}.run(t, "network: {zones: 3}")
	require.NoError(t, err)
	after, err := account{earlier: before}.run(t, "network: {zones: 3}")
	require.NoError(t, err)
	assert.Equal(t, []any{"us-west-2a", "us-west-2c", "us-west-2d"}, zonesOf(after))
	assert.Equal(t, before.OfType(subnetType), after.OfType(subnetType))
}

func TestZonesThatEKSRefusesAndLocalZonesAreSkipped(t *testing.T) {
	a := account{answers: region("us-east-1-bos-1a", "use1-bos1-az1", "us-east-1a", "use1-az3", "us-east-1b", "use1-az1", "us-east-1c", "use1-az2")}
	result, err := a.run(t, "aws:region: us-east-1")
	require.NoError(t, err)
	assert.Equal(t, []any{"us-east-1b", "us-east-1c"}, zonesOf(result))

	for zones, want := range map[string]string{"3": "ask for 2", "[us-east-1a, us-east-1b]": "EKS cannot use us-east-1a"} {
		result, err = a.run(t, "aws:region: us-east-1\nnetwork: {zones: "+zones+"}")
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, asJSON(t, result.OfType("pulumi:index:Stash")), "-network-", "a refused choice is not remembered")
	}
}

func TestNATGateways(t *testing.T) {
	for mode, want := range map[string]int{"single": 1, "per-zone": 3} {
		result := run(t, "network: {zones: 3, natGateways: "+mode+"}")
		assert.Len(t, result.OfType("aws:ec2/natGateway:NatGateway"), want)
		assert.Equal(t, mode == "single", result.Waits(find(t, result, "Route", "2c"), find(t, result, "NatGateway", "2a")))
		assert.Len(t, find(t, result, "VpcEndpoint", "").Inputs["routeTableIds"], 3)
	}
}

func TestAnExistingVPCIsUsedAndLeftAlone(t *testing.T) {
	c := cloud(t, `
defaults: {cluster: {version: "1.35"}, network: {zones: 3, flowLogs: true}}
network: {existing: {vpcId: vpc-1, privateSubnetIds: [subnet-a, subnet-b, subnet-c], publicSubnetIds: [subnet-d]}}`)
	c.VPCID = "vpc-1"
	result, err := c.Run(platform.Program)
	require.NoError(t, err)
	assert.Empty(t, result.OfType("aws:ec2/vpc:Vpc"))
	assert.Empty(t, result.OfType("aws:ec2/flowLog:FlowLog"))
	assert.Equal(t, []any{"subnet-a", "subnet-b"}, find(t, result, "Cluster", "eksCluster").Inputs["vpcConfig"].(object)["subnetIds"])
	assert.Equal(t, []any{"subnet-a", "subnet-b", "subnet-c"}, find(t, result, "NodeGroup", "").Inputs["subnetIds"])
	assert.Equal(t, "vpc-1", result.Outputs["annotations"].(map[string]string)["aws_vpc_id"])

	c.VPCID = "vpc-2"
	_, err = c.Run(platform.Program)
	assert.ErrorContains(t, err, "network.existing.publicSubnetIds[0]: subnet-d is in vpc-2")

	c.Mocks = account{answers: map[string]object{"getSubnet": {"vpcId": "vpc-1", "availabilityZone": "us-west-2a"}}}
	_, err = c.Run(platform.Program)
	assert.ErrorContains(t, err, "add a subnet in another zone")
}
