package rules

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

var today = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

// judged returns what the rules with default severities find in a production stack that has a unit and some resources.
func judged(day time.Time, u *model.Unit, resources ...inventory.Resource) []finding.Finding {
	settings := &inventory.Settings{Policy: inventory.Policy{Production: true}, Locate: func(string) (nowhere origin.Place) { return nowhere }}
	c := &model.Cluster{Cluster: &inventory.Cluster{Stack: "prod", Settings: settings}}
	if u != nil {
		u.Name, u.Owner, c.Units = "a", c, []*model.Unit{u}
	}
	program := func(string) inventory.Program { return inventory.Program{Resources: resources} }
	findings := Check(&model.Fleet{Clusters: []*model.Cluster{c}}, Options{Policy: true, Now: day, Program: program})
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule == "policy" && f.Severity == finding.NotChecked })
}

func broken(findings []finding.Finding) string {
	var rules []string
	for _, f := range findings {
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

func resourceOf(t *testing.T, token, inputs string) inventory.Resource {
	t.Helper()
	r := inventory.Resource{Type: token, Name: "it"}
	require.NoError(t, json.Unmarshal([]byte(inputs), &r.Inputs), inputs)
	return r
}

func TestEachRuleHasItsFileAndItsCheck(t *testing.T) {
	last := ""
	for _, rule := range Table {
		assert.FileExists(t, strings.ReplaceAll(rule.Name, "-", "_")+".go")
		assert.Equal(t, rule.Production == "", rule.fleet != nil || rule.cluster != nil || rule.server != nil || rule.unit != nil || rule.program != nil, rule.Name)
		assert.Equal(t, rule.Production != "", rule.resource != nil || rule.source != nil || rule.image != nil, "%s: default severities", rule.Name)
		assert.Equal(t, rule.resource != nil, rule.setting != nil, "%s: the setting that mends a resource", rule.Name)
		if rule.fleet != nil {
			last = rule.Name
		}
	}
	assert.Equal(t, "unused-exception", last, "the last check of the fleet")
}

func TestTrust(t *testing.T) {
	const web = `"Principal":{"Federated":"arn:aws:iam::123456789012:oidc-provider/id.example.com"}`
	const account = `"Principal":{"AWS":"arn:aws-cn:iam::123456789012:root"}`
	for statement, wild := range map[string]bool{
		`"Principal":"*"`: true,
		`"Principal":{"AWS":["arn:aws:iam::123456789012:role/ci","*"]}`: true,
		`"NotPrincipal":{"AWS":"arn:aws:iam::123456789012:role/ci"}`:    true,
		`"Principal":{"AWS":"123456789012"}`:                            true,
		account:                                                         true,
		account + `,"Condition":{"ArnLike":{"aws:PrincipalArn":"arn:aws:iam::123456789012:role/*"}}`:      true,
		account + `,"Condition":{"ArnNotEquals":{"aws:PrincipalArn":"arn:aws:iam::123456789012:role/a"}}`: true,
		account + `,"Condition":{"ArnLike":{"aws:PrincipalARN":"arn:aws:iam::123456789012:role/ci-*"}}`:   false,
		web: true,
		web + `,"Condition":{"StringEquals":{"id.example.com:aud":"sts.amazonaws.com"}}`:                    true,
		web + `,"Condition":{"StringLike":{"id.example.com:sub":"system:serviceaccount:shop:*"}}`:           true,
		web + `,"Condition":{"StringLike":{"id.example.com:sub":"repo:example/*"}}`:                         true,
		web + `,"Condition":{"StringEqualsIfExists":{"id.example.com:sub":"system:serviceaccount:shop:a"}}`: true,
		web + `,"Condition":{"StringLike":{"id.example.com:sub":"repo:example/platform:*"}}`:                false,
		web + `,"Condition":{"StringEquals":{"id.example.com:sub":["system:serviceaccount:shop:app"]}}`:     false,
		`"Principal":{"Service":"eks.amazonaws.com"}`:                                                       false,
		`"Principal":{"AWS":"arn:aws:iam::123456789012:role/ci"}`:                                           false,
	} {
		for effect, allows := range map[string]bool{"Allow": true, "Deny": false} {
			role := inventory.Resource{Type: "aws:iam/role:Role", Inputs: map[string]any{"assumeRolePolicy": `{"Statement":{"Effect":"` + effect + `",` + statement + `}}`}}
			assert.Equal(t, wild && allows, broken(judged(today, nil, role)) == "wildcard-trust", "%s %s", effect, statement)
		}
	}
}

func TestResources(t *testing.T) {
	const (
		attachment = "aws:iam/rolePolicyAttachment:RolePolicyAttachment"
		inline     = "aws:iam/rolePolicy:RolePolicy"
		release    = "kubernetes:helm.sh/v3:Release"
		pod        = "kubernetes:core/v1:Pod"
	)
	allow := func(rest string) string { return `{"policy":{"Statement":[{"Effect":"Allow",` + rest + `}]}}` }
	for _, c := range []struct{ token, inputs, want string }{
		{attachment, `{"policyArn":"arn:aws-us-gov:iam::aws:policy/AdministratorAccess"}`, "admin-role"},
		{attachment, `{"policyArn":"arn:aws:iam::aws:policy/AmazonAPIGatewayAdministrator"}`, ""},
		{"aws:iam/role:Role", `{"managedPolicyArns":["arn:aws:iam::aws:policy/IAMFullAccess"]}`, "admin-role"},
		{"aws:iam/role:Role", `{"inlinePolicies":[` + allow(`"Action":"*","Resource":"*"`) + `]}`, "admin-role"},
		{inline, allow(`"Action":["s3:GetObject","IAM:*"],"Resource":["arn:aws:iam::123456789012:role/*"]`), "admin-role"},
		{inline, allow(`"NotAction":"s3:*","Resource":"*"`), "admin-role"},
		{inline, allow(`"Action":"*","NotResource":"arn:aws:s3:::logs"`), "admin-role"},
		{inline, allow(`"Action":"*","Resource":"arn:aws:s3:::logs/*"`), ""},
		{inline, allow(`"Action":"ec2:Describe*","Resource":"*"`), ""},

		{eksCluster, `{"vpcConfig":{}}`, "open-endpoint"},
		{eksCluster, `{"vpcConfig":{"publicAccessCidrs":[]}}`, "open-endpoint"},
		{eksCluster, `{"vpcConfig":{"publicAccessCidrs":["203.0.113.0/24","0.0.0.0/0"]}}`, "open-endpoint"},
		{eksCluster, `{"vpcConfig":{"publicAccessCidrs":["0.0.0.0/1","128.0.0.0/1"]}}`, "open-endpoint"},
		{eksCluster, `{"vpcConfig":{"publicAccessCidrs":["203.0.113.0/24"]}}`, ""},
		{eksCluster, `{"vpcConfig":{"publicAccessCidrs":null}}`, ""},
		{eksCluster, `{"vpcConfig":{"endpointPublicAccess":false,"publicAccessCidrs":["0.0.0.0/0"]}}`, ""},

		{release, `{"chart":"argo-cd","repositoryOpts":{"repo":"https://example.com"},"version":"9.x"}`, "floating-chart"},
		{release, `{"chart":"oci://example.com/argo-cd"}`, "floating-chart"},
		{release, `{"chart":"oci://example.com/argo-cd","version":"9.1.0"}`, ""},
		{release, `{"chart":"./argo-cd"}`, ""},
		{release, `{"chart":"./a","values":{"global":{"image":{"tag":"latest"}}}}`, "latest-tag"},
		{release, `{"chart":"./a","values":{"image":{"tag":"latest","digest":"sha256:0"}}}`, ""},
		{release, `{"chart":"./a","values":{"image":"example.com:5000/app"}}`, ""},
		{pod, `{"spec":{"containers":[{"image":"example.com:5000/app"}]}}`, "latest-tag"},
		{pod, `{"spec":{"containers":[{"image":"app:1.2"}]}}`, ""},
	} {
		assert.Equal(t, c.want, broken(judged(today, nil, resourceOf(t, c.token, c.inputs))), c.inputs)
	}
}

func TestSupportEndsOnItsDay(t *testing.T) {
	for _, c := range []struct {
		version, day    string
		ended, unlisted bool
	}{
		{"1.35", "2027-03-26", false, false},
		{"1.35", "2027-03-27", true, false},
		{"1.29", "2026-01-01", true, false},
		{"1.99", "2099-01-01", false, true},
	} {
		day, err := time.Parse(time.DateOnly, c.day)
		require.NoError(t, err)
		j, group := NewJudge(inventory.Policy{}, day), resourceOf(t, eksNodeGroup, `{"version":"`+c.version+`"}`)
		assert.Equal(t, c.ended, broken(judged(day, nil, group)) == "supported-version", c)
		assert.Equal(t, c.unlisted, j.unknownSupport(group) != "", c)
	}
}

func TestSourcesAndImages(t *testing.T) {
	source := func(s model.Source) []finding.Finding { return judged(today, &model.Unit{Sources: []model.Source{s}}) }
	for _, revision := range []string{"", "HEAD", "main", "release/1.2.3", "v1", "1.2.*", "refs/heads/v1.2.3"} {
		assert.Equal(t, "moving-revision", broken(source(model.Source{Revision: revision})), revision)
	}
	for _, revision := range []string{strings.Repeat("a1", 20), "v1.2.3", "api-v1.2.3-rc.1", "refs/tags/spring"} {
		assert.Empty(t, source(model.Source{Revision: revision}), revision)
	}
	for _, version := range []string{"", "*", "1.2", "1.2.x", "^1.2.3", ">=1.2.3 <2.0.0", "1.2.3 - 1.3.0"} {
		assert.Equal(t, "floating-chart", broken(source(model.Source{Chart: "c", Revision: version})), version)
	}
	for _, version := range []string{"1.2.3", "v1.2.3", "1.2.3-eks.1+5"} {
		assert.Empty(t, source(model.Source{Chart: "c", Revision: version}), version)
	}
	for image, want := range map[string]string{"a:latest": "latest-tag", "host:5000/a": "latest-tag", "a:1": "", "a:latest@sha256:0": "", "a:latest-1": ""} {
		assert.Equal(t, want, broken(judged(today, &model.Unit{Contents: model.Contents{Images: []string{image}}})), image)
	}
}
