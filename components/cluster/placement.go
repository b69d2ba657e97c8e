package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

var zonePattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+(-[a-z0-9-]+)?[a-z]$`)

func (g NodeGroup) validatePlacement(ps *bridge.Problems, region string) {
	for i, zone := range g.Zones {
		if !zonePattern.MatchString(zone) || !strings.HasPrefix(zone, region) {
			ps.Addf(fmt.Sprintf("zones[%d]", i), "%q is not a zone of the stack's region; write its name, such as %sa", zone, cmp.Or(region, "us-west-2"))
		}
	}
	checkIDs(ps, "subnetIds", "subnet", g.SubnetIDs)
	if len(g.SubnetIDs) > 0 && (len(g.Zones) > 0 || g.Public) {
		ps.Addf("subnetIds", "says where the nodes are, and so do zones and public; keep subnetIds or those")
	}
	ownGroups := 1
	if g.EFA {
		ownGroups++
	}
	checkSecurityGroups(ps, g.SecurityGroupIDs, ownGroups)

	oneZone := len(distinct(g.Zones))+len(distinct(g.SubnetIDs)) == 1 || outputs.IsUnknown(g.SubnetIDs)
	switch {
	case !g.EFA:
	case g.windows():
		ps.Addf("efa", "is for Linux nodes; remove it, or change os")
	case g.Public:
		ps.Addf("efa", "gives a node several interfaces, and EC2 then gives it no public address; remove it or public")
	case !oneZone:
		ps.Addf("efa", "carries no traffic between zones; list one entry in zones or subnetIds")
	}
	if g.CapacityReservationID == "" {
		return
	}
	checkID(ps, "capacityReservationId", "cr", g.CapacityReservationID)
	if g.Spot || len(g.InstanceTypes) > 1 || !oneZone {
		ps.Addf("capacityReservationId", "reserves On-Demand instances of one type in one zone; leave spot off, "+
			"and list that type in instanceTypes and that zone in zones, or its subnet in subnetIds")
	}
}

// groupSubnets returns the subnets of a node group. They wait for whatever the network's do.
func (b *builder) groupSubnets(key string, g NodeGroup) pulumi.StringArrayOutput {
	path := "cluster.nodeGroups." + key
	if len(g.SubnetIDs) > 0 {
		return b.givenSubnets(path+".subnetIds", g.SubnetIDs, 1)
	}
	all, kind := b.args.NodeSubnetIDs.ToStringArrayOutput(), "private"
	if g.Public {
		all, kind = b.args.PublicSubnetIDs.ToStringArrayOutput(), "public"
	}
	if len(g.Zones) == 0 {
		return all
	}
	return all.ApplyT(func(ids []string) (chosen []string, err error) {
		byZone, err := b.subnetsByZone(ids)
		for _, zone := range distinct(g.Zones) {
			if chosen = append(chosen, byZone[zone]...); err == nil && byZone[zone] == nil {
				err = fmt.Errorf("%s.zones: the network has no %s subnet in %s; use some of %s, or add the zone to the network",
					path, kind, zone, strings.Join(slices.Sorted(maps.Keys(byZone)), ", "))
			}
		}
		return chosen, err
	}).(pulumi.StringArrayOutput)
}

// givenSubnets returns subnets that the settings name, refusing those of another VPC or of too few zones.
func (b *builder) givenSubnets(path string, ids []string, fewestZones int) pulumi.StringArrayOutput {
	checked := b.args.VPCID.ToStringOutput().ApplyT(func(vpc string) ([]string, error) {
		if outputs.IsUnknown(ids) {
			return ids, nil
		}
		zones := map[string]bool{}
		for _, id := range ids {
			subnet, err := b.subnet(id)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if zones[subnet.AvailabilityZone] = true; subnet.VpcId != vpc {
				return nil, fmt.Errorf("%s: %s is in %s; list subnets of the cluster's VPC, %s", path, id, subnet.VpcId, vpc)
			}
			if b.args.ipv6() && !subnet.AssignIpv6AddressOnCreation {
				return nil, fmt.Errorf("%s: %s gives no IPv6 addresses, which ipFamily ipv6 needs; give it a range, and turn on their assignment", path, id)
			}
		}
		if len(zones) < fewestZones {
			return nil, fmt.Errorf("%s: all are in %s, and EKS needs two zones; add a subnet in another", path, slices.Sorted(maps.Keys(zones))[0])
		}
		return distinct(ids), nil
	})
	return outputs.MarkUnknown[[]string](checked.(pulumi.StringArrayOutput))
}

func (b *builder) subnet(id string) (*ec2.LookupSubnetResult, error) {
	subnet, err := ec2.LookupSubnet(b.ctx, &ec2.LookupSubnetArgs{Id: &id}, b.parent)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read in %s; check the ID and the account: %w", id, b.account.Region, err)
	}
	return subnet, nil
}

func (b *builder) subnetsByZone(ids []string) (map[string][]string, error) {
	byZone := map[string][]string{}
	for _, id := range ids {
		subnet, err := b.subnet(id)
		if err != nil {
			return nil, err
		}
		byZone[subnet.AvailabilityZone] = append(byZone[subnet.AvailabilityZone], id)
	}
	return byZone, nil
}
