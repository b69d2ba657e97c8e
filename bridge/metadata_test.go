package bridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

type entries = map[string]string

func TestClusterMetadata(t *testing.T) {
	got := bridge.Cluster{
		Name: "in-cluster", Environment: "prod", KubernetesVersion: "1.30", Namespace: "argocd",
		EKS: bridge.EKS{
			Name: "Prod_EU", Region: "cn-north-1", AccountID: "012345678901", VPCID: "vpc-1", Identity: "irsa",
			OIDCProviderARN: "arn:aws-cn:iam::012345678901:oidc-provider/oidc.example.com/id/A",
		},
		Roles: map[string]bridge.Role{"default": {ARN: "arn:a", Namespace: "shop", ServiceAccount: "app"}, "my-job": {ARN: "arn:b"}},
		Repos: map[string]bridge.Repo{"addons": {URL: "https://example.com/p.git"}},
	}.Metadata()

	assert.Equal(t, entries{"cluster_name": "in-cluster", "aws_cluster_name": "Prod_EU", "environment": "prod", "kubernetes_version": "1.30"}, got.Labels)
	assert.Equal(t, entries{
		"cluster_name": "in-cluster", "environment": "prod", "argocd_namespace": "argocd",
		"aws_cluster_name": "Prod_EU", "aws_region": "cn-north-1", "aws_partition": "aws-cn", "aws_account_id": "012345678901",
		"aws_vpc_id": "vpc-1", "aws_identity": "irsa",
		"oidc_provider": "oidc.example.com/id/A", "oidc_provider_arn": "arn:aws-cn:iam::012345678901:oidc-provider/oidc.example.com/id/A",
		"iam_role_arn": "arn:a", "default_iam_role_arn": "arn:a", "default_namespace": "shop", "default_service_account": "app",
		"my_job_iam_role_arn": "arn:b",
		"addons_repo_url":     "https://example.com/p.git", "addons_repo_revision": "main",
		"addons_repo_basepath": "", "addons_repo_path": "bootstrap/control-plane/addons",
	}, got.Annotations)
	assert.Empty(t, got.Validate())
}

func TestAnEKSNameTooLongForALabelStaysWholeInTheAnnotation(t *testing.T) {
	long := strings.Repeat("a", 100)
	got := bridge.Cluster{Name: "short", EKS: bridge.EKS{Name: long}}.Metadata()
	assert.Equal(t, "short", got.Labels["aws_cluster_name"])
	assert.Equal(t, long, got.Annotations["aws_cluster_name"])
}

func TestConfigMapKeysAreVariableNames(t *testing.T) {
	m := bridge.Metadata{Annotations: entries{"team.io/owner": "a", "cost-center": "042", "1st": "b"}}
	assert.Equal(t, entries{"team_io_owner": "a", "cost_center": "042", "_1st": "b"}, m.ConfigMapData())
}

func TestMetadataProblems(t *testing.T) {
	for want, m := range map[string]bridge.Metadata{
		"labels.url: \"https://a\" is not a label value":    {Labels: entries{"url": "https://a"}},
		"labels.a b: is not a legal key":                    {Labels: entries{"a b": "c"}},
		"labels.team: is empty":                             {Labels: entries{"team": ""}},
		"annotations.a-b: becomes a_b":                      {Annotations: entries{"a-b": "1", "a_b": "2"}},
		"annotations.db: holds a URL with a password":       {Annotations: entries{"db": "postgres://u:hunter2@db/x"}},
		"annotations.pulumi.com/skipAwait: would change":    {Annotations: entries{"pulumi.com/skipAwait": "true"}},
		"annotations: annotations size 262147 is larger th": {Annotations: entries{"big": strings.Repeat("x", 256<<10)}},
	} {
		problems := m.Validate()
		if assert.Len(t, problems, 1, want) {
			assert.Contains(t, problems.Error(), want)
			assert.NotContains(t, problems.Error(), "hunter2")
		}
	}
}

func TestAddKeepsTheFirstValueOfAKey(t *testing.T) {
	sum, problems := bridge.Metadata{Labels: entries{"a": "own"}}.Add(bridge.Metadata{Labels: entries{"a": "other", "b": "new"}})
	assert.Equal(t, entries{"a": "own", "b": "new"}, sum.Labels)
	assert.EqualError(t, problems, "labels.a: would overwrite a key that the bridge publishes; choose another key")
}

func TestBasepathJoinsWithoutASeparator(t *testing.T) {
	for written, want := range (entries{"": "", "/": "", ".": "", "./": "", "gitops": "gitops/", "/gitops/": "gitops/", `a\b`: "a/b/", "./a//b": "a/b/"}) {
		repo := bridge.Repo{Basepath: written}.WithDefaults("other")
		assert.Equal(t, want, repo.Basepath, written)
		assert.Equal(t, ".", repo.Path)
		assert.Equal(t, repo, repo.WithDefaults("other"))
	}
}

func TestRepoURLs(t *testing.T) {
	token := "ghp_" + strings.Repeat("x", 36)
	for url, want := range (entries{
		"https://example.com/a.git":             "",
		"https://org@dev.azure.com/org/p/_git/": "",
		"git@example.com:a/b.git":               "",
		"ssh://git@example.com:2222/a.git":      "",
		"file:///srv/repo":                      "",
		"":                                      "is required",
		"example.com/a":                         "is not a Git URL",
		"https://me:hunter2@example.com/a":      "holds a credential",
		"https://me:hunter2%zz@example.com/a":   "holds a credential",
		"https://example.com/a?token=hunter2":   "holds a credential",
		"https://" + token + "@example.com/a":   "holds a credential",
	}) {
		problems := bridge.Repo{URL: url}.Validate()
		if want == "" {
			assert.Empty(t, problems, url)
			continue
		}
		assert.ErrorContains(t, problems.Err(), want, url)
		assert.NotContains(t, problems.Error(), "hunter2")
		assert.NotContains(t, problems.Error(), token)
	}
	assert.ErrorContains(t, bridge.Repo{URL: "https://example.com/a", Path: "a/../../b"}.Validate().Err(), "path: \"a/../../b\" leads out")
}

func TestSuggest(t *testing.T) {
	known := []string{"natGateways", "zones", "cidr"}
	assert.Equal(t, "did you mean natGateways?", bridge.Suggest("nat_gateway", known))
	assert.Equal(t, "did you mean cidr?", bridge.Suggest("CIDR", known))
	assert.Equal(t, "use one of cidr, natGateways, zones", bridge.Suggest("colour", known))
}
