package platform_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

const (
	reusing  = "cluster: {existing: true, oidcProvider: reuse}\n"
	creating = "cluster: {existing: true, oidcProvider: create}\n"
)

// bridged runs settings in an account that has the cluster dev.
func (a account) bridged(t *testing.T, live bridgetest.Cluster, settings string) (*bridgetest.Result, error) {
	t.Helper()
	c := cloud(t, settings)
	c.Mocks, c.VPCID, c.Clusters = a, "vpc-1", map[string]bridgetest.Cluster{"dev": live}
	c.Subnets = map[string]bridgetest.Subnet{"subnet-a": {}, "subnet-b": {Public: true}}
	return c.Run(platform.Program)
}

func kindsOf(resources []bridgetest.Resource) []string {
	kinds := []string{}
	for _, r := range resources {
		kinds = append(kinds, r.Type[strings.LastIndex(r.Type, ":")+1:])
	}
	return kinds
}

func TestAnExistingClusterGetsAccessAndPublishesWhatABuiltOneDoes(t *testing.T) {
	result, err := account{}.bridged(t, bridgetest.Cluster{Version: "1.33", OIDCProvider: true}, reusing+`
defaults: {network: {zones: 3}, cluster: {version: "1.35", publicEndpoint: false, nodeGroups: {g: {min: 3}}}}`)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"Role", "AccessEntry", "AccessPolicyAssociation"}, kindsOf(awsResources(result)))
	assert.True(t, result.Waits(find(t, result, "Secret", ""), find(t, result, "AccessPolicyAssociation", "")))
	assert.Contains(t, result.Outputs["kubeconfig"], `"--role-arn","`+role+`dev-us-west-2-access"`)

	published := result.Outputs["metadata"].(map[string]string)
	for key := range run(t, "").Outputs["metadata"].(map[string]string) {
		assert.Equal(t, key == "aws_node_security_group_id", published[key] == "", key)
	}
	assert.Equal(t, "vpc-1", published["aws_vpc_id"])
	assert.Equal(t, "arn:aws:iam::123456789012:oidc-provider/"+published["oidc_provider"], published["oidc_provider_arn"])
	assert.Equal(t, "1.33", result.Outputs["labels"].(map[string]string)["kubernetes_version"])
}

func TestSettingsForBuildingAreRefusedBesideExisting(t *testing.T) {
	for _, tc := range [][3]string{
		{reusing + "network: {zones: 3}", "network", "together with cluster.existing"},
		{`cluster: {existing: true, oidcProvider: reuse, version: latest}`, "cluster.version", "is not a Kubernetes version"},
		{`cluster: {existing: true, oidcProvider: reuse, nodeGroups: {g: {}}}`, "cluster.nodeGroups", "together with existing"},
		{"defaults: {" + strings.TrimSpace(reusing) + "}\ncluster: {logTypes: []}", "cluster.logTypes", "together with existing"},
		{"cluster: {existing: true}", "cluster.oidcProvider", "is required for an existing cluster"},
		{"cluster: {existing: true, oidcProvider: resue}", "cluster.oidcProvider", "did you mean reuse?"},
		{"cluster: {oidcProvider: reuse}", "cluster.oidcProvider", "no provider to reuse"},
	} {
		problems := problemsOf(t, tc[0])
		require.Len(t, problems, 1, "%s\n%v", tc[0], problems)
		assert.Equal(t, tc[1], problems[0].Path)
		assert.Contains(t, problems[0].Message, tc[2])
	}
}

func TestAMissingClusterIsNamedAndNotRemembered(t *testing.T) {
	result, err := account{}.bridged(t, bridgetest.Cluster{}, "cluster: {name: deb, existing: true, oidcProvider: create}")
	require.ErrorContains(t, err, "cluster.name: account 123456789012 has no EKS cluster deb in us-west-2; check the name, aws:region and the credentials; did you mean dev?")
	assert.Empty(t, awsResources(result))

	_, err = account{earlier: result}.bridged(t, bridgetest.Cluster{}, creating)
	assert.NoError(t, err)
}

func TestAStackCannotChangeItsMindAboutWhoseTheClusterIs(t *testing.T) {
	result, err := account{earlier: run(t, "")}.bridged(t, bridgetest.Cluster{}, creating)
	require.ErrorContains(t, err, "cluster.existing: this stack built dev, and would now delete it")
	assert.Empty(t, awsResources(result))

	first, err := account{}.bridged(t, bridgetest.Cluster{}, creating)
	require.NoError(t, err)
	result, err = account{earlier: first}.bridged(t, bridgetest.Cluster{}, "")
	require.ErrorContains(t, err, "cluster.existing: this stack bridges a cluster that it did not build")
	assert.Empty(t, kindsOf(awsResources(result)))

	forgot, err := account{}.bridged(t, bridgetest.Cluster{}, "")
	require.ErrorContains(t, err, "set it to true to bridge that cluster")
	assert.NotContains(t, kindsOf(awsResources(forgot)), "Role")
	_, err = account{earlier: forgot}.bridged(t, bridgetest.Cluster{}, creating)
	assert.NoError(t, err)
}

func TestAClusterOnAWSAuthIsReachedAsTheCaller(t *testing.T) {
	old := bridgetest.Cluster{AuthenticationMode: "CONFIG_MAP", OIDCProvider: true}
	result, err := account{}.bridged(t, old, reusing+`addons: {karpenter: {nodeRoleArn: "`+role+`nodes"}}`)
	require.NoError(t, err)
	assert.NotContains(t, kindsOf(result.Resources), "AccessEntry")
	assert.Contains(t, result.Outputs["kubeconfig"], `["eks","get-token","--cluster-name","dev","--region","us-west-2","--output","json"]`)

	result, err = account{}.bridged(t, old, `
cluster: {existing: true, oidcProvider: reuse, admins: ["`+role+`a"], access: [{principal: "`+role+`b", policy: view}]}
gitops: {mode: hub}
addons: {karpenter: true}`)
	for _, setting := range []string{"cluster.admins", "cluster.access", "addons.karpenter", "gitops.mode"} {
		require.ErrorContains(t, err, setting+": needs an access entry, but dev knows only the aws-auth ConfigMap")
	}
	require.ErrorContains(t, err, "aws eks update-cluster-config --name dev --region us-west-2 --access-config authenticationMode=API_AND_CONFIG_MAP")
	assert.Empty(t, awsResources(result))
}

func TestTheWrongChoiceOfOIDCProviderIsRefused(t *testing.T) {
	_, err := account{}.bridged(t, bridgetest.Cluster{}, reusing)
	require.ErrorContains(t, err, "set it to create")
	_, err = account{}.bridged(t, bridgetest.Cluster{OIDCProvider: true}, creating)
	require.ErrorContains(t, err, "exists already; set it to reuse")
	_, err = account{answers: map[string]object{"getOpenIdConnectProvider": {"clientIdLists": []any{"other"}}}}.bridged(t, bridgetest.Cluster{}, reusing)
	require.ErrorContains(t, err, "--client-id sts.amazonaws.com")
}

func TestASecondRunKeepsWhatTheFirstMadeAndLeavesAloneWhatItFound(t *testing.T) {
	const settings = `
identity: pod-identity
roles: {default: {namespace: shop, serviceAccount: app}}
cluster: {existing: true, oidcProvider: create, admins: ["` + role + `creator", "` + role + `new"]}`
	first, err := account{}.bridged(t, bridgetest.Cluster{AccessEntries: []string{role + "creator"}}, settings)
	require.NoError(t, err)
	assert.NotContains(t, asJSON(t, awsResources(first)), role+"creator")
	assert.Contains(t, asJSON(t, first.OfType("aws:eks/accessEntry:AccessEntry")), role+"new")
	assert.Contains(t, strings.Join(first.Warnings, "\n"), role+"creator had an access entry on dev")
	assert.True(t, first.Waits(find(t, first, "PodIdentityAssociation", ""), find(t, first, "Addon", "")))
	for _, r := range awsResources(first) {
		assert.Equal(t, strings.HasSuffix(r.Type, ":Addon") || strings.HasSuffix(r.Type, ":OpenIdConnectProvider"), r.RetainOnDelete, r.URN)
	}

	now := bridgetest.Cluster{OIDCProvider: true, Addons: []string{"eks-pod-identity-agent"}, AccessEntries: []string{role + "creator", role + "new"}}
	second, err := account{earlier: first}.bridged(t, now, settings)
	require.NoError(t, err)
	assert.Equal(t, awsResources(first), awsResources(second))

	other, err := account{}.bridged(t, now, "identity: pod-identity\n"+reusing)
	require.NoError(t, err)
	assert.NotContains(t, kindsOf(other.Resources), "Addon")
}

func TestALookupThatFailsIsNotTakenForAbsence(t *testing.T) {
	for _, token := range []string{"eks/getAddon:getAddon", "eks/getAccessEntry:getAccessEntry", "iam/getOpenIdConnectProvider:getOpenIdConnectProvider"} {
		c := cloud(t, "identity: pod-identity\ncluster: {existing: true, oidcProvider: create, admins: [\""+role+"a\"]}")
		c.Clusters, c.Mocks = map[string]bridgetest.Cluster{"dev": {}}, failing{token: "aws:" + token}
		_, err := c.Run(platform.Program)
		assert.ErrorContains(t, err, "looking for", token)
	}
}

func TestAClusterTellsWhatAFleetNeeds(t *testing.T) {
	result, err := cloud(t, "aws:profile: ops\nnetwork: {cidr: 10.7.0.0/16}").Run(func(ctx *pulumi.Context) error {
		spec, err := platform.Settings(ctx, nil)
		require.NoError(t, err)
		p, err := platform.New(ctx, "p", &platform.Args{Spec: spec})
		require.NoError(t, err)
		assert.Equal(t, []string{role + "deployer"}, p.Cluster.Deployers)
		ctx.Export("ranges", p.Cluster.VPCRanges(ctx))
		ctx.Export("hub", p.Cluster.KubeconfigFor(cluster.Remote{
			Name: pulumi.String("hub"), Region: pulumi.String("eu-west-1"), Endpoint: pulumi.String("https://hub.example.com"),
			CertificateAuthority: pulumi.String("Q0E="), RoleARN: pulumi.String(role + "registrar"),
		}))
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"10.7.0.0/16"}, result.Outputs["ranges"])
	for _, want := range []string{
		`"--cluster-name","hub","--region","eu-west-1","--role-arn","` + role + `registrar"`,
		`{"name":"AWS_PROFILE","value":"ops"}`, `{"certificate-authority-data":"Q0E=","server":"https://hub.example.com"}`,
	} {
		assert.Contains(t, result.Outputs["hub"], want)
	}
}
