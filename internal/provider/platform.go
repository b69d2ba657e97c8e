package provider

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

const (
	regionKey       = "aws:region"
	stackConfigKey  = "stackConfig"
	providerRoleKey = "providerRole"
)

// Platform takes a stack's settings, layers included, beside its Inputs.
var Platform = Component{"Platform", reflect.TypeFor[platformInputs](), reflect.TypeFor[platformOutputs](), buildPlatform}

type platformInputs struct {
	// Reads the stack's config too, as the Go program does. Every key in the project's namespace is then a setting,
	// and none may be a property as well.
	StackConfig bool `json:"stackConfig"`
	providerRole
}

type providerRole struct {
	// The assumeRole of an explicit AWS provider, which cannot be read from it, so that the kubeconfig starts from the
	// same identity. The default provider's is read from the stack's config.
	ProviderRole cluster.AssumeRole `json:"providerRole"`
}

// An EKS cluster with its network and roles, which publishes its metadata for GitOps.
type platformOutputs struct {
	pulumi.Resource
	// The labels of the Argo CD cluster Secret.
	Labels pulumi.StringMapOutput `pulumi:"labels"`
	// The annotations of the Argo CD cluster Secret.
	Annotations pulumi.StringMapOutput `pulumi:"annotations"`
	// The data of the cluster-metadata ConfigMap.
	Metadata pulumi.StringMapOutput `pulumi:"metadata"`
	// The cluster's name in EKS.
	ClusterName pulumi.StringOutput `pulumi:"clusterName"`
	// The role that the kubeconfig assumes.
	AccessRoleARN pulumi.StringOutput `pulumi:"accessRoleArn"`
	// A kubeconfig for the cluster. It is a secret.
	Kubeconfig pulumi.StringOutput `pulumi:"kubeconfig"`
	// What a hub offers its spokes, and otherwise empty. Export it as hub, or pass it as a spoke's gitops.hub.
	Hub pulumi.MapOutput `pulumi:"hub"`
}

func buildPlatform(c *call) (pulumi.Resource, error) {
	settings, own := maps.Clone(c.inputs.values), map[string]string{}
	for _, key := range []string{stackConfigKey, providerRoleKey} {
		own[key] = settings[key]
		delete(settings, key)
	}
	in, ownErr := decode[platformInputs](c, own)
	problems, _ := errors.AsType[bridge.Problems](ownErr)

	config := c.asConfig(settings)
	if in.StackConfig {
		problems = append(problems, c.addStackConfig(&config)...)
	}
	var err error
	if config.Values[regionKey], err = c.region(); err != nil {
		return nil, err
	}
	config.Account = c.account
	spec, _, err := platform.Load(config, nil)
	found, _ := errors.AsType[bridge.Problems](err)
	if problems = append(problems, c.inputs.reword(found, config.Stack, reflect.TypeOf(spec))...); len(problems) > 0 {
		return nil, fmt.Errorf("the settings have problems, so the platform was not changed:\n%w", problems)
	}
	if (len(spec.Credentials.Repos) > 0 || spec.Credentials.ArgoCD != platform.ArgoCDCredentials{}) && !slices.Contains(config.Secret, config.Project+":credentials") {
		if err := c.ctx.Log.Warn("credentials: is not a secret; take it from secret config or from a secret output", nil); err != nil {
			return nil, err
		}
	}

	p, err := platform.New(c.ctx, c.name, &platform.Args{Spec: spec, ProviderRole: in.ProviderRole}, c.opts)
	if err != nil {
		return nil, err
	}
	return &platformOutputs{p, p.Labels, p.Annotations, p.Metadata, p.Cluster.Name, p.Cluster.AccessRoleARN, p.Cluster.Kubeconfig, p.Hub}, nil
}

func (c *call) addStackConfig(config *stackconfig.Config) bridge.Problems {
	var ps bridge.Problems
	for _, key := range slices.Sorted(maps.Keys(c.config)) {
		if _, twice := config.Values[key]; twice {
			ps.Addf(key, "is set both in the stack's config and as a property; remove one, or move the property under defaults")
			continue
		}
		if config.Values[key] = c.config[key]; c.ctx.IsConfigSecret(key) {
			config.Secret = append(config.Secret, key)
		}
	}
	return ps
}

// awsProvider returns the option that names the caller's AWS provider, or none for the default one.
func (c *call) awsProvider() ([]pulumi.InvokeOption, error) {
	options, err := pulumi.NewResourceOptions(c.opts)
	if err != nil {
		return nil, err
	}
	for _, p := range options.Providers {
		if explicit, ok := p.(*aws.Provider); ok {
			return []pulumi.InvokeOption{pulumi.Provider(explicit)}, nil
		}
	}
	return nil, nil
}

// region returns that of the caller's AWS provider if there is one, and otherwise the stack's.
func (c *call) region() (string, error) {
	explicit, err := c.awsProvider()
	if explicit == nil {
		return c.config[regionKey], err
	}
	region, err := aws.GetRegion(c.ctx, nil, explicit...)
	if err != nil {
		return "", fmt.Errorf("finding the region of the AWS provider: %w", err)
	}
	return region.Name, nil
}

func (c *call) account() (string, error) {
	explicit, err := c.awsProvider()
	if err != nil {
		return "", err
	}
	caller, err := aws.GetCallerIdentity(c.ctx, nil, explicit...)
	if err != nil {
		return "", fmt.Errorf("asking AWS whose credentials these are: %w", err)
	}
	return caller.AccountId, nil
}
