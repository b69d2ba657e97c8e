package platform_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func TestAProgramIsHeldToTheKeysThatItDeclares(t *testing.T) {
	program := func(ctx *pulumi.Context) error {
		spec, err := platform.Settings(ctx, nil)
		if err != nil {
			return err
		}
		_, err = platform.New(ctx, "platform", &platform.Args{Spec: spec, MoreAnnotations: pulumi.ToStringMap(map[string]string{"a": "1", "b": "2"})})
		return err
	}
	for settings, warning := range map[string]string{"": "", "fromCode: {annotations: {a: x, b: x}}": "", "fromCode: {annotations: {a: x}}": "fromCode.annotations: lacks b"} {
		result, err := cloud(t, settings).Run(program)
		require.NoError(t, err)
		warnings := strings.Join(result.Warnings, "\n")
		assert.Equal(t, warning != "", strings.Contains(warnings, "fromCode"), settings)
		assert.Contains(t, warnings, warning)
	}
	for settings, fault := range map[string]string{
		"fromCode: {annotations: {c: x}}":          "fromCode.annotations.c: is declared, but the program does not publish it",
		"fromCode: {labels: {a: x}}":               "pass it in MoreLabels",
		"fromCode: {annotations: {aws_region: x}}": "is published by the settings already",
		"fromCode: {labels: {a: not a label}}":     "is not a label value",
	} {
		_, err := cloud(t, settings).Run(program)
		assert.ErrorContains(t, err, fault)
	}
}

func TestTheAccountComesFromTheCredentialsUnlessItIsSet(t *testing.T) {
	c := cloud(t, `annotations: {bucket: "logs-${stack.account}-${stack.region}"}`)
	c.AccountID = "210987654321"
	result, err := c.Run(platform.Program)
	require.NoError(t, err)
	assert.Equal(t, "logs-210987654321-us-west-2", result.Outputs["annotations"].(map[string]string)["bucket"])
}

func TestYesAndNoSwitchAddonsAndTheirOptions(t *testing.T) {
	words := run(t, `addons: {keda: "yes", vpa: "No", karpenter: {tagSubnets: "no"}}`)
	assert.Equal(t, run(t, `addons: {keda: true, vpa: false, karpenter: {tagSubnets: false}}`).Resources, words.Resources)
}

func TestARoleThatExistsIsPublishedAndNothingIsMadeForIt(t *testing.T) {
	const settings = `
identity: pod-identity
addons: {aws-privateca-issuer: {roleArn: "` + role + `issuer"}, cert-manager: {roleArn: "` + role + `certificates"}, external-dns: {roleArn: "` + role + `dns"}}
roles: {default: {namespace: shop, serviceAccount: app, roleArn: "` + role + `team/app"}}`
	result := run(t, settings)
	assert.Equal(t, kindsOf(awsResources(run(t, "identity: pod-identity"))), kindsOf(awsResources(result)))
	assert.Subset(t, result.Outputs["annotations"], map[string]string{
		"iam_role_arn": role + "team/app", "default_service_account": "app", "external_dns_iam_role_arn": role + "dns",
	})

	const sa = "roles: {app: {namespace: shop, serviceAccount: app, "
	assert.Contains(t, strings.Join(run(t, sa+`roleArn: "`+role+`a", policyArns: ["arn:aws:iam::aws:policy/A"]}}`).Warnings, "\n"), "policyArns have no effect")
	assert.Equal(t, "roles.app.roleArn", problemsOf(t, sa+"roleArn: app}}")[0].Path)
	_, err := cloud(t, sa+`roleArn: "`+role+`dev-us-west-2-role-app"}}`).Run(platform.Program)
	assert.ErrorContains(t, err, "is what this stack makes, and would delete")
}

func TestAStatedVersionGivesWayToTheLiveOneWithAWarning(t *testing.T) {
	for stated, warns := range map[string]bool{"1.33": false, "1.32": true} {
		result, err := account{}.bridged(t, bridgetest.Cluster{Version: "1.33"}, `cluster: {existing: true, oidcProvider: create, version: "`+stated+`"}`)
		require.NoError(t, err)
		assert.Equal(t, "1.33", result.Outputs["labels"].(map[string]string)["kubernetes_version"])
		assert.Equal(t, warns, strings.Contains(strings.Join(result.Warnings, "\n"), "cluster.version: is 1.32, but dev runs 1.33"))
	}
}

func TestOnlyAnAdoptedStackMaySetTheClustersOwnKeysAndFlags(t *testing.T) {
	const own = creating + "labels: {enable_velero: 'true'}\nannotations: {aws_vpc_id: vpc-2}\n"
	assert.Len(t, problemsOf(t, own), 2)

	const adopted = own + "gitops: {adopt: {secret: dev}}\n"
	result, err := account{}.bridged(t, bridgetest.Cluster{}, adopted)
	require.NoError(t, err)
	assert.Equal(t, "true", result.Outputs["labels"].(map[string]string)["enable_velero"])
	assert.Equal(t, "vpc-2", result.Outputs["metadata"].(map[string]string)["aws_vpc_id"])
	assert.ErrorContains(t, problemsOf(t, adopted+"addons: {velero: false}"), "is published by addons.velero too")
}

func TestTheAdminPasswordReachesTheChartAsASecret(t *testing.T) {
	hash := "$2a$10$" + strings.Repeat("h", 53)
	credentials := "credentials: {argocd: {adminPasswordHash: '" + hash + "'}}\n"
	release := find(t, run(t, credentials), "Release", "")
	assert.Contains(t, asJSON(t, release.Inputs["values"]), `"secret":{"argocdServerAdminPassword":"`+hash+`"}`)
	assert.Equal(t, []string{"values"}, release.SecretInputs)

	const inValues = "gitops: {argocd: {values: {configs: {secret: {argocdServerAdminPassword: hunter2}}}}}"
	assert.Contains(t, strings.Join(run(t, inValues).Warnings, "\n"), "move it to credentials.argocd.adminPasswordHash")
	for settings, fault := range map[string]string{
		credentials + inValues:                                "remove it here",
		credentials + "gitops: {argocd: {install: false}}":    "installs no Argo CD",
		"credentials: {argocd: {adminPasswordHash: hunter2}}": "is not a bcrypt hash",
	} {
		problems := problemsOf(t, settings)
		assert.ErrorContains(t, problems, fault)
		assert.NotContains(t, problems.Error(), "hunter2")
	}
}
