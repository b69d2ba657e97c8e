package network

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// useExisting checks an existing VPC's subnets, and picks the control plane's.
func (n *Network) useExisting(ctx *pulumi.Context, args *Args, region string) error {
	const section = "network.existing."
	var (
		e  = *args.Existing
		ps bridge.Problems
		// zones can hold the control plane, and covered have any subnet.
		zones, covered []string
		subnetOf       = map[string]string{}
	)
	if args.PublicNodes && len(e.PublicSubnetIDs) == 0 {
		ps.Addf(section+"publicSubnetIds", "is empty, and a node group is public; list the public subnets, or give that group subnetIds instead")
	}
	for i, id := range slices.Concat(e.PrivateSubnetIDs, e.PublicSubnetIDs) {
		if outputs.IsUnknown(e) { // Nothing can be looked up yet, so each subnet stands for a zone of its own.
			zone := outputs.Placeholder(outputs.TextForm, id)
			zones, subnetOf[zone] = append(zones, zone), zone
			continue
		}
		subnet, err := ec2.LookupSubnet(ctx, &ec2.LookupSubnetArgs{Id: &id}, pulumi.Parent(n))
		switch {
		case err != nil:
			ps.Addf(section+e.path(i), "%s cannot be read in %s; check the ID and the account: %v", id, region, err)
			continue
		case subnet.VpcId != e.VPCID:
			ps.Addf(section+e.path(i), "%s is in %s; list subnets of %s", id, subnet.VpcId, e.VPCID)
			continue
		case i >= len(e.PrivateSubnetIDs), subnetOf[subnet.AvailabilityZone] != "":
		case zonePattern.MatchString(subnet.AvailabilityZone) && !slices.Contains(refusedZoneIDs, subnet.AvailabilityZoneId):
			zones = append(zones, subnet.AvailabilityZone)
			subnetOf[subnet.AvailabilityZone] = id
		}
		covered = append(covered, subnet.AvailabilityZone)
		ps.Nest(section+e.path(i), args.checkAddressing(id, subnet, i >= len(e.PrivateSubnetIDs)))
	}
	if len(ps) == 0 && len(zones) < minZones {
		ps.Addf(section+"privateSubnetIds", "covers %s of the zones that EKS accepts, and it needs two; add a subnet in another zone", fmt.Sprint(zones))
	}
	if err := ps.Err(); err != nil {
		return err
	}
	if !outputs.IsUnknown(e) {
		slices.Sort(covered)
		if err := args.checkNodeZones(slices.Compact(covered), func(string) string { return "list one there in network.existing" }); err != nil {
			return err
		}
	}
	if err := n.pinVPC(ctx, section+"vpcId", pinned{VPC: e.VPCID, Region: region}); err != nil {
		return err
	}
	zones, err := n.chooseZones(ctx, section+"privateSubnetIds", zones, minZones)
	if err != nil {
		return err
	}
	list := func(ids ...string) pulumi.StringArrayOutput {
		return outputs.MarkUnknown[[]string](pulumi.ToStringArray(ids).ToStringArrayOutput())
	}
	n.VPCID = outputs.Text(e.VPCID)
	n.ControlPlaneSubnetIDs = list(subnetOf[zones[0]], subnetOf[zones[1]])
	n.PrivateSubnetIDs, n.PublicSubnetIDs = list(e.PrivateSubnetIDs...), list(e.PublicSubnetIDs...)
	return nil
}

// checkAddressing reports the addresses that nodes in an existing subnet would need and not get.
func (a *Args) checkAddressing(id string, subnet *ec2.LookupSubnetResult, public bool) bridge.Problems {
	const modify = "run `aws ec2 modify-subnet-attribute --subnet-id %[1]s "
	var ps bridge.Problems
	if public && !a.PublicNodes {
		return nil
	}
	if public && !subnet.MapPublicIpOnLaunch {
		ps.Addf("", "%s gives no public addresses, which a public node group needs; "+modify+"--map-public-ip-on-launch`", id)
	}
	switch {
	case !a.IPv6:
	case subnet.Ipv6CidrBlock == "":
		ps.Addf("", "%s has no IPv6 range, which an IPv6 cluster needs; associate one with it, or list another subnet", id)
	case !subnet.AssignIpv6AddressOnCreation:
		ps.Addf("", "%s does not assign IPv6 addresses, which an IPv6 cluster's nodes need; "+modify+"--assign-ipv6-address-on-creation`", id)
	}
	return ps
}
