package platform_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func TestWhatIsPublished(t *testing.T) {
	const text = "it's \"{{.x}}\"\n$(y): <z>"
	result := run(t, `
environment: prod
gitops: {name: in-cluster, namespace: gitops, repos: {addons: {url: "https://example.com/a", basepath: /gitops}}}
roles: {default: {namespace: shop, serviceAccount: app}}
labels: {team: shop}
annotations: {example.com/note: `+asJSON(t, text)+`}
contract: {baseDomain: example.com, namespaces: [shop, gitops, default], ingressEnabled: true}`)

	secret := find(t, result, "Secret", "").Inputs
	meta := secret["metadata"].(object)
	assert.Subset(t, meta, object{"name": "in-cluster", "namespace": "gitops"})
	assert.Equal(t, object{
		"argocd.argoproj.io/secret-type": "cluster", "cluster_name": "in-cluster", "aws_cluster_name": "dev",
		"environment": "prod", "kubernetes_version": "1.35", "team": "shop",
	}, meta["labels"])
	assert.Subset(t, meta["annotations"], object{"example.com/note": text, "addons_repo_basepath": "gitops/", "base_domain": "example.com"})
	assert.Equal(t, object{"name": "in-cluster", "server": "https://kubernetes.default.svc", "config": `{"tlsClientConfig":{"insecure":false}}`}, secret["stringData"])

	configMap := find(t, result, "ConfigMap", "metadata").Inputs
	assert.Equal(t, object{"name": "cluster-metadata", "namespace": "gitops", "labels": object{"gitops-bridge": "true"}}, configMap["metadata"])
	assert.Len(t, configMap["data"], len(meta["annotations"].(object)))
	assert.Subset(t, configMap["data"], object{
		"aws_account_id": "123456789012", "cluster_name": "in-cluster", "iam_role_arn": role + "dev-us-west-2-role-default", "example_com_note": text,
	})
	assert.Regexp(t, `^oidc\.eks\.us-west-2\.amazonaws\.com/id/\w+$`, configMap["data"].(object)["oidc_provider"])

	assert.JSONEq(t, `{"name":"prod","baseDomain":"example.com","serviceNamespace":"shop","ingressEnabled":true,"networkPoliciesEnforced":false}`,
		find(t, result, "ConfigMap", "shop").Inputs["data"].(object)["v1"].(string))
	namespaces := result.OfType("kubernetes:core/v1:NamespacePatch")
	assert.Len(t, namespaces, 2, "gitops and shop, once each")
	for _, namespace := range namespaces {
		assert.True(t, namespace.RetainOnDelete)
	}

	provider := find(t, result, "kubernetes", "target")
	assert.Subset(t, provider.Inputs, object{"enableSecretMutable": true, "enableConfigMapMutable": true})
	assert.Contains(t, provider.Inputs["clusterIdentifier"], "https://")
	assert.Equal(t, []string{"kubeconfig"}, provider.SecretInputs)
	assert.Equal(t, provider.URN, find(t, result, "Secret", "").Provider)
}

func TestArgoCDIsInstalledOnceAndLeftAlone(t *testing.T) {
	release := find(t, run(t, "gitops: {argocd: {values: {server: {replicas: 2}}}}"), "Release", "")
	assert.Subset(t, release.IgnoreChanges, []string{"chart", "version", "values", "repositoryOpts"})
	assert.True(t, release.RetainOnDelete)
	assert.Equal(t, object{"replicas": 2.0, "service": object{"type": "ClusterIP"}}, release.Inputs["values"].(object)["server"])

	assert.Empty(t, find(t, run(t, "gitops: {argocd: {upgrade: true}}"), "Release", "").IgnoreChanges)
	assert.Empty(t, run(t, "gitops: {argocd: {install: false}}").OfType(release.Type))
}

func TestChartSources(t *testing.T) {
	for settings, want := range map[string][3]any{
		`{repository: "https://example.com/charts", version: 8.0.0}`: {"argo-cd", "8.0.0", object{"repo": "https://example.com/charts"}},
		`{repository: "oci://example.com/charts/", version: 8.0.0}`:  {"oci://example.com/charts/argo-cd", "8.0.0", nil},
		`{chart: "oci://example.com/argo", version: 8.0.0}`:          {"oci://example.com/argo", "8.0.0", nil},
		`{chart: ./charts/argo-cd}`:                                  {"./charts/argo-cd", nil, nil},
	} {
		inputs := find(t, run(t, "gitops: {argocd: "+settings+"}"), "Release", "").Inputs
		assert.Equal(t, want, [3]any{inputs["chart"], inputs["version"], inputs["repositoryOpts"]}, settings)
	}
}

func TestTheRootSelectsOnlyThisCluster(t *testing.T) {
	const rootType = "kubernetes:argoproj.io/v1alpha1:ApplicationSet"
	assert.Empty(t, run(t, "").OfType(rootType))
	roots := run(t, `gitops: {argocd: {install: false}, repos: {addons: {url: "https://example.com/a"}}}`).OfType(rootType)
	require.Len(t, roots, 1)
	spec := roots[0].Inputs["spec"].(object)
	assert.JSONEq(t, `[{"clusters":{"selector":{"matchLabels":{"cluster_name":"dev"}}}}]`, asJSON(t, spec["generators"]))
	assert.Equal(t, object{"preserveResourcesOnDeletion": true}, spec["syncPolicy"])
}

func TestRepositoryCredentialsStaySecret(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----"
	c := cloud(t, `
gitops: {repos: {addons: {url: "https://example.com/a"}, ssh: {url: "git@example.com:b"}, app: {url: "https://example.com/c"}}}
credentials:
  repos:
    addons: {token: "hunter2\n"}
    ssh: {sshPrivateKey: `+asJSON(t, key)+`}
    app: {githubApp: {id: "1", installationId: 2, privateKey: `+asJSON(t, key)+`}}`)
	c.Secret = []string{"gitops-bridge:credentials"}
	result, err := c.Run(platform.Program)
	require.NoError(t, err)
	for name, want := range map[string]map[string]string{
		"addons": {"type": "git", "url": "https://example.com/a", "username": "git", "password": "hunter2"},
		"ssh":    {"type": "git", "url": "git@example.com:b", "sshPrivateKey": key + "\n"},
		"app":    {"type": "git", "url": "https://example.com/c", "githubAppID": "1", "githubAppInstallationID": "2", "githubAppPrivateKey": key + "\n"},
	} {
		secret, got := find(t, result, "Secret", "repo-"+name), map[string]string{}
		for field, encoded := range secret.Inputs["data"].(object) {
			value, err := base64.StdEncoding.DecodeString(encoded.(string))
			require.NoError(t, err)
			got[field] = string(value)
		}
		assert.Equal(t, want, got)
		assert.Equal(t, []string{"data"}, secret.SecretInputs)
		assert.True(t, result.Waits(find(t, result, "ApplicationSet", ""), secret))
	}
	assert.NotContains(t, asJSON(t, result), "hunter2")
}
