package catalog_test

import (
	"encoding/json"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func settingsOf(t *testing.T, text string) catalog.Settings {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	var settings catalog.Settings
	require.NoError(t, json.Unmarshal(data, &settings))
	return settings
}

func mustSelect(t *testing.T, settings catalog.Settings) catalog.Selection {
	t.Helper()
	selection, problems := catalog.Builtin().Select(settings, catalog.Scope{Partition: "aws"})
	require.NoError(t, problems.Err())
	return selection
}

func factsFor(selection catalog.Selection) catalog.Facts {
	facts := catalog.Facts{
		Partition: "aws", Region: "us-west-2", AccountID: "012345678912", ClusterName: "prod",
		Created: map[string]catalog.Created{},
	}
	for _, enabled := range selection.Enabled {
		name := enabled.Addon.Name
		facts.Created[name] = catalog.Created{
			RoleARN: "role-" + name, QueueName: "queue-" + name, QueueURL: "url-" + name, LogGroupName: "/logs/" + name,
			NodeRoleName: "node-" + name, InstanceProfile: "profile-" + name, PolicyARN: "policy-" + name,
		}
	}
	return facts
}

func annotationsOf(t *testing.T, selection catalog.Selection) map[string]string {
	t.Helper()
	annotations, err := selection.Annotations(factsFor(selection))
	require.NoError(t, err)
	return annotations
}

// everyOption turns on addon, with the example of each of its options, and what it requires.
func everyOption(addon catalog.Addon) catalog.Settings {
	options := catalog.Options{}
	for _, option := range addon.Options {
		options[option.Name] = option.Example
	}
	settings := catalog.Settings{addon.Name: catalog.With(options)}
	for _, name := range addon.Requires {
		settings[name] = catalog.On()
	}
	return settings
}

func folders(files map[string]string) fstest.MapFS {
	all := fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

func TestExamplesTurnOnAllButTheVariants(t *testing.T) {
	for _, partition := range []string{"aws", "aws-cn", "aws-us-gov"} {
		settings := catalog.Builtin().Examples(partition)
		_, problems := catalog.Builtin().Select(settings, catalog.Scope{Partition: partition})
		assert.Empty(t, problems)
		var left []string
		for _, addon := range catalog.Builtin().Addons() {
			if !settings[addon.Name].Enabled() {
				left = append(left, addon.Name)
			}
		}
		assert.Equal(t, []string{"argocd", "aws-argo-workflows-ingress", "aws-argocd-ingress"}, left)
	}
}

func TestOwnEntriesLeaveTheBuiltinCatalogAlone(t *testing.T) {
	own, err := catalog.Builtin().With(folders(map[string]string{
		"README.md":       "not an add-on",
		"mine/addon.yaml": "{summary: Mine, namespace: mine, requires: [keda]}",
		"keda/addon.yaml": "{summary: Another KEDA, namespace: scaling}",
	}))
	require.NoError(t, err)

	selection, problems := own.Select(catalog.Settings{"mine": catalog.On(), "keda": catalog.On()}, catalog.Scope{})
	require.Empty(t, problems)
	assert.Equal(t, map[string]string{"mine_namespace": "mine", "keda_namespace": "scaling"}, annotationsOf(t, selection))

	_, found := catalog.Builtin().Lookup("mine")
	assert.False(t, found)
	keda, _ := catalog.Builtin().Lookup("keda")
	assert.Equal(t, "keda", keda.Namespace)
}

func TestMistakesInAnEntryAreRefused(t *testing.T) {
	const (
		base     = "summary: Mine\nnamespace: mine\n"
		withRole = base + "serviceAccounts: [{name: mine}]\n"
	)
	option := func(fields string) string { return base + "options: [{name: size, summary: Size, " + fields + "}]" }
	for name, test := range map[string]struct{ addon, policy, want string }{
		"an unknown key":             {addon: base + "serviceAcounts: []", want: `unknown field "serviceAcounts"`},
		"no namespace":               {addon: "summary: Mine", want: "give either namespace or namespaceOf"},
		"an unknown requirement":     {addon: base + "requires: [kedaa]", want: "it names kedaa"},
		"a host that may be off":     {addon: "summary: Mine\nnamespaceOf: keda", want: "namespaceOf must be"},
		"an unknown type":            {addon: option("type: int, example: 1"), want: `no such type as "int"`},
		"no example":                 {addon: option("type: integer"), want: "needs a summary and an example"},
		"an invalid example":         {addon: option("type: integer, example: big"), want: `size.example: "big" is not a whole number`},
		"an invalid default":         {addon: option("type: integer, example: 1, default: big"), want: `size.default: "big" is not`},
		"an invalid pattern":         {addon: option("type: text, example: a, pattern: '('"), want: "pattern: error parsing"},
		"a key that Flux refuses":    {addon: option("type: text, example: a, annotation: my-size"), want: `annotation "my-size" must be`},
		"a key published twice":      {addon: option("type: text, example: a, annotation: mine_namespace"), want: "published twice"},
		"a log group for all":        {addon: base + "aws: {logGroup: {name: /logs}}", want: "must hold ${cluster}"},
		"a queue that nothing fills": {addon: base + "aws: {queue: {}}", want: "needs at least one"},
		"a policy with no holder":    {addon: base, policy: "statements: [{actions: [s3:GetObject], resources: ['*']}]", want: "nothing would hold"},
		"every action":               {addon: withRole, policy: "statements: [{actions: ['*'], resources: ['*']}]", want: `"*" is not an action`},
		"an unknown variable":        {addon: withRole, policy: "statements: [{actions: [s3:GetObject], resources: ['${bucket}']}]", want: "no such variable as ${bucket}"},
		"a misspelt variable":        {addon: withRole, policy: "statements: [{actions: [s3:GetObject], resources: ['${my_bucket}']}]", want: "no such variable as ${my_bucket}"},
		"a queue that it lacks":      {addon: withRole, policy: "statements: [{actions: [sqs:SendMessage], resources: ['${queueName}']}]", want: "no such variable"},
		"an unknown when":            {addon: withRole, policy: "statements: [{when: big, actions: [s3:GetObject], resources: ['*']}]", want: "no such option as big"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := catalog.Builtin().With(folders(map[string]string{"mine/addon.yaml": test.addon, "mine/policy.yaml": test.policy}))
			require.ErrorContains(t, err, "add-on mine: ")
			assert.ErrorContains(t, err, test.want)
		})
	}
}

func TestAnAddonsOwnFolderIsNotTakenForACatalog(t *testing.T) {
	_, err := catalog.Builtin().With(folders(map[string]string{"addon.yaml": "{summary: Mine, namespace: mine}"}))
	assert.ErrorContains(t, err, "give the folder that holds <name>/addon.yaml")
}
