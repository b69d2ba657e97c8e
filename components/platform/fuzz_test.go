package platform_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// settingPaths lists every setting under t. A map's entry is called addons, and a list's is 0.
func settingPaths(path string, t reflect.Type) []string {
	paths := []string{path}
	switch kind := t.Kind(); {
	case fields.Opaque(t):
	case kind == reflect.Pointer:
		return settingPaths(path, t.Elem())
	case kind == reflect.Map:
		paths = append(paths, settingPaths(path+".addons", t.Elem())...)
	case kind == reflect.Slice:
		paths = append(paths, settingPaths(path+".0", t.Elem())...)
	case kind == reflect.Struct:
		for _, f := range fields.Of(t) {
			paths = append(paths, settingPaths(fields.Join(path, f.Key), f.Type)...)
		}
	}
	return paths
}

var everySetting = append(settingPaths("", reflect.TypeFor[platform.Spec]())[1:],
	"addons.karpenter", "addons.karpenter.queueName", "addons.external-dns.zones", "roles.addons.policy.Statement")

var oddValues = []string{
	`null`, `true`, `0`, `-1`, `1.30`, `9223372036854775807`, `1e400`, `""`, `" "`, `"a"`, `"é\u0000\n{{.x}}%s"`, `"arn:"`, `"{"`,
	`"::/0"`, `[]`, `[null]`, `[""]`, `[[1]]`, `[{}]`, `{}`, `{"":null}`, `{"a.b":{"":1}}`, `"{\"a\":null}"`,
}

func load(settings object) (platform.Spec, error) {
	values := map[string]string{"aws:region": "us-west-2"}
	for key, value := range settings {
		text, isText := value.(string)
		if !isText {
			encoded, _ := json.Marshal(value) // It came from JSON.
			text = string(encoded)
		}
		values["p:"+key] = text
	}
	spec, _, err := platform.Load(stackconfig.Config{Project: "p", Stack: "dev", Values: values}, nil)
	return spec, err
}

// checkSetting gives one setting any value. That is either refused with a place and a reason, or accepted; and
// what `config` then shows, written out as settings, means the same.
func checkSetting(t *testing.T, path, text string) {
	var value any = text
	if json.Valid([]byte(text)) {
		value = json.RawMessage(text)
	}
	for _, key := range slices.Backward(strings.Split(path, ".")) {
		if key == "0" {
			value = []any{value}
		} else {
			value = object{key: value}
		}
	}
	settings := value.(object)
	settings["defaults"] = `{"cluster":{"version":"1.35"}}`
	spec, err := load(settings)
	if err != nil {
		var problems bridge.Problems
		require.ErrorAs(t, err, &problems, "%s: %s", path, text)
		for _, p := range problems {
			require.True(t, p.Path != "" && p.Layer != "" && p.Message != "", "%s: %s gave %#v", path, text, p)
			require.True(t, strings.Contains(text, "%") || !strings.Contains(p.Message, "%!"), "%s: %s gave %s", path, text, p)
		}
		return
	}
	spec.Credentials = platform.Credentials{} // They are never shown.
	var shown object
	decoder := json.NewDecoder(strings.NewReader(asJSON(t, spec)))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&shown))
	again, err := load(shown)
	require.NoError(t, err, "%s: %s", path, text)
	require.Equal(t, asJSON(t, spec), asJSON(t, again), "%s: %s", path, text)
}

func TestEverySettingWithOddValues(t *testing.T) {
	for i, path := range everySetting {
		t.Run(path, func(t *testing.T) {
			values := oddValues
			if testing.Short() { // One for each setting, in turn.
				values = oddValues[i%len(oddValues):][:1]
			}
			for _, value := range values {
				checkSetting(t, path, value)
			}
		})
	}
}

func FuzzSettings(f *testing.F) {
	for path, value := range map[string]string{
		"network":        `{"cidr":"10.1.0.0/16","zones":["us-west-2a","us-west-2b"],"natGateways":"per-zone"}`,
		"cluster":        `{"version":"v1.35","admins":["` + role + `a"],"nodeGroups":{"g":{"min":2,"taints":[{"key":"CriticalAddonsOnly"}]}}}`,
		"cluster.access": `{"principal":"` + role + `a","policy":"edit","namespaces":["a-*"]}`,
		"addons":         `{"velero":{"bucket":"s3://abc/"},"external-dns":{"zones":[{"id":"Z1","domain":"a.b"}]},"keda":"True"}`,
		"roles.addons":   `{"namespace":"a","serviceAccount":"b","policy":{"Statement":{"Effect":"Allow","Action":"s3:*","Resource":"*"}}}`,
		"gitops":         `{"mode":"hub","repos":{"addons":{"url":"git@example.com:a","basepath":"/a"}},"argocd":{"values":{"a":[1]}}}`,
		"annotations":    `{"a.b/c":"d","e":42}`,
	} {
		f.Add(uint16(slices.Index(everySetting, path)), value)
	}
	f.Fuzz(func(t *testing.T, setting uint16, value string) {
		checkSetting(t, everySetting[int(setting)%len(everySetting)], value)
	})
}
