package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

const (
	ssoRole    = role + "aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Admin_1"
	ssoSession = "arn:aws:sts::123456789012:assumed-role/AWSReservedSSO_Admin_1/ann"
)

func (a account) runAs(t *testing.T, caller, settings string) (*bridgetest.Result, error) {
	t.Helper()
	c := cloud(t, settings)
	c.Mocks, c.Caller = a, caller
	return c.Run(platform.Program)
}

func TestTheAccessRoleTrustsItsCreatorUntilDeployersAreListed(t *testing.T) {
	first, err := account{answers: map[string]object{"getSessionContext": {"issuerArn": ssoRole}}}.runAs(t, ssoSession, "")
	require.NoError(t, err)
	assert.JSONEq(t, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":["`+ssoRole+`"]},
		"Action":["sts:AssumeRole","sts:TagSession","sts:SetSourceIdentity"]}]}`, find(t, first, "Role", "access").Inputs["assumeRolePolicy"].(string))

	a := account{earlier: first}
	_, err = a.runAs(t, role+"ci", "")
	assert.ErrorContains(t, err, "you are "+role+"ci, and only "+ssoRole+" may deploy this stack; add your role's or user's IAM ARN to cluster.deployers")

	listed := `cluster: {deployers: ["` + ssoRole + `", "` + role + `ci"]}`
	byCreator, err := a.runAs(t, ssoSession, listed)
	require.NoError(t, err)
	byCI, err := a.runAs(t, "arn:aws:sts::123456789012:assumed-role/ci/run-7", listed)
	require.NoError(t, err)
	assert.Equal(t, awsResources(byCreator), awsResources(byCI))
	assert.Equal(t, byCreator.Outputs, byCI.Outputs)
}

func TestACallerWhoCouldNotReachTheClusterCreatesNothing(t *testing.T) {
	for caller, settings := range map[string]string{
		"arn:aws:iam::123456789012:root":    "",
		"arn:aws:iam::123456789012:user/ci": `cluster: {deployers: ["` + role + `ci"]}`,
		"arn:aws:iam::210987654321:role/ci": `cluster: {deployers: ["` + role + `ci"]}`,
	} {
		result, err := account{}.runAs(t, caller, settings)
		assert.ErrorContains(t, err, "cluster.deployers: ", caller)
		assert.Empty(t, awsResources(result))
	}
}

func TestOneAccessEntryForEachPrincipal(t *testing.T) {
	result := run(t, `
cluster:
  admins: ["`+role+`deployer", "`+role+`deployer"]
  access:
  - {principal: "`+role+`deployer", policy: cluster-admin, namespaces: [shop]}
  - {principal: "`+role+`team", policy: edit, namespaces: [shop]}
  - {principal: "`+role+`team", policy: AmazonEKSEditPolicy, namespaces: ["dev-*", shop]}
  - {principal: "`+role+`team", policy: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy"}`)
	assert.Len(t, result.OfType("aws:eks/accessEntry:AccessEntry"), 3)
	scopes := object{}
	for _, r := range result.OfType("aws:eks/accessPolicyAssociation:AccessPolicyAssociation") {
		scopes[r.Inputs["principalArn"].(string)[len(role):]+" "+r.Inputs["policyArn"].(string)] = r.Inputs["accessScope"]
	}
	const policy = " arn:aws:eks::aws:cluster-access-policy/AmazonEKS"
	assert.Equal(t, object{
		"dev-us-west-2-access" + policy + "ClusterAdminPolicy": object{"type": "cluster"},
		"deployer" + policy + "ClusterAdminPolicy":             object{"type": "cluster"},
		"team" + policy + "EditPolicy":                         object{"type": "namespace", "namespaces": []any{"dev-*", "shop"}},
		"team" + policy + "ViewPolicy":                         object{"type": "cluster"},
	}, scopes)
}

func TestTheKubeconfigAssumesTheAccessRoleWithTheProvidersCredentials(t *testing.T) {
	t.Setenv("AWS_PROFILE", "ambient")
	result := run(t, "")
	assert.Contains(t, result.Outputs["kubeconfig"], `"command":"aws","args":["eks","get-token","--cluster-name","dev","--region","us-west-2","--role-arn","`+role+`dev-us-west-2-access"`)
	assert.NotContains(t, asJSON(t, result), "ambient")

	assert.Contains(t, run(t, "aws:profile: ops").Outputs["kubeconfig"], `{"name":"AWS_PROFILE","value":"ops"}`)
	assert.Contains(t, run(t, `aws:assumeRole: {roleArn: "`+role+`hop", externalId: x}`).Outputs["kubeconfig"], `"sh","us-west-2","`+role+`hop","x","eks"`)
}

func TestWorkloadRoles(t *testing.T) {
	const roles = `
roles:
  default: {namespace: shop, serviceAccount: app}
  reader:
    namespace: shop
    serviceAccount: reader
    policyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
    policy: {Version: "2012-10-17 00:00:00 +0000 UTC", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "arn:aws:s3:::b/${aws:username}"}]}`
	irsa := run(t, roles)
	published := irsa.Outputs["metadata"].(map[string]string)
	issuer := published["oidc_provider"]
	assert.JSONEq(t, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Federated":["`+published["oidc_provider_arn"]+`"]},
		"Action":["sts:AssumeRoleWithWebIdentity"],
		"Condition":{"StringEquals":{"`+issuer+`:aud":["sts.amazonaws.com"],"`+issuer+`:sub":["system:serviceaccount:shop:app"]}}}]}`,
		find(t, irsa, "Role", "role-default").Inputs["assumeRolePolicy"].(string))
	assert.JSONEq(t, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::b/${aws:username}"}]}`,
		find(t, irsa, "RolePolicy", "inline").Inputs["policy"].(string))
	for _, r := range awsResources(irsa) {
		assert.NotEqual(t, "dev-us-west-2-role-default", r.Inputs["role"], "a role without policies can do nothing")
	}

	pods := run(t, roles+"\nidentity: pod-identity")
	assert.JSONEq(t, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":["pods.eks.amazonaws.com"]},
		"Action":["sts:AssumeRole","sts:TagSession"],
		"Condition":{"StringEquals":{"aws:RequestTag/eks-cluster-arn":["arn:aws:eks:us-west-2:123456789012:cluster/dev"],
		"aws:RequestTag/kubernetes-namespace":["shop"],"aws:RequestTag/kubernetes-service-account":["app"]}}}]}`,
		find(t, pods, "Role", "role-default").Inputs["assumeRolePolicy"].(string))
	assert.Subset(t, find(t, pods, "PodIdentityAssociation", "app").Inputs,
		object{"clusterName": "dev", "namespace": "shop", "serviceAccount": "app", "roleArn": published["iam_role_arn"]})
}
