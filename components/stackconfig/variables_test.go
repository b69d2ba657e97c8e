package stackconfig_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

type fleetSpec struct {
	AccountID string `json:"accountId"`
	Cluster   struct {
		Name     string `json:"name"`
		Existing bool   `json:"existing"`
		Version  string `json:"version" inherit:"built"`
	} `json:"cluster"`
	Text        string            `json:"text"`
	List        []string          `json:"list"`
	Labels      map[string]string `json:"labels"`
	Free        map[string]any    `json:"free"`
	Credentials map[string]string `json:"credentials" secret:"true"`
}

func decodeFleet(v values, account func() (string, error)) (s fleetSpec, r stackconfig.Result) {
	c := stackconfig.Config{Project: "project", Stack: "shop", Values: values{"aws:region": "eu-west-1"}, Account: account}
	for key, value := range v {
		c.Values["project:"+key] = value
	}
	r = stackconfig.Decode(c, &s)
	return s, r
}

func TestARegionIsAboveTheEnvironmentAndBelowTheStack(t *testing.T) {
	s, r := decodeFleet(values{
		"environments": `{"shop": {"labels": {"a": "environment", "b": "environment", "c": "environment", "d": "environment"}}}`,
		"regions": `{"eu-west-1": {"labels": {"b": "region", "c": "region", "d": null}}, "us-gov-west-1": {"text": "elsewhere"},
			"eusc-de-east-1": {}, "us-isob-east-1": {}, "ap-southeast-7": null}`,
		"labels": `{"c": "stack"}`,
	}, nil)
	require.Empty(t, r.Problems(nil))
	assert.Equal(t, values{"a": "environment", "b": "region", "c": "stack"}, s.Labels)
	assert.Equal(t, "regions.eu-west-1", r.Layer("labels.b"))
	assert.Empty(t, s.Text)
}

func TestAStructsOwnRegionsAreNoLayer(t *testing.T) {
	var s struct {
		Regions []string `json:"regions"`
	}
	r := stackconfig.Decode(stackconfig.Config{Project: "p", Stack: "s", Values: values{"p:regions": `["a"]`}}, &s)
	assert.Empty(t, r.Problems(nil))
	assert.Equal(t, []string{"a"}, s.Regions)
}

func TestVariablesAreFilledInWhereverTextIs(t *testing.T) {
	asked := 0
	s, r := decodeFleet(values{
		"environment": "prod-${stack.region}",
		"defaults":    `{"cluster": {"name": "${stack.name}-${stack.environment}"}, "labels": {"owned/${stack.name}": "default", "in/${stack.region}": "x"}}`,
		"labels":      `{"owned/shop": "stack"}`,
		"text":        "${stack.cluster}.${stack.account} ${aws:username} ${var:=x} ${stack} $${stack.name}",
		"list":        `["${stack.region}a", "${stack.account}"]`,
		"free":        `{"Statement": [{"Resource": "${stack.name}/*"}]}`,
		"credentials": `{"token": "${stack.name}${stack.x}"}`,
	}, func() (string, error) {
		asked++
		return "012345678901", nil
	})
	require.Empty(t, r.Problems(nil))
	assert.Equal(t, "shop-prod-eu-west-1.012345678901 ${aws:username} ${var:=x} ${stack} ${stack.name}", s.Text)
	assert.Equal(t, []string{"eu-west-1a", "012345678901"}, s.List)
	assert.Equal(t, values{"owned/shop": "stack", "in/eu-west-1": "x"}, s.Labels)
	assert.Equal(t, object{"Statement": []any{object{"Resource": "shop/*"}}}, s.Free)
	assert.Equal(t, "${stack.name}${stack.x}", s.Credentials["token"])
	assert.Equal(t, 1, asked)
	assert.Equal(t, "defaults", r.Layer("labels.in/eu-west-1"))
	assert.Equal(t, "${stack.name}-${stack.environment}", r.Templates["cluster.name"])
	assert.Equal(t, "prod-eu-west-1", r.Variables["${stack.environment}"])
}

func TestTheCredentialsAreAskedOnlyForAnAccountThatIsUsedAndNotSet(t *testing.T) {
	fails := func() (string, error) { return "", errors.New("no credentials") }
	for _, v := range []values{{"text": "${stack.cluster}"}, {"text": "${stack.account}", "accountId": "1"}} {
		_, r := decodeFleet(v, fails)
		assert.Empty(t, r.Problems(nil))
	}
	_, r := decodeFleet(values{"text": "${stack.account}"}, fails)
	assert.ErrorContains(t, r.Problems(nil), "no credentials")
}

func TestSlipsInRegionsAndVariablesAreOneProblem(t *testing.T) {
	for _, tc := range [][3]string{
		{"text", "${stack.nmae}", "text (Pulumi.shop.yaml): ${stack.nmae} is not a variable; the variables are ${stack.name}"},
		{"text", "${ stack.name }", "is not a variable"},
		{"text", "${Stack.name}", "is not a variable"},
		{"text", "a-${stack.name", "is not a variable"},
		{"labels", `{"${stack.id}": "a"}`, "is not a variable"},
		{"regions", `{"us-east-1": {"list": ["${stack.zone}"]}}`, "list (regions.us-east-1): ${stack.zone} is not a variable"},
		{"text", "${stack.account}", "set accountId"},
		{"cluster", `{"name": "${stack.cluster}"}`, "it is made from this setting"},
		{"defaults", `{"cluster": {"name": "` + strings.Repeat("a", 200) + `"}, "text": "${stack.cluster}${stack.cluster}"}`, "more than 128 bytes"},
		{"environment", "${stack.cluster}", "it is made from this setting"},
		{"regions", `{"eu-wets-1": {}}`, "is not an AWS region"},
		{"regions", `{"eu-west-1a": {}}`, "is not an AWS region"},
		{"regions", `{"us-east-1": {"txet": "a"}}`, "txet (regions.us-east-1): no such setting"},
		{"regions", `{"eu-west-1": {"environment": "a"}}`, "chooses the environment"},
		{"regions", `["eu-west-1"]`, "must be a map from each region's name"},
	} {
		_, r := decodeFleet(values{tc[0]: tc[1]}, nil)
		require.Len(t, r.Problems(nil), 1, tc[1])
		assert.ErrorContains(t, r.Problems(nil), tc[2])
	}
}

func TestAnExistingClusterStatesItsOwnVersionAndInheritsNone(t *testing.T) {
	for own, want := range (values{`{"existing": true}`: "", `{"existing": true, "version": "1.33"}`: "1.33", `{}`: "1.36"}) {
		s, r := decodeFleet(values{"defaults": `{"cluster": {"version": "1.36"}}`, "cluster": own}, nil)
		require.Empty(t, r.Problems(nil))
		assert.Equal(t, want, s.Cluster.Version, own)
	}
}
