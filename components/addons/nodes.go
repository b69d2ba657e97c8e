package addons

import (
	"strconv"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	awsiam "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/policy"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/tags"
)

// nodeRole gives the nodes that the add-on starts an identity, and lets that identity join the cluster.
func (b *builder) nodeRole() error {
	name, physical := b.name+"-node", b.iamName("-node")
	role, err := awsiam.NewRole(b.ctx, name, &awsiam.RoleArgs{
		Name:                pulumi.String(physical),
		AssumeRolePolicy:    pulumi.String(policy.Document(policy.Service(b.account.EC2Principal()))),
		PermissionsBoundary: outputs.Optional(b.args.PermissionsBoundary),
		Tags:                tags.With(b.args.Tags),
	}, b.parent)
	if err != nil {
		return err
	}
	for _, managed := range b.Addon.AWS.NodeRole.ManagedPolicies {
		attachment, err := awsiam.NewRolePolicyAttachment(b.ctx, name+"-"+managed, &awsiam.RolePolicyAttachmentArgs{
			Role:      role.Name,
			PolicyArn: pulumi.String(b.account.ManagedPolicy(managed)),
		}, b.parent)
		if err != nil {
			return err
		}
		b.resources = append(b.resources, attachment)
	}
	profile, err := awsiam.NewInstanceProfile(b.ctx, name, &awsiam.InstanceProfileArgs{
		Name: pulumi.String(physical),
		Role: role.Name,
		Tags: tags.With(b.args.Tags),
	}, b.parent)
	if err != nil {
		return err
	}
	entry, err := eks.NewAccessEntry(b.ctx, name, &eks.AccessEntryArgs{
		ClusterName:  b.args.clusterExists().ToStringOutput().ApplyT(func(string) string { return b.args.Cluster.Name }).(pulumi.StringOutput),
		PrincipalArn: role.Arn,
		Type:         pulumi.String("EC2_LINUX"),
		Tags:         tags.With(b.args.Tags),
	}, b.parent)
	if err != nil {
		return err
	}
	b.created.NodeRoleName, b.created.InstanceProfile = physical, physical
	b.resources = append(b.resources, profile, entry)
	return nil
}

func (b *builder) discoveryTags() error {
	if err := b.discoveryTag("security-group", b.args.ClusterSecurityGroupID); err != nil || !b.TagsSubnets() {
		return err
	}
	tagged := map[string]bool{}
	for i, id := range b.args.SubnetIDs {
		// Named by its place, a tag that moved in the list would be set by one resource and then removed by another.
		name := "subnet-" + strconv.Itoa(i)
		if known, ok := id.(pulumi.String); ok {
			name = string(known)
		}
		if tagged[name] {
			continue
		}
		tagged[name] = true
		if err := b.discoveryTag(name, id); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) discoveryTag(name string, resourceID pulumi.StringInput) error {
	tag, err := ec2.NewTag(b.ctx, b.name+"-"+name, &ec2.TagArgs{
		ResourceId: resourceID,
		Key:        pulumi.String(b.Addon.AWS.DiscoveryTag),
		Value:      pulumi.String(b.args.Cluster.Name),
	}, b.parent)
	b.resources = append(b.resources, tag)
	return err
}
