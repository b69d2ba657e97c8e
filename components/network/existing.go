package network

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/pending"
)

// adopt checks an existing VPC's subnets, and picks the control plane's.
func (n *Network) adopt(ctx *pulumi.Context, e Existing, region string) error {
	const section = "network.existing."
	var (
		ps       bridge.Problems
		zones    []string
		subnetOf = map[string]string{}
	)
	for i, id := range slices.Concat(e.PrivateSubnetIDs, e.PublicSubnetIDs) {
		if pending.Unknown(e) { // Nothing can be looked up yet, so each subnet stands for a zone of its own.
			zone := pending.StandIn(pending.Text, id)
			zones, subnetOf[zone] = append(zones, zone), zone
			continue
		}
		subnet, err := ec2.LookupSubnet(ctx, &ec2.LookupSubnetArgs{Id: &id}, pulumi.Parent(n))
		switch {
		case err != nil:
			ps.Addf(section+e.path(i), "%s cannot be read in %s; check the ID and the account: %v", id, region, err)
		case subnet.VpcId != e.VPCID:
			ps.Addf(section+e.path(i), "%s is in %s; list subnets of %s", id, subnet.VpcId, e.VPCID)
		case i >= len(e.PrivateSubnetIDs), subnetOf[subnet.AvailabilityZone] != "":
		case zonePattern.MatchString(subnet.AvailabilityZone) && !slices.Contains(refusedZoneIDs, subnet.AvailabilityZoneId):
			zones = append(zones, subnet.AvailabilityZone)
			subnetOf[subnet.AvailabilityZone] = id
		}
	}
	if len(ps) == 0 && len(zones) < minZones {
		ps.Addf(section+"privateSubnetIds", "covers %s of the zones that EKS accepts, and it needs two; add a subnet in another zone", fmt.Sprint(zones))
	}
	if err := ps.Err(); err != nil {
		return err
	}
	if err := n.keepVPC(ctx, section+"vpcId", e.VPCID, region); err != nil {
		return err
	}
	zones, err := n.place(ctx, section+"privateSubnetIds", zones, minZones)
	if err != nil {
		return err
	}
	list := func(ids ...string) pulumi.StringArrayOutput {
		return pending.Hide[[]string](pulumi.ToStringArray(ids).ToStringArrayOutput())
	}
	n.VPCID = pending.Hide[string](pulumi.String(e.VPCID).ToStringOutput())
	n.ControlPlaneSubnetIDs = list(subnetOf[zones[0]], subnetOf[zones[1]])
	n.PrivateSubnetIDs, n.PublicSubnetIDs = list(e.PrivateSubnetIDs...), list(e.PublicSubnetIDs...)
	return nil
}
