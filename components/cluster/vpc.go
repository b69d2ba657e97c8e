package cluster

import (
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// VPCRanges looks up the IPv4 ranges of the cluster's VPC, in order. Its pods' traffic comes from those.
func (c *Cluster) VPCRanges(ctx *pulumi.Context) pulumi.StringArrayOutput {
	return c.VPCID.ApplyT(func(id string) ([]string, error) {
		vpc, err := ec2.LookupVpc(ctx, &ec2.LookupVpcArgs{Id: &id}, pulumi.Parent(c))
		if err != nil {
			return nil, fmt.Errorf("reading the ranges of %s: %w", id, err)
		}
		ranges := []string{vpc.CidrBlock}
		for _, association := range vpc.CidrBlockAssociations {
			if association.State == "associated" {
				ranges = append(ranges, association.CidrBlock)
			}
		}
		return distinct(ranges), nil
	}).(pulumi.StringArrayOutput)
}
