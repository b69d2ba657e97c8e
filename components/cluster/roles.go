package cluster

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/names"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// role declares one of the cluster's own roles, and returns it with the attachments of AWS's named policies.
func (b *builder) role(purpose, trust string, policies ...string) (*iam.Role, []pulumi.Resource, error) {
	name := b.name + "-" + purpose
	role, err := iam.NewRole(b.ctx, name, &iam.RoleArgs{
		Name:                pulumi.String(names.Role(b.args.Name, b.account.Region, purpose)),
		AssumeRolePolicy:    pulumi.String(trust),
		PermissionsBoundary: outputs.Optional(b.args.PermissionsBoundary),
		Tags:                b.tags(),
	}, b.parent)
	if err != nil {
		return nil, nil, err
	}
	var attachments []pulumi.Resource
	for _, policyName := range policies {
		attachment, err := iam.NewRolePolicyAttachment(b.ctx, name+"-"+policyName, &iam.RolePolicyAttachmentArgs{
			Role:      role.Name,
			PolicyArn: pulumi.String(b.account.ManagedPolicy(policyName)),
		}, b.parent)
		if err != nil {
			return nil, nil, err
		}
		attachments = append(attachments, attachment)
	}
	return role, attachments, nil
}
