package network

import (
	"net/netip"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// routes is a route table with its way out.
type routes struct {
	table *ec2.RouteTable
	out   *ec2.Route
}

// routes declares a table whose default route is out. The route is a resource of its own, so that users can add theirs.
func (b *builder) routes(part string, out ec2.RouteArgs) (routes, error) {
	table, err := ec2.NewRouteTable(b.ctx, b.name+part, &ec2.RouteTableArgs{VpcId: b.vpc.ID(), Tags: b.tags(part)}, b.parent)
	if err != nil {
		return routes{}, err
	}
	out.RouteTableId, out.DestinationCidrBlock = table.ID(), pulumi.String("0.0.0.0/0")
	route, err := ec2.NewRoute(b.ctx, b.name+part, &out, b.parent)
	return routes{table, route}, err
}

func (b *builder) internetRoutes() (routes, error) {
	gateway, err := ec2.NewInternetGateway(b.ctx, b.name, &ec2.InternetGatewayArgs{VpcId: b.vpc.ID(), Tags: b.tags("")}, b.parent)
	if err != nil {
		return routes{}, err
	}
	return b.routes("-public", ec2.RouteArgs{GatewayId: gateway.ID()})
}

// subnet declares a subnet, and the link to its routes. Whatever depends on the link has a way out.
func (b *builder) subnet(kind, zone string, cidr netip.Prefix, r routes, tags ...string) (*ec2.Subnet, pulumi.Resource, error) {
	part := kind + zone
	subnet, err := ec2.NewSubnet(b.ctx, b.name+part, &ec2.SubnetArgs{
		VpcId:            b.vpc.ID(),
		AvailabilityZone: pulumi.String(zone),
		CidrBlock:        pulumi.String(cidr.String()),
		Tags:             b.tags(part, tags...),
	}, b.parent)
	if err != nil {
		return nil, nil, err
	}
	link, err := ec2.NewRouteTableAssociation(b.ctx, b.name+part, &ec2.RouteTableAssociationArgs{
		SubnetId:     subnet.ID(),
		RouteTableId: r.table.ID(),
	}, b.parent, pulumi.DependsOn([]pulumi.Resource{r.out}))
	return subnet, link, err
}

func (b *builder) natGateway(zone string, subnet *ec2.Subnet, link pulumi.Resource) (*ec2.NatGateway, error) {
	part, online := "-nat-"+zone, pulumi.DependsOn([]pulumi.Resource{link})
	address, err := ec2.NewEip(b.ctx, b.name+part, &ec2.EipArgs{Domain: pulumi.String("vpc"), Tags: b.tags(part)}, b.parent, online)
	if err != nil {
		return nil, err
	}
	return ec2.NewNatGateway(b.ctx, b.name+part, &ec2.NatGatewayArgs{
		AllocationId: address.ID(),
		SubnetId:     subnet.ID(),
		Tags:         b.tags(part),
	}, b.parent, online)
}
