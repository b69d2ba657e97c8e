package addons

import (
	"strconv"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	awsiam "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// nodesRunAlready reports that the add-on starts nodes on this cluster today. Their role is then in the cluster, and
// one more security group with the discovery tag would make the add-on replace them all.
func (b *builder) nodesRunAlready() bool { return b.args.ExistingCluster && b.kept.NodeRoleARN != "" }

// nodeRole gives the nodes that the add-on starts an identity, and lets that identity join the cluster.
func (b *builder) nodeRole() error {
	name := b.name + "-node"
	roleName, roleARN, err := b.nodeIdentity(name)
	if err != nil {
		return err
	}
	if b.kept.InstanceProfile == "" {
		profile, err := awsiam.NewInstanceProfile(b.ctx, name, &awsiam.InstanceProfileArgs{
			Name: pulumi.String(b.created.InstanceProfile),
			Role: roleName,
			Tags: aws.Tags(b.args.Tags),
		}, b.retainedOnExisting())
		if err != nil {
			return err
		}
		b.resources = append(b.resources, profile)
	}
	if b.nodesRunAlready() {
		return nil
	}
	entry, err := eks.NewAccessEntry(b.ctx, name, &eks.AccessEntryArgs{
		ClusterName:  outputs.WaitFor(pulumi.String(b.args.Cluster.Name), b.args.clusterExists()),
		PrincipalArn: roleARN,
		Type:         pulumi.String("EC2_LINUX"),
		Tags:         aws.Tags(b.args.Tags),
	}, b.retainedOnExisting())
	b.resources = append(b.resources, entry)
	return err
}

// nodeIdentity returns the role that is kept, or declares one.
func (b *builder) nodeIdentity(name string) (roleName, arn pulumi.StringInput, err error) {
	if b.kept.NodeRoleARN != "" {
		return pulumi.String(b.created.NodeRoleName), pulumi.String(b.kept.NodeRoleARN), nil
	}
	notice, err := b.retentionWarningHook(name)
	if err != nil {
		return nil, nil, err
	}
	role, err := awsiam.NewRole(b.ctx, name, &awsiam.RoleArgs{
		Name:                pulumi.String(b.created.NodeRoleName),
		AssumeRolePolicy:    pulumi.String(aws.PolicyDocument(aws.TrustService(b.account.EC2Principal()))),
		PermissionsBoundary: outputs.Optional(b.args.PermissionsBoundary),
		Tags:                aws.Tags(b.args.Tags),
	}, b.retainedOnExisting(), notice)
	if err != nil {
		return nil, nil, err
	}
	for _, managed := range b.Addon.AWS.NodeRole.ManagedPolicies {
		attachment, err := awsiam.NewRolePolicyAttachment(b.ctx, name+"-"+managed, &awsiam.RolePolicyAttachmentArgs{
			Role:      role.Name,
			PolicyArn: pulumi.String(b.account.ManagedPolicy(managed)),
		}, b.retainedOnExisting())
		if err != nil {
			return nil, nil, err
		}
		b.resources = append(b.resources, attachment)
	}
	return role.Name, role.Arn, nil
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
	}, b.retainedOnExisting())
	b.resources = append(b.resources, tag)
	return err
}
