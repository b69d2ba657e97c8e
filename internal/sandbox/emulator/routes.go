package emulator

import (
	"slices"
	"strings"
)

// A routedSubnet is a subnet of a cluster's VPC, with its route table.
type routedSubnet struct {
	element
	table element
}

func (em *Emulator) routedSubnets(c *eksCall, ids []string) ([]routedSubnet, error) {
	vpc := c.cluster.VPC.VPCID
	subnets, err := em.subnets(c, vpc, ids)
	if err != nil {
		return nil, err
	}
	tables := em.moto.query(c.Context(), c.scope, "ec2", "DescribeRouteTables", "Filter.1.Name", "vpc-id", "Filter.1.Value.1", vpc)
	routed := make([]routedSubnet, len(subnets))
	for i, subnet := range subnets {
		routed[i].element = subnet
		for _, t := range tables.all("routeTableSet/item") {
			if slices.Contains(t.texts("associationSet/item/subnetId"), subnet.text("subnetId")) {
				routed[i].table = t
				break
			}
			if slices.Contains(t.texts("associationSet/item/main"), "true") {
				routed[i].table = t
			}
		}
	}
	return routed, nil
}

func toInternetGateway(route element) bool { return strings.HasPrefix(route.text("gatewayId"), "igw-") }

func (s routedSubnet) isPublic() bool {
	return slices.ContainsFunc(s.table.all("routeSet/item"), toInternetGateway)
}

func (s routedSubnet) hasDefaultRoute() bool {
	return slices.Contains(s.table.texts("routeSet/item/destinationCidrBlock"), "0.0.0.0/0")
}

// lackingEndpoint returns the first of some services that a subnet does not reach through a VPC endpoint.
func (em *Emulator) lackingEndpoint(c *eksCall, s routedSubnet, services []string) string {
	found := em.moto.query(c.Context(), c.scope, "ec2", "DescribeVpcEndpoints")
	for _, service := range services {
		if !slices.ContainsFunc(found.all("vpcEndpointSet/item"), func(e element) bool {
			reached := slices.Contains(e.texts("routeTableIdSet/item"), s.table.text("routeTableId")) ||
				e.text("vpcEndpointType") == "Interface" && e.text("privateDnsEnabled") == "true"
			return reached && e.text("vpcId") == c.cluster.VPC.VPCID && e.text("state") == "available" &&
				strings.HasSuffix(e.text("serviceName"), "."+c.region+"."+service)
		}) {
			return service
		}
	}
	return ""
}

func hasIPv6(subnet element) bool {
	return subnet.text("ipv6CidrBlockAssociationSet/item/ipv6CidrBlock") != ""
}
