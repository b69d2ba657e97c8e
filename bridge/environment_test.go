package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

func TestAnEnvironmentSurvivesPublishing(t *testing.T) {
	e := bridge.Environment{Name: "prod", BaseDomain: "example.com", IngressEnabled: true, Extra: map[string]any{"tier": `"gold"`, "sla": 99.9}}
	data, err := e.Data()
	require.NoError(t, err)
	assert.JSONEq(t, `{"name":"prod","baseDomain":"example.com","serviceNamespace":"","ingressEnabled":true,
		"networkPoliciesEnforced":false,"tier":"\"gold\"","sla":99.9}`, data["v1"])
	parsed, err := bridge.ParseEnvironment(data)
	require.NoError(t, err)
	assert.Equal(t, e, parsed)
}

func TestAnExtraFieldCannotShadowTheContracts(t *testing.T) {
	_, err := bridge.Environment{Extra: map[string]any{"basedomain": "x"}}.Data()
	assert.ErrorContains(t, err, "basedomain: is a field of the contract itself")
}

func TestAnUnreadableEnvironmentSaysWhy(t *testing.T) {
	_, err := bridge.ParseEnvironment(entries{"v2": "{}"})
	assert.ErrorContains(t, err, "no key v1, only [v2]")
	for _, text := range []string{"", "name: a", "null", "{}", `{"name":"a","ingressEnabled":"yes"}`} {
		_, err = bridge.ParseEnvironment(entries{"v1": text})
		assert.ErrorContains(t, err, "is not the contract's JSON", text)
	}
}

func TestFactsAreReadAsTheyWerePublished(t *testing.T) {
	role := bridge.Role{ARN: "arn:a", Namespace: "shop", ServiceAccount: "job"}
	data := bridge.Cluster{
		Name: "in-cluster", Environment: "prod", Roles: map[string]bridge.Role{"my-job": role},
		EKS: bridge.EKS{Name: "eks", Region: "eu-west-1", AccountID: "012345678901", VPCID: "vpc-1", OIDCProviderARN: "arn:oidc-provider/issuer"},
	}.Metadata().ConfigMapData()
	facts, err := bridge.ParseFacts(data)
	require.NoError(t, err)
	assert.Equal(t, bridge.Facts{
		ClusterName: "in-cluster", EKSName: "eks", Environment: "prod", AccountID: "012345678901",
		Region: "eu-west-1", VPCID: "vpc-1", OIDCProvider: "issuer", Data: data,
	}, facts)
	got, ok := facts.Role("my-job")
	assert.True(t, ok)
	assert.Equal(t, role, got)
	_, ok = facts.Role(bridge.DefaultRole)
	assert.False(t, ok)

	_, err = bridge.ParseFacts(nil)
	assert.ErrorContains(t, err, "no key cluster_name")
}
