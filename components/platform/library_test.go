package platform_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func named(name string) *platform.Args {
	return &platform.Args{Spec: platform.Spec{
		Network: network.Spec{FlowLogs: true},
		Cluster: cluster.Spec{Name: name, Version: "1.35"},
		Addons:  addons.Spec{"karpenter": catalog.On()},
		Roles:   map[string]iam.Spec{"default": {Namespace: "shop", ServiceAccount: "app"}},
	}}
}

func TestTwoPlatformsFitInOneProgramAndOneAccount(t *testing.T) {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		for _, name := range []string{"blue", "green"} {
			args := named(name)
			if _, err := platform.New(ctx, name, args); err != nil {
				return err
			}
			assert.Equal(t, named(name), args, "the caller's arguments are left alone")
		}
		return nil
	})
	require.NoError(t, err)
	assert.Len(t, result.OfType("aws:eks/cluster:Cluster"), 2)
	taken := map[string]bool{}
	for _, r := range awsResources(result) {
		if name, ok := r.Inputs["name"].(string); ok && r.Inputs["role"] == nil {
			assert.False(t, taken[r.Type+name], "%s %s", r.Type, name)
			taken[r.Type+name] = true
		}
	}
}

func TestTheCallersProviderServesEveryResourceAndReachesTheCluster(t *testing.T) {
	for name, option := range map[string]func(*aws.Provider) pulumi.ResourceOption{
		"Provider":  func(p *aws.Provider) pulumi.ResourceOption { return pulumi.Provider(p) },
		"Providers": func(p *aws.Provider) pulumi.ResourceOption { return pulumi.Providers(p) },
	} {
		c := cloud(t, "aws:profile: of-the-default-provider")
		result, err := c.Run(func(ctx *pulumi.Context) error {
			provider, err := aws.NewProvider(ctx, "mine", &aws.ProviderArgs{Region: pulumi.String("eu-west-1"), Profile: pulumi.String("ops")})
			if err != nil {
				return err
			}
			args := named("a")
			args.ProviderRole = cluster.AssumeRole{RoleARN: role + "hop"}
			_, err = platform.New(ctx, "a", args, option(provider))
			return err
		})
		require.NoError(t, err)
		for _, r := range awsResources(result) {
			assert.True(t, strings.HasSuffix(r.Provider, "::mine"), "%s: %s", name, r.URN)
		}
		assert.NotContains(t, asJSON(t, result), "us-west-2")
		kubeconfig := find(t, result, "kubernetes", "target").Inputs["kubeconfig"]
		assert.Contains(t, kubeconfig, `{"name":"AWS_PROFILE","value":"ops"}`)
		assert.Contains(t, kubeconfig, `"eu-west-1","`+role+`hop"`)
	}
}

func TestACallersOwnValuesAreCheckedWhenTheyResolve(t *testing.T) {
	for want, more := range map[string]pulumi.StringMap{
		"a value is a secret":                      {"db": pulumi.ToSecret("hunter2").(pulumi.StringOutput)},
		"annotations.aws_region: would overwrite":  {"aws_region": pulumi.String("x").ToStringOutput()},
		"annotations.db: is empty":                 {"db": pulumi.String("").ToStringOutput()},
		"annotations.db: holds a URL with a passw": {"db": pulumi.String("postgres://u:hunter2@db").ToStringOutput()},
	} {
		result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
			args := named("a")
			args.MoreAnnotations = more
			_, err := platform.New(ctx, "a", args)
			return err
		})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error()+asJSON(t, result), "hunter2")
		assert.Empty(t, result.OfType("kubernetes:core/v1:Secret"))
	}
}
