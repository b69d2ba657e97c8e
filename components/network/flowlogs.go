package network

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

func (b *builder) flowLogs(acct account.Account) error {
	const part = "-flow-logs"
	group, err := cloudwatch.NewLogGroup(b.ctx, b.name+part, &cloudwatch.LogGroupArgs{
		NamePrefix:      pulumi.String("/aws/vpc/" + b.args.ClusterName + "/flow-logs-"),
		RetentionInDays: pulumi.Int(b.args.FlowLogRetentionDays),
		Tags:            b.tags(part),
	}, b.parent)
	if err != nil {
		return err
	}
	trust := aws.TrustService("vpc-flow-logs.amazonaws.com")
	trust.Condition = map[string]map[string][]string{"StringEquals": {"aws:SourceAccount": {acct.ID}}}
	role, err := iam.NewRole(b.ctx, b.name+part, &iam.RoleArgs{
		Name:                pulumi.String(aws.RoleName(b.args.ClusterName, acct.Region, "flow-logs")),
		AssumeRolePolicy:    pulumi.String(aws.PolicyDocument(trust)),
		PermissionsBoundary: outputs.Optional(b.args.PermissionsBoundary),
		Tags:                b.tags(part),
	}, b.parent)
	if err != nil {
		return err
	}
	// Without logs:CreateLogGroup, late records cannot bring the group back after a destroy.
	grant, err := iam.NewRolePolicy(b.ctx, b.name+part, &iam.RolePolicyArgs{
		Name: pulumi.String("write"),
		Role: role.Name,
		Policy: group.Arn.ApplyT(func(arn string) string {
			return aws.PolicyDocument(aws.Allow{
				Action:   []string{"logs:CreateLogStream", "logs:PutLogEvents", "logs:DescribeLogStreams"},
				Resource: []string{arn + ":*"},
			}, aws.Allow{
				// It takes no resource.
				Action: []string{"logs:DescribeLogGroups"}, Resource: []string{"*"},
			})
		}),
	}, b.parent)
	if err != nil {
		return err
	}
	_, err = ec2.NewFlowLog(b.ctx, b.name+part, &ec2.FlowLogArgs{
		VpcId:          b.vpc.ID(),
		TrafficType:    pulumi.String("ALL"),
		LogDestination: group.Arn,
		IamRoleArn:     role.Arn,
		Tags:           b.tags(part),
	}, b.parent, pulumi.DependsOn([]pulumi.Resource{grant}))
	return err
}
