package integration

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer/clustersecret"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// A set as the Terraform bridge's examples have it: losing the Secret deletes the workload.
const fragileSet = `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: workloads}
spec:
  generators: [{clusters: {selector: {matchLabels: {environment: legacy}}}}]
  template:
    metadata: {name: "workload-{{name}}"}
    spec:
      project: default
      destination: {server: "{{server}}", namespace: default}
      source:
        repoURL: "{{metadata.annotations.addons_repo_url}}"
        targetRevision: "{{metadata.annotations.addons_repo_revision}}"
        path: workload
        kustomize: {commonAnnotations: {role: "{{metadata.annotations.default_iam_role_arn}}"}}
      syncPolicy: {automated: {}}
`

// What the manual has a team put in the place of what it hands over.
const forget = `
removed {
  from = kubernetes_secret_v1.cluster
  lifecycle {
    destroy = false
  }
}
removed {
  from = kubernetes_manifest.root
  lifecycle {
    destroy = false
  }
}
`

type liveObject struct {
	metav1.ObjectMeta `json:"metadata"`
}

func (d deployment) look(t *testing.T, args ...string) (object liveObject) {
	t.Helper()
	require.NoError(t, d.open(t).Cluster.Get(t.Context(), &object, args...))
	return object
}

// specs returns each Application's UID and spec, by name.
func (a argo) specs() map[string]string {
	specs := map[string]string{}
	for name, app := range a.applications() {
		specs[name] = string(app.UID) + string(app.Spec)
	}
	return specs
}

func TestExistingCluster(t *testing.T) {
	d := newDeployment(t, "legacy")
	dir := t.TempDir()
	writeUnder(t, dir, "sets/workloads.yaml", fragileSet)
	writeUnder(t, dir, "workload/kustomization.yaml", "configMapGenerator: [{name: shop, options: {disableNameSuffixHash: true}}]")
	repository, err := d.sandbox.NewRepository(t.Context(), dir)
	require.NoError(t, err)
	d = d.with(settings{
		"aws:region": "us-west-2", "environments.legacy": map[string]any{"addons": map[string]any{"aws-load-balancer-controller": false}},
		"cluster.existing": true, "cluster.oidcProvider": "create",
		"gitops.repos.addons.url": repository.URL(), "gitops.repos.addons.path": "sets",
	})
	tofu := d.newOpenTofu(t)
	tofu.apply(t, "cluster")
	roles := func() string { return d.aws(t, "iam list-roles --query Roles[].RoleName") }
	theirs := roles()
	var published liveObject

	step(t, "on aws-auth alone, what needs an access entry is refused", func(t *testing.T) {
		assert.Contains(t, d.with(settings{"gitops.mode": "hub"}).refusal(t), "aws eks update-cluster-config")
	})

	step(t, "it is bridged, and a destroy removes the roles and nothing that pods depend on", func(t *testing.T) {
		d.up(t)
		require.NoError(t, d.open(t).StartArgoCD(t.Context()))
		d.eventually(t, func(a argo) { a.requireSynced("workload-legacy") })
		published = d.look(t, "--namespace=argocd", "secret/legacy")
		require.Contains(t, roles(), "legacy-us-west-2-role-default")
		kept := func() string {
			return d.administer(t, "get", "--output=jsonpath={.items[*].metadata['uid','deletionTimestamp']}", "--namespace=argocd",
				"secret/legacy", "configmap/cluster-metadata", "applicationset/cluster-addons", "application/workload-legacy") +
				d.administer(t, "get", "--output=jsonpath={.items[*].metadata['uid','deletionTimestamp']}", "configmap/shop", "configmap/environment")
		}
		before := kept()

		_, err := d.destroy(t)
		require.NoError(t, err)
		assert.Equal(t, theirs, roles())
		assert.Equal(t, before, kept())
		assert.Equal(t, published.Annotations["oidc_provider_arn"], d.aws(t, "iam list-open-id-connect-providers --query OpenIDConnectProviderList[].Arn"))
	})

	var terraforms liveObject
	var specs map[string]string
	variables := []string{"-var=kubeconfig=" + d.open(t).Cluster.Kubeconfig, "-var=repository=" + repository.URL()}
	step(t, "OpenTofu makes the Secret and the root", func(t *testing.T) {
		d.aws(t, "eks update-cluster-config --name legacy --access-config authenticationMode=API_AND_CONFIG_MAP")
		d.administer(t, "delete", "--namespace=argocd", "applicationset/cluster-addons", "secret/legacy", "configmap/cluster-metadata")
		d.administer(t, "delete", "configmap/environment")
		d.eventually(t, func(a argo) { require.Empty(a, a.applications()) })
		tofu.apply(t, "bridge", variables...)
		terraforms = d.look(t, "--namespace=argocd", "secret/in-cluster")
		d.eventually(t, func(a argo) {
			a.requireSynced("workload-in-cluster")
			specs = a.specs()
		})
		require.Len(t, specs, 2)
	})

	imported := t.TempDir()
	step(t, "the Secret is imported, and OpenTofu forgets it", func(t *testing.T) {
		source, err := importer.Read(strings.NewReader(d.administer(t, "get", "--namespace=argocd", "secret/in-cluster", "--output=yaml")))
		require.NoError(t, err)
		target := importer.Target{Dir: imported, Stack: d.name}
		draft, err := clustersecret.Convert(source, clustersecret.Options{Target: target})
		require.NoError(t, err)
		report, err := importer.Write(draft, target)
		require.NoError(t, err)
		assert.Empty(t, report.Dropped)

		writeUnder(t, tofu.modules, "bridge/bridge.tf", forget)
		assert.Contains(t, tofu.apply(t, "bridge", variables...), "0 destroyed, 2 forgotten")
	})
	d.dir, d.settings = imported, settings{}
	rootSelector := func() string {
		return d.administer(t, "get", "--namespace=argocd", "applicationset/cluster-addons", "--output=jsonpath={.spec.generators[0].clusters.selector.matchLabels}")
	}

	step(t, "the first preview reports the keys that would be lost or changed, although a new role's ARN is unknown", func(t *testing.T) {
		refusal := d.with(settings{
			"annotations.cost_center": nil, "annotations.unused": "y", "roles.new": map[string]any{"namespace": "shop", "serviceAccount": "new"},
		}).refusal(t)
		assert.Equal(t, []string{"annotations.cost_center would be lost", "annotations.unused would change"},
			regexp.MustCompile(`\S+ would (be lost|change)`).FindAllString(refusal, 2))
		assert.NotRegexp(t, `(aws|oidc|default|argocd)_\w+ would`, refusal)
		assert.Equal(t, theirs, roles())
	})

	step(t, "once the new access entry is honoured, an update refuses the same", func(t *testing.T) {
		d.setFaults(t, emulator.Fault{Action: "TokenReview", After: "AssociateAccessPolicy", Times: 3})
		defer d.setFaults(t)
		_, err := d.with(settings{"annotations.cost_center": nil}).open(t).Up(t.Context())
		assert.True(t, d.allFaultsHit(t))
		require.ErrorContains(t, err, "annotations.cost_center would be lost")
		assert.Equal(t, terraforms, d.look(t, "--namespace=argocd", "secret/in-cluster"))
		assert.JSONEq(t, `{"environment": "legacy"}`, rootSelector())
	})

	step(t, "as imported, the Secret keeps its UID and its keys, and every Application its spec", func(t *testing.T) {
		assert.NotContains(t, strings.Join(d.up(t).changes(), "\n"), "Release")
		adopted := d.look(t, "--namespace=argocd", "secret/in-cluster")
		assert.Equal(t, terraforms.UID, adopted.UID)
		assert.Subset(t, adopted.Labels, terraforms.Labels)
		assert.Subset(t, adopted.Annotations, terraforms.Annotations)
		assert.Equal(t, published.Annotations["oidc_provider"], adopted.Annotations["oidc_provider"])
		assert.JSONEq(t, `{"environment": "legacy", "cluster_name": "in-cluster"}`, rootSelector())
		d.eventually(t, func(a argo) { require.Equal(a, specs, a.specs()) })
	})

	d = d.with(settings{"addons.keda": true, "annotations.cost_center": nil})
	step(t, "what OpenTofu wrote is now the stack's to change and remove", func(t *testing.T) {
		assert.ElementsMatch(t, []string{"update kubernetes:core/v1:SecretPatch", "update kubernetes:core/v1:ConfigMap"}, d.up(t).changes())
		adopted := d.look(t, "--namespace=argocd", "secret/in-cluster")
		assert.Equal(t, "true", adopted.Labels["enable_keda"])
		assert.NotContains(t, adopted.Annotations, "cost_center")

		_, err := d.destroy(t)
		require.NoError(t, err)
		assert.Equal(t, adopted, d.look(t, "--namespace=argocd", "secret/in-cluster"))
		d.eventually(t, func(a argo) { require.Equal(a, specs, a.specs()) })
	})

	d.administer(t, "delete", "--namespace=argocd", "configmap/cluster-metadata")
	d.administer(t, "delete", "configmap/environment")
	more := d.withOwnAddon(t).with(settings{"addons.karpenter": true, "annotations.unused": nil, "gitops.adopt.accept": []any{"unused"}})
	var warnings string
	step(t, "adopted again with a key let go and an add-on of the team's own", func(t *testing.T) {
		warnings = strings.Join(more.up(t).Warnings, "\n")
		assert.NotContains(t, d.look(t, "--namespace=argocd", "secret/in-cluster").Annotations, "unused")
		more.assertOwnAddonWorks(t, "in-cluster")
	})

	step(t, "Karpenter's node role outlives a destroy, and goes by the commands in the warning", func(t *testing.T) {
		_, err := more.destroy(t)
		require.NoError(t, err)
		require.Contains(t, roles(), "karpenter")
		for _, command := range regexp.MustCompile(`(?m)^ +aws ((?:eks|iam) .+)$`).FindAllStringSubmatch(warnings, -1) {
			d.aws(t, "%s", command[1])
		}
		assert.Equal(t, theirs, roles())
	})

	t.Run("other clusters register from a kubeconfig", func(t *testing.T) { registerOthers(t, d) })
}
