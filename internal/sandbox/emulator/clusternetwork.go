package emulator

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"
)

type vpcConfig struct {
	VPCID                  string   `json:"vpcId"`
	SubnetIDs              []string `json:"subnetIds"`
	SecurityGroupIDs       []string `json:"securityGroupIds"`
	ClusterSecurityGroupID string   `json:"clusterSecurityGroupId"`
	PublicAccess           bool     `json:"endpointPublicAccess"`
	PrivateAccess          bool     `json:"endpointPrivateAccess"`
	PublicAccessCIDRs      []string `json:"publicAccessCidrs"`
}

type serviceNetwork struct {
	IPFamily      string `json:"ipFamily"`
	CIDR          string `json:"serviceIpv4Cidr,omitempty"`
	IPv6CIDR      string `json:"serviceIpv6Cidr,omitempty"`
	LoadBalancing toggle `json:"elasticLoadBalancing"`
}

// refusedZones are the IDs of the zones that cannot hold a control plane.
var refusedZones = []string{"use1-az3", "usw1-az2", "cac1-az3"}

// subnets describes subnets, which must exist and be in one VPC: vpc, unless that is empty.
func (em *Emulator) subnets(c *eksCall, vpc string, ids []string) ([]element, error) {
	if len(ids) == 0 {
		return nil, invalid("Subnets are required.")
	}
	var subnets []element
	for _, id := range ids {
		found, exists := em.moto.try(c.Context(), c.scope, "ec2", "DescribeSubnets", "SubnetId.1", id)
		if !exists {
			return nil, invalid("The subnet ID '%s' cannot be found.", id)
		}
		subnet := found.first("subnetSet/item")
		if vpc = cmp.Or(vpc, subnet.text("vpcId")); subnet.text("vpcId") != vpc {
			return nil, invalid("Subnets specified must belong to the VPC %s, and %s does not.", vpc, id)
		}
		subnets = append(subnets, subnet)
	}
	return subnets, nil
}

// checkVPCConfig fills in what follows from v, and returns its zones in order.
func (em *Emulator) checkVPCConfig(c *eksCall, v *vpcConfig, ipFamily string) ([]string, error) {
	subnets, err := em.subnets(c, v.VPCID, v.SubnetIDs)
	if err != nil {
		return nil, err
	}
	v.VPCID = subnets[0].text("vpcId")
	zones := map[string]bool{}
	for _, s := range subnets {
		if slices.Contains(refusedZones, s.text("availabilityZoneId")) {
			return nil, refuse("UnsupportedAvailabilityZoneException", "EKS does not support creating control plane instances in %s (%s).", s.text("availabilityZone"), s.text("availabilityZoneId"))
		}
		if ipFamily == "ipv6" && !hasIPv6(s) {
			return nil, invalid("The subnet %s must have an IPv6 CIDR block for an IPv6 cluster.", s.text("subnetId"))
		}
		zones[s.text("availabilityZone")] = true
	}
	if len(zones) < 2 {
		return nil, invalid("Subnets specified must be in at least two different AZs")
	}
	for _, id := range v.SecurityGroupIDs {
		if _, err := em.securityGroup(c, v.VPCID, id); err != nil {
			return nil, err
		}
	}
	return sortedKeys(zones), v.checkEndpoint()
}

// securityGroup describes a group, which must be in vpc.
func (em *Emulator) securityGroup(c *eksCall, vpc, id string) (element, error) {
	found, _ := em.moto.try(c.Context(), c.scope, "ec2", "DescribeSecurityGroups", "GroupId.1", id)
	if group := found.first("securityGroupInfo/item"); group.text("vpcId") == vpc {
		return group, nil
	}
	return element{}, invalid("The security group %s is not in the VPC %s.", id, vpc)
}

func (v *vpcConfig) checkEndpoint() error {
	if !v.PublicAccess && !v.PrivateAccess {
		return invalid("Private and public endpoint access cannot both be false.")
	}
	if len(v.PublicAccessCIDRs) == 0 {
		v.PublicAccessCIDRs = []string{"0.0.0.0/0"}
	}
	for _, cidr := range v.PublicAccessCIDRs {
		if p, err := netip.ParsePrefix(cidr); err != nil || p != p.Masked() || p.Addr().IsPrivate() {
			return invalid("The following CIDRs are not allowed in publicAccessCidrs: [%s]", cidr)
		}
	}
	return nil
}

// placeCluster checks a new cluster's place in its VPC, and chooses its service range.
func (em *Emulator) placeCluster(c *eksCall, cl *cluster) (err error) {
	n := &cl.Network
	n.IPFamily = cmp.Or(n.IPFamily, "ipv4")
	if cl.zones, err = em.checkVPCConfig(c, &cl.VPC, n.IPFamily); err != nil {
		return err
	}
	switch {
	case n.IPFamily == "ipv6" && n.CIDR == "":
		id := randomID()
		n.IPv6CIDR = netip.MustParsePrefix("fd" + id[:2] + ":" + id[2:6] + ":" + id[6:10] + "::/108").String()
		return nil
	case n.IPFamily != "ipv4":
		return invalid("The IP family must be ipv4, or ipv6 with no serviceIpv4Cidr.")
	}
	vpc := em.moto.query(c.Context(), c.scope, "ec2", "DescribeVpcs", "VpcId.1", cl.VPC.VPCID)
	overlapsVPC := func(p netip.Prefix) bool {
		return slices.ContainsFunc(vpc.texts("vpcSet/item/cidrBlockAssociationSet/item/cidrBlock"), func(cidr string) bool {
			q, err := netip.ParsePrefix(cidr)
			return err == nil && p.Overlaps(q)
		})
	}
	if n.CIDR == "" {
		n.CIDR = "10.100.0.0/16"
		if overlapsVPC(netip.MustParsePrefix("10.0.0.0/8")) {
			n.CIDR = "172.20.0.0/16"
		}
		return nil
	}
	if p, err := netip.ParsePrefix(n.CIDR); err != nil || p.Bits() < 12 || p.Bits() > 24 || !p.Addr().IsPrivate() || overlapsVPC(p) {
		return invalid("The service range %s must be a private /12 to /24 that is clear of the VPC.", n.CIDR)
	}
	return nil
}

func (em *Emulator) createClusterSecurityGroup(ctx context.Context, cl *cluster) {
	name := "eks-cluster-sg-" + cl.Name + "-" + randomID()[:9]
	params := []string{
		"GroupName", name, "VpcId", cl.VPC.VPCID, "GroupDescription", "Made by EKS for the control plane and managed nodes",
		"TagSpecification.1.ResourceType", "security-group",
	}
	for i, tag := range [][2]string{{"Name", name}, {"kubernetes.io/cluster/" + cl.Name, "owned"}, {"aws:eks:cluster-name", cl.Name}} {
		prefix := "TagSpecification.1.Tag." + strconv.Itoa(i+1)
		params = append(params, prefix+".Key", tag[0], prefix+".Value", tag[1])
	}
	cl.VPC.ClusterSecurityGroupID = em.moto.query(ctx, cl.scope, "ec2", "CreateSecurityGroup", params...).text("groupId")
}

func (em *Emulator) deleteClusterSecurityGroup(ctx context.Context, cl *cluster) (err error) {
	defer catchAbort(&err)
	if id := cl.VPC.ClusterSecurityGroupID; id != "" {
		em.moto.query(ctx, cl.scope, "ec2", "DeleteSecurityGroup", "GroupId", id)
	}
	return nil
}
