package late_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/kms"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/late"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

const privateKey = "-----BEGIN PRIVATE KEY-----\nkey"

// China, so that a stand-in in the wrong partition would be refused.
func china() bridgetest.Cloud {
	return bridgetest.Cloud{Config: stackconfig.Config{Values: map[string]string{"aws:region": "cn-north-1"}}, VPCID: "vpc-1"}
}

func unknown() pulumi.StringOutput {
	return pulumi.UnsafeUnknownOutput(nil).ApplyT(func(any) string { return "" }).(pulumi.StringOutput)
}

func unknownList() pulumi.StringArrayOutput {
	return unknown().ApplyT(func(string) []string { return nil }).(pulumi.StringArrayOutput)
}

// everything sets each late setting through text and list.
func everything(text func(string) string, list func(...string) []string) platform.Spec {
	const iamARN = "arn:aws-cn:iam::123456789012:"
	return platform.Spec{
		Network: network.Spec{Existing: &network.Existing{VPCID: text("vpc-1"), PrivateSubnetIDs: list("subnet-1", "subnet-2")}},
		Cluster: cluster.Spec{
			Version: "1.35", Admins: []string{text(iamARN + "role/admin")},
			Access:    []cluster.Access{{Principal: text(iamARN + "role/viewer"), Policy: "view"}},
			KMSKeyARN: text("arn:aws-cn:kms:cn-north-1:123456789012:key/1"),
		},
		Addons: addons.Spec{
			"karpenter": catalog.On(),
			"velero": catalog.With(catalog.Options{
				"bucket": text("backups"), "kmsKeyArns": list("arn:aws-cn:kms:cn-north-1:123456789012:key/2"), "policyArns": []string{text(iamARN + "policy/more")},
			}),
			"external-dns": catalog.With(catalog.Options{"zones": []map[string]string{{"id": text("Z1"), "domain": text("example.com")}}}),
		},
		Roles: map[string]iam.Spec{"app": {
			Namespace: "shop", ServiceAccount: "app", PolicyARNs: []string{text(iamARN + "policy/app")},
			Policy: map[string]any{"Statement": []any{map[string]any{"Effect": "Allow", "Action": "s3:GetObject", "Resource": text("arn:aws-cn:s3:::data") + "/*"}}},
		}},
		GitOps: platform.GitOps{
			Repos:  map[string]bridge.Repo{"addons": {URL: text("git@example.com:platform.git"), Revision: text("v1")}},
			ArgoCD: argocd.Spec{Values: map[string]any{"global": map[string]any{"domain": text("argocd.example.com")}}},
		},
		Credentials:         platform.Credentials{Repos: map[string]argocd.Credential{"addons": {SSHPrivateKey: text(privateKey)}}},
		Contract:            environment.Spec{BaseDomain: text("example.com")},
		Labels:              map[string]string{"team": text("shop")},
		Annotations:         map[string]string{"database": text("db.example.com") + ":5432"},
		Tags:                map[string]string{"Owner": text("platform"), "Plain": "text"},
		PermissionsBoundary: text(iamARN + "policy/boundary"),
	}
}

func deploy(cloud bridgetest.Cloud, spec platform.Spec) (*bridgetest.Result, error) {
	return cloud.Run(func(ctx *pulumi.Context) error {
		_, err := platform.New(ctx, "platform", &platform.Args{Spec: spec})
		return err
	})
}

func plainly(t *testing.T) *bridgetest.Result {
	result, err := deploy(china(), everything(func(s string) string { return s }, func(s ...string) []string { return s }))
	require.NoError(t, err)
	return result
}

func TestKnownOutputsGiveWhatPlainValuesGive(t *testing.T) {
	spec := everything(func(s string) string { return late.String(pulumi.String(s)) },
		func(s ...string) []string { return late.Strings(pulumi.ToStringArray(s)) })
	before := spec.Tags["Owner"]
	result, err := deploy(china(), spec)
	require.NoError(t, err)
	assert.Equal(t, plainly(t).Resources, result.Resources)
	assert.Equal(t, before, spec.Tags["Owner"], "the caller's map is left alone")
}

// engine notes the Platform's transforms, which the real engine would apply to all its children.
type engine struct {
	mu         sync.Mutex
	transforms []pulumi.ResourceTransform
	lookups    []string
}

func (e *engine) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lookups = append(e.lookups, args.Token)
	return nil, nil
}

func (e *engine) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	if args.TypeToken == "gitops-bridge:index:Platform" {
		e.transforms = args.Transforms
	}
	return "", nil, nil
}

// shown returns a resource's inputs as a preview would show them, with ? for what is unknown.
func (e *engine) shown(t *testing.T, r bridgetest.Resource) string {
	props := pulumi.ToMap(r.Inputs)
	for _, transform := range e.transforms {
		if changed := transform(t.Context(), &pulumi.ResourceTransformArgs{Props: props}); changed != nil {
			props = changed.Props
		}
	}
	text, err := json.Marshal(show(t.Context(), props))
	require.NoError(t, err)
	return string(text)
}

func show(ctx context.Context, input pulumi.Input) any {
	switch input := input.(type) {
	case nil:
		return nil
	case pulumi.Map:
		entries := map[string]any{}
		for key, value := range input {
			entries[key] = show(ctx, value)
		}
		return entries
	case pulumi.Array:
		var items []any
		for _, item := range input {
			items = append(items, show(ctx, item))
		}
		return items
	}
	if resolved, _ := internals.UnsafeAwaitOutput(ctx, pulumi.ToOutput(input)); resolved.Known {
		return resolved.Value
	}
	return "?"
}

func TestAPreviewShowsEveryResourceAndNoStandIn(t *testing.T) {
	cloud, e := china(), &engine{}
	cloud.Mocks = e
	spec := everything(func(string) string { return late.String(unknown()) }, func(...string) []string { return late.Strings(unknownList()) })
	// The SDK's mocks cannot take a secret that is unknown.
	spec.GitOps.Repos["addons"] = bridge.Repo{URL: "git@example.com:platform.git", Revision: late.String(unknown())}
	spec.GitOps.Repos["workload"] = bridge.Repo{URL: late.String(unknown())}
	spec.Credentials.Repos["addons"] = argocd.Credential{SSHPrivateKey: privateKey}
	result, err := deploy(cloud, spec)
	require.NoError(t, err)

	types := func(r *bridgetest.Result) (all []string) {
		for _, res := range r.Resources {
			all = append(all, res.Type)
		}
		return all
	}
	assert.ElementsMatch(t, types(plainly(t)), types(result))
	assert.NotContains(t, e.lookups, "aws:ec2/getSubnet:getSubnet")
	for _, r := range result.Resources {
		assert.NotRegexp(t, `\d{24}|late-\d+-\d+-x`, e.shown(t, r), r.URN)
		switch {
		case r.Type == "aws:iam/role:Role":
			assert.Contains(t, e.shown(t, r), `"permissionsBoundary":"?"`)
			assert.Contains(t, e.shown(t, r), `"Owner":"?","Plain":"text"`)
		case r.Type == "pulumi:index:Stash" && strings.Contains(r.Name, "network"):
			assert.Empty(t, r.Inputs, "%s remembers a stand-in", r.Name)
		}
	}
}

func TestTheComponentDependsOnTheOutputsResource(t *testing.T) {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		key, err := kms.NewKey(ctx, "mine", nil)
		if err != nil {
			return err
		}
		_, err = platform.New(ctx, "platform", &platform.Args{Spec: platform.Spec{Cluster: cluster.Spec{Version: "1.35", KMSKeyARN: late.String(key.Arn)}}})
		return err
	})
	require.NoError(t, err)
	keys := result.OfType("aws:kms/key:Key")
	require.Len(t, keys, 1)
	assert.Contains(t, result.OfType("gitops-bridge:index:Platform")[0].DependsOn, keys[0].URN)
}

func TestAnAnnotationMayComeFromThePlatformsOwnVPC(t *testing.T) {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		vpc, resolve := pulumi.DeferredOutput[string](ctx.Context())
		p, err := platform.New(ctx, "platform", &platform.Args{Spec: platform.Spec{
			Cluster:     cluster.Spec{Version: "1.35"},
			Annotations: map[string]string{"where": "in " + late.String(vpc.Untyped().(pulumi.StringOutput))},
		}})
		if err == nil {
			resolve(p.Network.VPCID)
			ctx.Export("annotations", p.Annotations)
		}
		return err
	})
	require.NoError(t, err)
	annotations := result.Outputs["annotations"].(map[string]string)
	assert.Equal(t, "in "+annotations["aws_vpc_id"], annotations["where"])
}

func TestRefusals(t *testing.T) {
	const structural = ": is not known until another resource exists"
	secret := late.String(pulumi.ToSecret(pulumi.String("hunter2")).(pulumi.StringOutput))
	velero := func(key string, value any) addons.Spec {
		return addons.Spec{"velero": catalog.With(catalog.Options{"bucket": "backups", key: value})}
	}
	for want, edit := range map[string]func(*platform.Spec){
		"cluster.name" + structural:             func(s *platform.Spec) { s.Cluster.Name = late.String(unknown()) },
		"cluster.admins" + structural:           func(s *platform.Spec) { s.Cluster.Admins = late.Strings(unknownList()) },
		"network.zones[0]" + structural:         func(s *platform.Spec) { s.Network.Zones.Names = []string{late.String(unknown()), "us-west-2b"} },
		"roles" + structural:                    func(s *platform.Spec) { s.Roles = map[string]iam.Spec{late.String(unknown()): {}} },
		"addons.velero.namespace" + structural:  func(s *platform.Spec) { s.Addons = velero("namespace", late.String(unknown())) },
		"addons.velero.policyArns" + structural: func(s *platform.Spec) { s.Addons = velero("policyArns", late.Strings(unknownList())) },
		"cluster.name: is given a secret":       func(s *platform.Spec) { s.Cluster.Name = secret },
		"tags.Owner: is given a secret":         func(s *platform.Spec) { s.Tags = map[string]string{"Owner": secret} },
		"annotations: a value is a secret":      func(s *platform.Spec) { s.Annotations = map[string]string{"password": secret} },
		"labels: a value is a secret":           func(s *platform.Spec) { s.Labels = map[string]string{"password": secret} },
		"permissionsBoundary: is given an Output that turned out empty": func(s *platform.Spec) {
			s.PermissionsBoundary = late.String(pulumi.String(""))
		},
		"cluster.kmsKeyArn: is given a list": func(s *platform.Spec) { s.Cluster.KMSKeyARN = late.Strings(pulumi.StringArray{})[0] },
		`cluster.kmsKeyArn: "alias/mine" is not the ARN`: func(s *platform.Spec) {
			s.Cluster.KMSKeyARN = late.String(pulumi.String("alias/mine"))
		},
	} {
		t.Run(want, func(t *testing.T) {
			spec := platform.Spec{Cluster: cluster.Spec{Version: "1.35"}}
			edit(&spec)
			result, err := deploy(bridgetest.Cloud{}, spec)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "hunter2")
			assert.Empty(t, result.OfType("kubernetes:core/v1:Secret"))
		})
	}
}

func TestACredentialMayBeSecret(t *testing.T) {
	result, err := deploy(bridgetest.Cloud{}, platform.Spec{
		Cluster: cluster.Spec{Version: "1.35"},
		GitOps:  platform.GitOps{Repos: map[string]bridge.Repo{"addons": {URL: "https://example.com/platform.git"}}},
		Credentials: platform.Credentials{Repos: map[string]argocd.Credential{
			"addons": {Token: late.String(pulumi.ToSecret(pulumi.String("hunter2")).(pulumi.StringOutput))},
		}},
	})
	require.NoError(t, err)
	secret := result.OfType("kubernetes:core/v1:Secret")[0]
	assert.Equal(t, "aHVudGVyMg==", secret.Inputs["data"].(map[string]any)["password"])
	assert.Contains(t, secret.SecretInputs, "data")
}
