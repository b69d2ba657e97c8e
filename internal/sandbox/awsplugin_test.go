package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// newProject writes a project with a stack dev, and returns its folder.
func newProject(t *testing.T, stackFile string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte("name: trial\nruntime: go\nmain: programs/absent\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.dev.yaml"), []byte(stackFile), 0o600))
	return dir
}

// replaceable declares resources that a new edition replaces, one that it updates, and one that it imports.
func replaceable(edition string) pulumi.RunFunc {
	const trust = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"eks.amazonaws.com"},"Action":"sts:AssumeRole"}]}`
	return func(ctx *pulumi.Context) error {
		for name, args := range map[string]*iam.RoleArgs{
			"fixed":     {Name: pulumi.String("fixed")},
			"prefixed":  {NamePrefix: pulumi.String("prefixed-")},
			"generated": {},
		} {
			args.AssumeRolePolicy, args.Path = pulumi.String(trust), pulumi.Sprintf("/%s/", edition)
			role, err := iam.NewRole(ctx, name, args)
			if err != nil {
				return err
			}
			ctx.Export(name, role.Name)
		}

		provider, err := aws.NewProvider(ctx, "tagged", &aws.ProviderArgs{
			Region:      pulumi.String("eu-west-1"),
			DefaultTags: aws.ProviderDefaultTagsArgs{Tags: pulumi.StringMap{"Owner": pulumi.String("platform")}},
		})
		if err != nil {
			return err
		}
		vpc, err := ec2.NewVpc(ctx, "vpc", &ec2.VpcArgs{CidrBlock: pulumi.String("10.0.0.0/16"), EnableDnsHostnames: pulumi.Bool(true)}, pulumi.Provider(provider))
		if err != nil {
			return err
		}
		group, err := ec2.NewSecurityGroup(ctx, "group", &ec2.SecurityGroupArgs{VpcId: vpc.ID(), Ingress: ec2.SecurityGroupIngressArray{
			ec2.SecurityGroupIngressArgs{
				Description: pulumi.String(edition), Protocol: pulumi.String("tcp"), FromPort: pulumi.Int(443), ToPort: pulumi.Int(443),
				CidrBlocks: pulumi.ToStringArray([]string{"10.0.0.0/16"}),
			},
		}}, pulumi.Provider(provider))
		if err != nil {
			return err
		}
		ctx.Export("vpc", vpc.ID())
		ctx.Export("hostnames", vpc.EnableDnsHostnames)
		ctx.Export("rule", group.Ingress.Index(pulumi.Int(0)).Description())
		ctx.Export("owner", vpc.TagsAll.MapIndex(pulumi.String("Owner"))) //nolint:staticcheck // Only TagsAll shows the default tags.

		if _, err := cloudwatch.NewLogGroup(ctx, "adopted", &cloudwatch.LogGroupArgs{Name: pulumi.String("/old"), RetentionInDays: pulumi.Int(7)}, pulumi.Import(pulumi.ID("/old"))); err != nil {
			return err
		}
		caller, err := aws.GetCallerIdentity(ctx, nil)
		if err != nil {
			return err
		}
		ctx.Export("caller", pulumi.String(caller.Arn))
		return nil
	}
}

func stepsOf(result sandbox.Result, name string) (steps []apitype.OpType) {
	for _, change := range result.Changes {
		if resource.URN(change.URN).Name() == name && change.Op != apitype.OpReplace {
			steps = append(steps, change.Op)
		}
	}
	return steps
}

func TestTheAWSPluginBehavesAsPulumiAWS(t *testing.T) {
	t.Parallel()
	box, ctx := sandboxtest.Start(t), t.Context()
	project := newProject(t, "config: {aws:region: us-west-2, aws:defaultTags: {tags: {Team: shop}}}")
	open := func(edition string) *sandbox.Stack {
		return sandboxtest.Open(t, box, sandbox.StackOptions{Dir: project, Name: "dev", Program: replaceable(edition)})
	}

	stack := open("first")
	_, err := stack.Run(ctx, "aws", "logs", "create-log-group", "--log-group-name", "/old")
	require.NoError(t, err)
	result, err := stack.Up(ctx)
	require.NoError(t, err)
	assert.Equal(t, "arn:aws:iam::123456789012:user/sandbox", result.Outputs["caller"].Value)
	assert.Regexp(t, `^prefixed-\d+`, result.Outputs["prefixed"].Value)
	assert.Regexp(t, `^generated-[0-9a-f]{7}$`, result.Outputs["generated"].Value)
	assert.Equal(t, "first", result.Outputs["rule"].Value)
	assert.Equal(t, "platform", result.Outputs["owner"].Value)
	assert.Contains(t, stepsOf(result, "adopted"), apitype.OpImport)
	team, err := stack.Run(ctx, "aws", "iam", "list-role-tags", "--role-name", "fixed", "--query", "Tags[?Key=='Team'].Value", "--output", "text")
	require.NoError(t, err)
	assert.Equal(t, "shop", strings.TrimSpace(team))
	hostnames, err := stack.Run(ctx, "aws", "ec2", "describe-vpc-attribute", "--region=eu-west-1", "--attribute=enableDnsHostnames",
		"--vpc-id", result.Outputs["vpc"].Value.(string), "--query=EnableDnsHostnames.Value")
	require.NoError(t, err)
	assert.Equal(t, "true\n", hostnames)
	assert.Equal(t, true, result.Outputs["hostnames"].Value)

	_, err = stack.Refresh(ctx)
	require.NoError(t, err)
	result, err = stack.Preview(ctx)
	require.NoError(t, err)
	assert.Empty(t, result.Changes)

	stack = open("second")
	result, err = stack.Up(ctx)
	require.NoError(t, err)
	assert.Equal(t, []apitype.OpType{apitype.OpDeleteReplaced, apitype.OpCreateReplacement}, stepsOf(result, "fixed"))
	assert.Equal(t, []apitype.OpType{apitype.OpCreateReplacement, apitype.OpDeleteReplaced}, stepsOf(result, "prefixed"))
	assert.Equal(t, []apitype.OpType{apitype.OpCreateReplacement, apitype.OpDeleteReplaced}, stepsOf(result, "generated"))
	assert.Equal(t, []apitype.OpType{apitype.OpUpdate}, stepsOf(result, "group"))
	assert.Equal(t, "second", result.Outputs["rule"].Value)

	_, err = stack.Destroy(ctx)
	require.NoError(t, err)
	left, err := box.Emulator().Leftovers(ctx, stack.Cluster.Ref.Account, "us-west-2", "eu-west-1")
	require.NoError(t, err)
	assert.Empty(t, left)
}
