package platform_test

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

type object = map[string]any

// cloud returns a stand-in cloud for a stack whose own keys are settings, in YAML.
func cloud(t testing.TB, settings string) bridgetest.Cloud {
	t.Helper()
	var own map[string]json.RawMessage
	require.NoError(t, yaml.Unmarshal([]byte(settings), &own))
	values := map[string]string{"gitops-bridge:defaults": `{"cluster":{"version":"1.35"}}`}
	for key, value := range own {
		text := string(value)
		_ = json.Unmarshal(value, &text) // Pulumi passes text without its quotes.
		if !strings.Contains(key, ":") {
			key = "gitops-bridge:" + key
		}
		values[key] = text
	}
	return bridgetest.Cloud{Config: stackconfig.Config{Values: values}}
}

func run(t testing.TB, settings string) *bridgetest.Result {
	t.Helper()
	result, err := cloud(t, settings).Run(platform.Program)
	require.NoError(t, err)
	return result
}

// find returns the one resource whose type ends in kind and whose name ends in name.
func find(t *testing.T, result *bridgetest.Result, kind, name string) bridgetest.Resource {
	t.Helper()
	var found []bridgetest.Resource
	for _, r := range result.Resources {
		if r.Custom && strings.HasSuffix(r.Type, ":"+kind) && strings.HasSuffix(r.Name, name) {
			found = append(found, r)
		}
	}
	require.Len(t, found, 1, "%s %s", kind, name)
	return found[0]
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// account is an AWS account in which a stack has been deployed before.
type account struct {
	// earlier is that deployment; its stashes are what the state remembers.
	earlier *bridgetest.Result
	answers map[string]object
}

func (a account) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	if answer, ok := a.answers[args.Token[strings.LastIndex(args.Token, ":")+1:]]; ok {
		return resource.NewPropertyMapFromMap(answer), nil
	}
	return nil, nil
}

func (a account) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	if a.earlier == nil || args.TypeToken != "pulumi:index:Stash" {
		return "", nil, nil
	}
	for _, stash := range a.earlier.OfType(args.TypeToken) {
		if stash.Name == args.Name {
			return "kept", resource.NewPropertyMapFromMap(object{"output": stash.Inputs["input"]}), nil
		}
	}
	return "", nil, nil
}

// firstDeployments are shared by the tests that start from the same settings, and must not be changed.
var firstDeployments sync.Map

// deployed returns the account after a first deployment of settings, with further answers to lookups.
func deployed(t *testing.T, settings string, answers map[string]object) account {
	t.Helper()
	first, done := firstDeployments.Load(settings)
	if !done {
		first = run(t, settings)
		firstDeployments.Store(settings, first)
	}
	earlier := first.(*bridgetest.Result)
	inputs := find(t, earlier, "Cluster", "eksCluster").Inputs
	a := account{earlier, map[string]object{
		"getClusters":   {"names": []any{inputs["name"]}},
		"getNodeGroups": {},
		"getCluster": {
			"version": inputs["version"], "tags": inputs["tags"], "vpcConfig": inputs["vpcConfig"],
			"kubernetesNetworkConfigs": []any{object{"serviceIpv4Cidr": "172.20.0.0/16"}},
		},
	}}
	maps.Copy(a.answers, answers)
	return a
}

func (a account) run(t *testing.T, settings string) (*bridgetest.Result, error) {
	t.Helper()
	c := cloud(t, settings)
	c.Mocks = a
	return c.Run(platform.Program)
}

func awsResources(result *bridgetest.Result) []bridgetest.Resource {
	var found []bridgetest.Resource
	for _, r := range result.Resources {
		if strings.HasPrefix(r.Type, "aws:") {
			found = append(found, r)
		}
	}
	return found
}

// failing is an account in which one lookup fails.
type failing struct {
	account
	token string
}

func (f failing) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	if args.Token == f.token {
		return nil, errors.New("no results")
	}
	return nil, nil
}
