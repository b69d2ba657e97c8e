package stackconfig_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

type raw struct{ json.RawMessage }

type spec struct {
	Text    string            `json:"text,omitempty"`
	On      *bool             `json:"on,omitempty" default:"true"`
	Size    *int              `json:"size,omitempty" default:"2"`
	Days    int               `json:"days,omitempty" default:"30"`
	Mode    string            `json:"mode,omitempty" enum:"per-zone,single"`
	List    []string          `json:"list,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Toggles map[string]raw    `json:"toggles,omitempty"`
	Items   []struct {
		Name string `json:"name"`
	} `json:"items,omitempty"`
	Net struct {
		CIDR     string `json:"cidr,omitempty" default:"10.0.0.0/16" only:"built"`
		Existing string `json:"existing,omitempty"`
	} `json:"net"`
	Edge struct {
		Ports int `json:"ports,omitempty" default:"1"`
	} `json:"edge" only:"built:net"`
	Credentials struct {
		PIN int `json:"pin,omitempty"`
	} `json:"credentials" secret:"true"`
}

type values = map[string]string

func decode(v values, secret ...string) (spec, stackconfig.Result) {
	c := stackconfig.Config{Project: "project", Stack: "prod", Values: values{}, Secret: secret}
	for key, value := range v {
		c.Values["project:"+key] = value
	}
	var s spec
	result := stackconfig.Decode(c, &s)
	return s, result
}

// layered puts three layers' JSON where Pulumi would.
func layered(t *testing.T, defaults, environment, stack string) values {
	v := values{"defaults": defaults, "environments": `{"prod":` + environment + `}`}
	var own map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(stack), &own))
	for key, value := range own {
		var text string
		if json.Unmarshal(value, &text) != nil || text == "" {
			text = string(value)
		}
		v[key] = text
	}
	return v
}

func field(t *testing.T, s spec, key string) string {
	encoded, err := json.Marshal(s)
	require.NoError(t, err)
	var all map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(encoded, &all))
	return string(all[key])
}

func TestLayering(t *testing.T) {
	for name, tc := range map[string]struct{ defaults, environment, stack, key, want, layer string }{
		"built-in":                  {`{}`, `{}`, `{}`, "size", `2`, "built-in"},
		"defaults":                  {`{"size":3}`, `null`, `{}`, "size", `3`, "defaults"},
		"environment":               {`{"size":3}`, `{"size":4}`, `{}`, "size", `4`, "environments.prod"},
		"zero overrides":            {`{"size":3}`, `{"size":4}`, `{"size":0}`, "size", `0`, "Pulumi.prod.yaml"},
		"false overrides":           {`{"on":true}`, `{"on":false}`, `{}`, "on", `false`, "environments.prod"},
		"null restores the default": {`{"size":3}`, `{"size":4}`, `{"size":null}`, "size", `2`, "built-in"},
		"lists replace":             {`{"list":["a","b"]}`, `{"list":["c"]}`, `{}`, "list", `["c"]`, "environments.prod"},
		"maps merge, null removes": {
			`{"labels":{"a":"1","b":"1","c":null}}`, `{"labels":{"b":null,"d":"2"}}`, `{"labels":{"a":"3"}}`,
			"labels", `{"a":"3","d":"2"}`, "Pulumi.prod.yaml",
		},
		"true keeps options":       {`{"toggles":{"x":{"a":1}}}`, `{}`, `{"toggles":{"x":"True"}}`, "toggles", `{"x":{"a":1}}`, "Pulumi.prod.yaml"},
		"false turns off":          {`{"toggles":{"x":{"a":1}}}`, `{"toggles":{"x":false}}`, `{}`, "toggles", `{"x":false}`, "environments.prod"},
		"off, then on again":       {`{"toggles":{"x":{"a":1}}}`, `{"toggles":{"x":false}}`, `{"toggles":{"x":true}}`, "toggles", `{"x":{"a":1}}`, "Pulumi.prod.yaml"},
		"options merge":            {`{"toggles":{"x":{"a":1}}}`, `{"toggles":{"x":"{\"b\":2}"}}`, `{}`, "toggles", `{"x":{"a":1,"b":2}}`, "environments.prod"},
		"existing drops cidr":      {`{"net":{"cidr":"10.9.0.0/16"}}`, `{"net":{"existing":"vpc"}}`, `{}`, "net", `{"existing":"vpc"}`, "environments.prod"},
		"existing drops a sibling": {`{"edge":{"ports":3}}`, `{}`, `{"net":{"existing":"vpc"}}`, "edge", `{}`, "built-in"},
		"existing, undone":         {`{"net":{"cidr":"10.9.0.0/16"}}`, `{"net":{"existing":"vpc"}}`, `{"net":{"existing":null}}`, "net", `{"cidr":"10.9.0.0/16"}`, "Pulumi.prod.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			s, result := decode(layered(t, tc.defaults, tc.environment, tc.stack))
			require.Empty(t, result.Problems(nil))
			assert.JSONEq(t, tc.want, field(t, s, tc.key))
			assert.Equal(t, tc.layer, result.Layer(tc.key))
		})
	}
}

func TestOrdinarySpellings(t *testing.T) {
	for _, tc := range [][3]string{
		{"on", `"False"`, `false`}, {"on", `"no"`, `false`}, {"size", `" 3 "`, `3`}, {"text", `1.35`, `"1.35"`}, {"text", `" a "`, `"a"`},
		{"mode", `"Per_Zone"`, `"per-zone"`}, {"list", `"a"`, `["a"]`}, {"list", `"[\"a\",1]"`, `["a","1"]`},
		{"labels", `{"n":123456789012,"b":true,"j":"{\"a\": 1}"}`, `{"n":"123456789012","b":"true","j":"{\"a\": 1}"}`},
		{"labels", `"{\"a\":\"b\"}"`, `{"a":"b"}`}, {"items", `{"name":"a"}`, `[{"name":"a"}]`},
	} {
		s, result := decode(values{"defaults": fmt.Sprintf(`{%q:%s}`, tc[0], tc[1])})
		require.Empty(t, result.Problems(nil), tc[1])
		assert.JSONEq(t, tc[2], field(t, s, tc[0]), tc[1])
	}
}

func TestProblemsNamePathLayerAndRemedy(t *testing.T) {
	for want, v := range map[string]values{
		"lables (Pulumi.prod.yaml): no such setting; did you mean labels?":            {"lables": "{}"},
		"default (Pulumi.prod.yaml): no such setting; did you mean defaults?":         {"default": "{}"},
		"net.cdir (defaults): no such setting; did you mean cidr?":                    {"defaults": `{"net":{"cdir":"x"}}`},
		"sise (environments.dev): no such setting":                                    {"environments": `{"dev":{"sise":1},"prod":{}}`},
		"net.cidr (Pulumi.prod.yaml): is one key with a dot in it":                    {"net.cidr": "x"},
		`size (Pulumi.prod.yaml): is "2.5"; write a whole number`:                     {"size": "2.5"},
		`on (Pulumi.prod.yaml): is "maybe"; write true or false`:                      {"on": "maybe"},
		`days (Pulumi.prod.yaml): cannot be "0"`:                                      {"days": "0"},
		`net (Pulumi.prod.yaml): is "true"; write it as a map`:                        {"net": "true"},
		"it starts like JSON, but is not valid JSON":                                  {"net": "{cidr: x}"},
		`labels.v (Pulumi.prod.yaml): was read as the number 1.3, so it may have`:     {"labels": `{"v":1.3}`},
		`labels.d (Pulumi.prod.yaml): was read as a time`:                             {"labels": `{"d":"2026-01-02 00:00:00 +0000 UTC"}`},
		"labels.m (Pulumi.prod.yaml): is a map; write it as text":                     {"labels": `{"m":{}}`},
		"items[1].nome (Pulumi.prod.yaml): no such setting":                           {"items": `[{},{"nome":"a"}]`},
		"list[0] (Pulumi.prod.yaml): is empty":                                        {"list": `[null]`},
		`environment (Pulumi.prod.yaml): "prod" is not among environments (dev)`:      {"environments": `{"dev":{}}`},
		`environment (defaults): "prod-eu" is not among environments (prod)`:          {"environments": `{"prod":{}}`, "defaults": `{"environment":"prod-eu"}`},
		"environment (environments.prod): chooses the environment":                    {"environments": `{"prod":{"environment":"x"}}`},
		"environments (Pulumi.prod.yaml): must be a map":                              {"environments": `["prod"]`},
		"text (Pulumi.prod.yaml): has 1048577 bytes, and the limit is 1 MiB":          {"text": strings.Repeat("a", 1<<20+1)},
		"toggles.x (Pulumi.prod.yaml): is nested more than 64 deep":                   {"toggles": `{"x":` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + `}`},
		"credentials (defaults): is not layered":                                      {"defaults": `{"credentials":{"pin":1}}`},
		"credentials.pin (Pulumi.prod.yaml): is a single value; write a whole number": {"credentials": `{"pin":"hunter2"}`},
	} {
		_, result := decode(v)
		problems := result.Problems(nil)
		if assert.Len(t, problems, 1, want) {
			assert.Contains(t, problems.Error(), want)
		}
	}
}

func TestOnlyCredentialsMayBeSecret(t *testing.T) {
	s, result := decode(values{"labels": `{"a":"hunter2"}`, "credentials": `{"pin":7}`}, "project:labels", "project:credentials")
	assert.Equal(t, 7, s.Credentials.PIN)
	assert.Empty(t, s.Labels)
	problems := result.Problems(nil)
	require.Len(t, problems, 1)
	assert.Contains(t, problems.Error(), "labels (Pulumi.prod.yaml): holds a secret")
	assert.NotContains(t, problems.Error(), "hunter2")
}

func TestAKeyInAMisspeltNamespaceIsReported(t *testing.T) {
	c := stackconfig.Config{Project: "project", Stack: "dev", Values: values{"porject:size": "3", "aws:labels": "{}", "other:size": "1"}}
	problems := stackconfig.Decode(c, &spec{}).Problems(nil)
	require.Len(t, problems, 1)
	assert.Contains(t, problems.Error(), "did you mean project:size?")
}

func TestEachMapEntryComesFromTheHighestLayerThatMentionsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		want, layers := values{}, make([]string, 3)
		for i := range layers {
			labels := map[string]*string{}
			for range random.IntN(4) {
				key, value := fmt.Sprint("k", random.IntN(4)), fmt.Sprint("layer", i)
				labels[key], want[key] = &value, value
				if random.IntN(3) == 0 {
					labels[key] = nil
					delete(want, key)
				}
			}
			encoded, err := json.Marshal(map[string]any{"labels": labels})
			require.NoError(t, err)
			layers[i] = string(encoded)
		}
		s, result := decode(layered(t, layers[0], layers[1], layers[2]))
		require.Empty(t, result.Problems(nil))
		require.True(t, maps.Equal(want, s.Labels), "%v gave %v", layers, s.Labels)
	}
}
