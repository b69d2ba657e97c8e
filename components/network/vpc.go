package network

import (
	"net/netip"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/tags"
)

// builder declares the resources of a new VPC.
type builder struct {
	ctx    *pulumi.Context
	parent pulumi.ResourceOption
	name   string
	args   *Args
	vpc    *ec2.Vpc
}

// tags returns the tags of the resource called part, with further keys and values in turn.
func (b *builder) tags(part string, pairs ...string) pulumi.StringMap {
	return tags.With(b.args.Tags, append(pairs, "Name", b.args.ClusterName+part)...)
}

func (n *Network) build(ctx *pulumi.Context, args *Args, acct account.Account) error {
	usable, err := n.usableZones(ctx)
	if err != nil {
		return err
	}
	candidates, err := args.Zones.candidates(usable)
	if err != nil {
		return err
	}
	if err := n.keepVPC(ctx, "network.cidr", args.CIDR, acct.Region); err != nil {
		return err
	}
	zones, err := n.place(ctx, "network.zones", candidates, args.Zones.count())
	if err != nil {
		return err
	}

	b := &builder{ctx: ctx, parent: pulumi.Parent(n), name: n.name, args: args}
	b.vpc, err = ec2.NewVpc(ctx, n.name, &ec2.VpcArgs{
		CidrBlock:          pulumi.String(args.CIDR),
		EnableDnsHostnames: pulumi.Bool(true),
		EnableDnsSupport:   pulumi.Bool(true),
		Tags:               b.tags(""),
	}, b.parent)
	if err != nil {
		return err
	}
	internet, err := b.internetRoutes()
	if err != nil {
		return err
	}

	var (
		private, public, tables pulumi.StringArray
		egress                  []pulumi.Resource
		nat                     *ec2.NatGateway
	)
	for _, zone := range zones {
		privateRange, publicRange := subnetRanges(netip.MustParsePrefix(args.CIDR), zone)
		outer, outerLink, err := b.subnet("-public-", zone, publicRange, internet, "kubernetes.io/role/elb", "1")
		if err != nil {
			return err
		}
		if nat == nil || args.NATGateways == "per-zone" {
			if nat, err = b.natGateway(zone, outer, outerLink); err != nil {
				return err
			}
		}
		routes, err := b.routes("-private-"+zone, ec2.RouteArgs{NatGatewayId: nat.ID()})
		if err != nil {
			return err
		}
		inner, innerLink, err := b.subnet("-private-", zone, privateRange, routes,
			"kubernetes.io/role/internal-elb", "1", "karpenter.sh/discovery", args.ClusterName)
		if err != nil {
			return err
		}
		private, public, tables = append(private, inner.ID()), append(public, outer.ID()), append(tables, routes.table.ID())
		egress = append(egress, innerLink)
	}

	// Image layers come from S3, and would otherwise be charged as NAT traffic.
	if _, err := ec2.NewVpcEndpoint(ctx, n.name+"-s3", &ec2.VpcEndpointArgs{
		VpcId:           b.vpc.ID(),
		ServiceName:     pulumi.Sprintf("com.amazonaws.%s.s3", acct.Region),
		VpcEndpointType: pulumi.String("Gateway"),
		RouteTableIds:   tables,
		Tags:            b.tags("-s3"),
	}, b.parent); err != nil {
		return err
	}
	if args.FlowLogs {
		if err := b.flowLogs(acct); err != nil {
			return err
		}
	}

	n.VPCID = b.vpc.ID().ToStringOutput()
	n.ControlPlaneSubnetIDs = private[:minZones].ToStringArrayOutput()
	n.PrivateSubnetIDs = outputs.After(ctx, private.ToStringArrayOutput(), egress...)
	n.PublicSubnetIDs = public.ToStringArrayOutput()
	return nil
}
