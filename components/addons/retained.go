package addons

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// retentionWarningHook warns, as an existing cluster's node role is created, that a destroy will leave it. The destroy
// itself cannot say so: a delete hook would stop every destroy without the program, and every removal of the add-on.
func (b *builder) retentionWarningHook(name string) (pulumi.ResourceOption, error) {
	if !b.args.ExistingCluster {
		return pulumi.Composite(), nil
	}
	hook, err := b.ctx.RegisterResourceHook(name+": retained on "+b.args.Cluster.Name, func(*pulumi.ResourceHookArgs) error {
		return b.ctx.Log.Warn(fmt.Sprintf("addons.%s: role %s will outlive this stack, since its nodes would drop out of the cluster without it. "+
			"To remove it once the stack and those nodes are gone:\n  %s", b.Addon.Name, b.created.NodeRoleName, strings.Join(b.nodeRoleRemoval(), "\n  ")), nil)
	}, nil)
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: []*pulumi.ResourceHook{hook}}), err
}

// nodeRoleRemoval returns the commands that undo nodeRole.
func (b *builder) nodeRoleRemoval() []string {
	role, profile := b.created.NodeRoleName, b.created.InstanceProfile
	commands := []string{
		fmt.Sprintf("aws eks delete-access-entry --region %s --cluster-name %s --principal-arn %s",
			b.account.Region, b.args.Cluster.Name, b.account.ARN("iam", "role/"+role)),
		"aws iam remove-role-from-instance-profile --instance-profile-name " + profile + " --role-name " + role,
		"aws iam delete-instance-profile --instance-profile-name " + profile,
	}
	for _, managed := range b.Addon.AWS.NodeRole.ManagedPolicies {
		commands = append(commands, "aws iam detach-role-policy --role-name "+role+" --policy-arn "+b.account.ManagedPolicy(managed))
	}
	return append(commands, "aws iam delete-role --role-name "+role)
}
