package provider

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	sdk "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// properties reads YAML in which the text UNKNOWN is unknown, and text that starts with SECRET is secret.
func properties(t *testing.T, text string) resource.PropertyMap {
	var plain map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &plain))
	return resource.NewPropertyMapFromMapRepl(plain, nil, func(value any) (resource.PropertyValue, bool) {
		text, _ := value.(string)
		if text == "UNKNOWN" {
			return resource.NewProperty(resource.Output{}), true
		}
		return resource.MakeSecret(resource.NewProperty(text)), strings.HasPrefix(text, "SECRET")
	})
}

// construct runs one component with config, and exports its outputs.
func construct(t *testing.T, name, inputs string, config map[string]string) (*bridgetest.Result, error) {
	values := map[string]string{regionKey: "us-west-2"}
	maps.Copy(values, config)
	return bridgetest.Cloud{Config: stackconfig.Config{Values: values}}.Run(func(ctx *pulumi.Context) error {
		c := &call{ctx: stackconfig.WithDir(ctx, projectDir()), name: "platform", opts: pulumi.Composite(), config: values, built: &sync.Map{}}
		component, err := c.construct(Token(name), properties(t, inputs))
		if err != nil {
			return err
		}
		result, err := sdk.NewConstructResult(component)
		require.NoError(t, err)
		for key, output := range result.State.(pulumi.Map) {
			ctx.Export(key, output)
		}
		return nil
	})
}

func TestPlatformReadsCatalogsFromTheProjectsFolder(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"Pulumi.yaml":            {Data: []byte("{name: clusters, runtime: yaml, main: program}")},
		"program/Main.yaml":      {},
		"addons/mine/addon.yaml": {Data: []byte("{summary: Mine, namespace: mine, serviceAccounts: [{name: mine}]}")},
	}))
	t.Chdir(filepath.Join(dir, "program"))
	const inputs = "cluster: {version: '1.36'}\ncatalogs: [./addons]\n"
	for more, config := range map[string]map[string]string{
		"stackConfig: true":                      {"gitops-bridge:addons": `{"mine": true}`},
		`defaults: '{"addons": {"mine": true}}'`: nil,
	} {
		result, err := construct(t, "Platform", inputs+more, config)
		require.NoError(t, err)
		assert.Contains(t, result.Outputs["annotations"], "mine_iam_role_arn")
	}
}

func TestPlatformIsTheGoProgram(t *testing.T) {
	const (
		defaults     = `{"cluster": {"version": "1.35"}, "addons": {"karpenter": true, "velero": {"bucket": "backups"}}}`
		environments = `{"dev": {}, "prod": {"protect": true, "network": {"zones": 3}}}`
		layers       = "defaults: " + defaults + "\nenvironments: " + environments + "\n"
	)
	own := map[string]string{"gitops-bridge:environment": "prod", "gitops-bridge:accountId": "123456789012", "gitops-bridge:addons": `{"karpenter": false}`}
	all := map[string]string{"gitops-bridge:defaults": defaults, "gitops-bridge:environments": environments}
	maps.Copy(all, own)
	want, err := bridgetest.Cloud{Config: stackconfig.Config{Values: all}}.Run(platform.Program)
	require.NoError(t, err)

	for inputs, config := range map[string]map[string]string{
		layers + "environment: prod\naccountId: 123456789012\naddons: {karpenter: false}": {"gitops-bridge:ofTheProgram": "not read"},
		layers + "stackConfig: true": own,
		"stackConfig: true":          all,
	} {
		got, err := construct(t, "Platform", inputs, config)
		require.NoError(t, err, inputs)
		assert.Equal(t, want, got, inputs)
	}
}

func TestProblemsComeAllAtOnce(t *testing.T) {
	result, err := construct(t, "Platform", `
stackConfig: true
defaults: {addons: {karpentr: true}}
cluster: {version: 1.30, name: UNKNOWN, nodeGroups: {system: {min: UNKNOWN}}, admins: UNKNOWN}
addons: {metrics-server: UNKNOWN}
roles: UNKNOWN
identity: irsa
annotations: {password: SECRET-hunter2}
providerRole: {arn: x}
`, map[string]string{"gitops-bridge:identity": "irsa", "gitops-bridge:network": `{"zones": 1}`, "gitops-bridge:clustr": "{}"})
	require.Error(t, err)
	const structural = " (properties): is not known until another resource exists"
	want := []string{
		"addons.karpentr (defaults): no such add-on",
		"cluster.version (properties): was read as the number 1.3",
		"cluster.name" + structural,
		"cluster.nodeGroups.system.min" + structural,
		"cluster.admins" + structural,
		"addons.metrics-server" + structural,
		"roles" + structural,
		"annotations.password (properties): is a secret",
		"providerRole.arn (properties): no such setting",
		"gitops-bridge:identity: is set both",
		"network.zones (config): asks for 1",
		"clustr (config): no such setting",
	}
	for _, problem := range want {
		assert.ErrorContains(t, err, problem)
	}
	assert.Len(t, strings.Split(err.Error(), "\n"), 1+len(want), "%v", err)
	assert.NotContains(t, err.Error(), "hunter2")
	assert.Empty(t, result.Resources)
}

func TestWholeListsAndMapsMayBeUnknown(t *testing.T) {
	result, err := construct(t, "Platform", `
cluster: {version: "1.35", admins: [UNKNOWN, UNKNOWN]}
network: {existing: {vpcId: UNKNOWN, privateSubnetIds: UNKNOWN}}
addons: {velero: {bucket: UNKNOWN, kmsKeyArns: UNKNOWN}}
roles:
  whole: {namespace: shop, serviceAccount: a, policy: UNKNOWN}
  statements: {namespace: shop, serviceAccount: b, policy: {Statement: UNKNOWN}}
gitops: {repos: {addons: {url: UNKNOWN}, workload: {url: "https://example.com/shop.git"}}}
credentials: {repos: {workload: {token: SECRET-hunter2}}}
labels: {team: shop}
annotations: UNKNOWN
tags: UNKNOWN
`, nil)
	require.NoError(t, err)
	assert.Len(t, result.OfType("aws:eks/accessEntry:AccessEntry"), 3)
	assert.Equal(t, "shop", result.Outputs["labels"].(map[string]string)["team"])
	assert.Empty(t, result.Outputs["annotations"])
	assert.Empty(t, result.Warnings)
}

func TestSmallerComponentsRefuseBadInputs(t *testing.T) {
	for _, c := range []struct{ name, inputs, want string }{
		{"Network", "natGateway: single", "natGateway (properties): no such setting; did you mean natGateways?"},
		{"Role", "{clusterName: UNKNOWN, namespace: a, serviceAccount: b, oidcProviderArn: UNKNOWN}", "clusterName (properties): is not known"},
		{"Metadata", "annotations: {a: SECRET}", "annotations.a (properties): is a secret"},
		{"Metadata", "target: urn:pulumi:dev::a::b::c", "target: urn:pulumi:dev::a::b::c is not of the right type"},
		{"ClusterSecret", "{labels: {a: b}, moreLabels: {a: c}}", "labels.a: would overwrite"},
		{"Fleet", "{}", "has no gitops-bridge:index:Fleet"},
	} {
		t.Run(fmt.Sprint(c.name, " ", c.inputs), func(t *testing.T) {
			result, err := construct(t, c.name, c.inputs, nil)
			assert.ErrorContains(t, err, c.want)
			assert.Empty(t, result.Resources)
		})
	}
}
