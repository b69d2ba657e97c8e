package plan

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func givenVPC(s platform.Spec) string {
	if s.Network.Existing == nil {
		return ""
	}
	return s.Network.Existing.VPCID
}

func buildsVPC(s platform.Spec) bool { return !s.Cluster.Existing && s.Network.Existing == nil }

func firstZones(region string, count int) []string {
	var zones []string
	for i := range count {
		zones = append(zones, region+string(rune('a'+i)))
	}
	return zones
}

// subnetIDs returns the subnets that a plan of the stack publishes.
func subnetIDs(stack *project.Stack) (private, public []string) {
	s := stack.Spec
	switch e := s.Network.Existing; {
	case s.Cluster.Existing:
		return []string{"subnet-0000000000000000a", "subnet-0000000000000000b"}, []string{"subnet-0000000000000001a", "subnet-0000000000000001b"}
	case e != nil:
		return e.PrivateSubnetIDs, e.PublicSubnetIDs
	}
	region := regionOf(stack)
	zones := s.Network.Zones.Names
	if len(zones) == 0 {
		zones = firstZones(region, s.Network.Zones.Count)
	}
	id := func(kind, zone string) string {
		return bridgetest.SubnetID(string(resource.NewURN(tokens.QName(stack.Config.Stack), tokens.PackageName(stack.Config.Project),
			"gitops-bridge:index:Platform$gitops-bridge:index:Network", "aws:ec2/subnet:Subnet", "platform-network-"+kind+"-"+zone)))
	}
	for _, zone := range zones {
		private, public = append(private, id("private", zone)), append(public, id("public", zone))
	}
	return private, public
}

// existingSubnets makes up the subnets that the stack does not build. They are put in the zones that its node groups
// ask for, as far as there are enough of them.
func existingSubnets(stack *project.Stack) map[string]bridgetest.Subnet {
	if buildsVPC(stack.Spec) {
		return nil
	}
	region := regionOf(stack)
	subnets := map[string]bridgetest.Subnet{}
	spread := func(ids []string, public bool) {
		asked := map[string]bool{}
		for _, group := range stack.Spec.Cluster.NodeGroups {
			for _, zone := range group.Zones {
				if group.Public == public {
					asked[zone] = true
				}
			}
		}
		const usualZones = 3
		others := slices.DeleteFunc(firstZones(region, usualZones), func(zone string) bool { return asked[zone] })
		zones := append(slices.Sorted(maps.Keys(asked)), others...)
		for i, id := range ids {
			subnets[id] = bridgetest.Subnet{Zone: zones[i%len(zones)], Public: public}
		}
	}
	private, public := subnetIDs(stack)
	spread(private, false)
	spread(public, true)
	spreadControlPlane(subnets, stack.Spec.Cluster.ControlPlaneSubnetIDs, region)
	return subnets
}

// spreadControlPlane makes sure that the control plane's subnets are in two zones, as real ones would have to be.
func spreadControlPlane(subnets map[string]bridgetest.Subnet, ids []string, region string) {
	const mostZones = 6
	zones := firstZones(region, mostZones)
	covered := map[string]bool{}
	for i, id := range ids {
		if _, listed := subnets[id]; !listed {
			subnets[id] = bridgetest.Subnet{Zone: zones[i%mostZones]}
		}
		covered[subnets[id].Zone] = true
	}
	for _, subnet := range subnets {
		zones = slices.DeleteFunc(zones, func(zone string) bool { return zone == subnet.Zone })
	}
	if len(covered) == 1 && len(zones) > 0 {
		last := ids[len(ids)-1]
		subnets[last] = bridgetest.Subnet{Zone: zones[0], Public: subnets[last].Public}
	}
}
