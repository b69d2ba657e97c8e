package argocd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func clusterSecret(name, server string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: %s, labels: {argocd.argoproj.io/secret-type: cluster, web: "true"}}
stringData: {name: %[1]s, server: '%s'}
`, name, server)
}

func findRoots(t *testing.T, dir string, given []string, secrets string) ([]*inventory.Cluster, error) {
	t.Helper()
	repo, err := source.Open(dir)
	require.NoError(t, err)
	defer func() { require.NoError(t, repo.Close()) }()
	var clusters []*inventory.Cluster
	if secrets != "" {
		clusters, err = inventory.ReadSecrets("secrets.yaml", strings.NewReader(secrets))
		require.NoError(t, err)
	}
	return argocd.FindRoots(newStore(t), repo, given, clusters)
}

func TestRootsAndClustersAreFoundInABareRepository(t *testing.T) {
	const project = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: shop}\n"
	web, labelled, prod := app("web", "path: web"), set("web", selecting("web"), ""), clusterSecret("prod", "https://prod.example.com")
	needy := with(chart("root", ""), files{"root/templates/a.yaml": app("web", `path: {{ required "a folder" .Values.folder }}`)})
	for name, c := range map[string]struct {
		files   files
		given   []string
		secrets string
		// clusters has each one's name and roots.
		clusters, want, findings []string
	}{
		"an app of apps, with a project that was applied by hand": {
			files:    files{"root.yaml": app("root", "path: apps"), "apps/a.yaml": web, "projects/a.yaml": project, "docs/a.yaml": app("sample", "path: none")},
			clusters: []string{"in-cluster [root.yaml projects/a.yaml]"}, want: []string{"root 1", "root > web 1"},
		},
		"a root among what it deploys": {
			files:    files{"apps/a.yaml": web, "apps/root.yaml": app("root", "path: apps")},
			clusters: []string{"in-cluster [apps/root.yaml]"}, want: []string{"root 2", "root > web 1"},
		},
		"a root that Git then changes": {
			files:    files{"first.yaml": app("root", "path: apps"), "apps/a.yaml": web, "apps/root.yaml": app("root", "path: apps, directory: {recurse: true}")},
			given:    []string{"first.yaml"},
			clusters: []string{"in-cluster [first.yaml]"}, want: []string{"root 2", "web 1"},
		},
		"a folder that is given, with values and a chart in it": {
			files: with(chart("apps/chart", app("other", "path: none")), files{"apps/a.yaml": web, "apps/web/values.yaml": "extra:\n- apiVersion: v1\n  kind: Pod\n  metadata: {}"}),
			given: []string{"apps"}, clusters: []string{"in-cluster [apps]"}, want: []string{"web 1"},
		},
		"Applications with no root, of which two share a name": {
			files:    files{"apps/a.yaml": web, "apps/b.yaml": web},
			clusters: []string{"in-cluster [apps/a.yaml apps/b.yaml]"}, want: []string{"web 1", "web 1"}, findings: []string{"^error duplicate-name", "^error duplicate-name"},
		},
		"an overlay for each Argo CD": {
			files: files{
				"base/a.yaml": web, "base/kustomization.yaml": "resources: [a.yaml]", "envs/dev/kustomization.yaml": "resources: [../../base]",
				"envs/prod/kustomization.yaml": "{resources: [../../base], patches: [{path: a.yaml}]}", "envs/prod/a.yaml": web, "envs/prod/secret.yaml": prod,
			},
			clusters: []string{"envs-dev [envs/dev]", "envs-prod-prod []", "envs-prod [envs/prod]"}, want: []string{"web 1", "web 1"},
		},
		"a chart, when there is nothing else": {
			files: chart("root", web), clusters: []string{"in-cluster [root]"}, want: []string{"web 1"}, findings: []string{"^note root .*with its default values"},
		},
		"a chart that needs values, with a file of them for each Argo CD": {
			files:    with(needy, files{"root/values-dev.yaml": "folder: web", "root/values-prod.yaml": "folder: wbe", "root/values-labels.yaml": "a: b", "tests/a.yaml": web}),
			clusters: []string{"root-dev [root/values-dev.yaml]", "root-prod [root/values-prod.yaml]"}, want: []string{"web 1", "web"},
			findings: []string{"^error source .*the folder wbe", "^note root root/Chart.yaml: .*with one of its value files"},
		},
		"a value file that is given": {
			files: with(needy, files{"root/east.yaml": "folder: web"}), given: []string{"root/east.yaml"},
			clusters: []string{"in-cluster [root/east.yaml]"}, want: []string{"web 1"}, findings: []string{"^note root"},
		},
		"one that does not parse": {
			files: with(needy, files{"root/east.yaml": "folder: web\na: b: c"}), given: []string{"root/east.yaml"},
			clusters: []string{"in-cluster [root/east.yaml]"}, findings: []string{"^error source root/east.yaml:2: Helm cannot read these values: mapping"},
		},
		"a patch that its overlay no longer names": {
			files: files{
				"base/a.yaml": web, "base/kustomization.yaml": "resources: [a.yaml]", "dev/kustomization.yaml": "resources: [../base]",
				"dev/patches/old.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: old}, spec: {goTemplate: true}}",
			},
			clusters: []string{"in-cluster [dev]"}, want: []string{"web 1"}, findings: []string{"^note root : no root leads to the Applications of dev/patches/old.yaml"},
		},
		"Applications that are turned off": {
			files: files{
				"root.yaml": app("root", "path: apps"), "apps/a.yaml": app("more", "path: more"), "apps/old/a.yaml": app("old", "path: none"),
				"more/kustomization.yaml": "resources: [a.yaml] # b.yaml", "more/a.yaml": web, "more/b.yaml": app("b", "path: none"),
			},
			clusters: []string{"in-cluster [root.yaml]"}, want: []string{"root > more 1", "root 1", "root > more > web 1"},
			findings: []string{"^note root : no root leads to the Applications of apps/old/a.yaml, more/b.yaml, so"},
		},
		"a chart of Applications that nothing installs, beside one that something does": {
			files:    with(chart("idle", app("idle", "path: none")), chart("used", web), files{"a.yaml": app("used", "path: used")}),
			clusters: []string{"in-cluster [a.yaml]"}, want: []string{"used 1", "used > web 1"}, findings: []string{"^note root : no root leads to the Applications of idle, so"},
		},
		"an overlay that inflates a chart of Applications": {
			files:    with(chart("boot/charts/all", web), files{"boot/kustomization.yaml": "helmCharts: [{name: all}]", "stray.yaml": app("stray", "path: web")}),
			clusters: []string{"in-cluster [boot stray.yaml]"}, want: []string{"stray 1", "web 1"},
		},
		"one whose chart is published, and not at hand": {
			files:    files{"boot/kustomization.yaml": "helmCharts: [{name: argocd-apps, repo: 'https://charts.example.com', version: 1.0.0}]"},
			clusters: []string{"in-cluster [boot]"}, findings: []string{"^error root boot: nothing was read.*--fetch", "^not-checked kustomize"},
		},
		"a set for other clusters than the repository has Secrets of": {
			files:    files{"a.yaml": labelled, "b.yaml": set("db", selecting("db"), ""), "clusters/prod.yaml": prod},
			clusters: []string{"prod []", "in-cluster [a.yaml b.yaml]"}, want: []string{"web-prod 1"}, findings: []string{"^not-checked root b.yaml:1: .*select none of the clusters.*--secret"},
		},
		"the same, when the Secrets are given": {
			files: files{"a.yaml": labelled, "b.yaml": set("db", selecting("db"), "")}, secrets: prod,
			clusters: []string{"prod []", "in-cluster [a.yaml b.yaml]"}, want: []string{"web-prod 1"},
		},
		"Applications for a cluster that has no Secret here": {
			files:    files{"a.yaml": strings.ReplaceAll(web+"---\n"+app("db", "path: web"), "kubernetes.default.svc", "prod.example.com")},
			clusters: []string{"in-cluster [a.yaml]"}, want: []string{"db 1", "web 1"}, findings: []string{"^not-checked source : .*prod.example.com.*--secret"},
		},
		"a Git generator that matches nothing": {
			files:    files{"a.yaml": web, "b.yaml": set("teams", "git: {repoURL: '"+repoURL+"', revision: HEAD, directories: [{path: taems/*}]}", "")},
			clusters: []string{"in-cluster [a.yaml b.yaml]"}, want: []string{"web 1"}, findings: []string{"^note manifest b.yaml:1: ApplicationSet teams makes no Application"},
		},
		"a template of Terraform's": {
			files:    files{"a.yaml": web, "terraform/root.yaml": app("root", "path: '${path}'")},
			clusters: []string{"in-cluster [a.yaml]"}, want: []string{"web 1"},
		},
		"idpbuilder's packages": {
			files:    files{"packages/a.yaml": app("root", "repoURL: 'cnoe://apps', path: ."), "packages/apps/a.yaml": web},
			clusters: []string{"in-cluster [packages/a.yaml]"}, want: []string{"root 1", "root > web 1"},
		},
		"a Secret in a file": {
			files:    files{"a.yaml": labelled, "clusters/prod.yaml": prod},
			clusters: []string{"prod []", "in-cluster [a.yaml]"}, want: []string{"web-prod 1"},
		},
		"a Secret that a chart makes": {
			files:    with(chart("clusters", prod), files{"a.yaml": labelled, "b.yaml": app("clusters", "path: clusters")}),
			clusters: []string{"prod []", "in-cluster [a.yaml b.yaml]"}, want: []string{"web-prod 1", "clusters 1"},
		},
		"a Secret that is given, and not the repository's": {
			files: files{"a.yaml": labelled, "clusters/prod.yaml": prod}, secrets: clusterSecret("hub", "https://kubernetes.default.svc"),
			clusters: []string{"hub [a.yaml]"}, want: []string{"web-hub 1"},
		},
		"no Secret, for a set that needs one": {
			files: files{"a.yaml": labelled}, clusters: []string{"in-cluster [a.yaml]"}, findings: []string{"^error root a.yaml:1: no Application was made.*--secret"},
		},
		"no Secret, for a set that reads one": {
			files:    files{"a.yaml": set("web", "", "{{.metadata.labels.team}}")},
			clusters: []string{"in-cluster [a.yaml]"}, findings: []string{"^not-checked missing-key .*--secret"},
		},
		"nothing of Argo CD's": {files: files{"projects/a.yaml": project}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := write(t, t.TempDir(), with(c.files))
			git(t, dir, "init -q", "remote add origin git@example.com:platform")
			clusters, err := findRoots(t, dir, c.given, c.secrets)
			require.NoError(t, err)
			var got []string
			for _, cluster := range clusters {
				got = append(got, fmt.Sprint(cluster.Stack, " ", cluster.RootPaths))
			}
			require.Equal(t, c.clusters, got)
			fleet := renderFleet(t, dir, clusters...)
			assert.Equal(t, c.want, chains(fleet))
			expectFindings(t, fleet, c.findings...)
		})
	}
}

func TestSecretsAreNotGivenToOneOfSeveralArgoCDsByChance(t *testing.T) {
	dir := write(t, t.TempDir(), with(files{"dev/a.yaml": app("web", "path: web"), "prod/a.yaml": app("web", "path: web")}))
	_, err := findRoots(t, dir, nil, clusterSecret("hub", "https://kubernetes.default.svc"))
	assert.ErrorContains(t, err, "(dev/a.yaml, prod/a.yaml); name those for these Secrets with --root")
}

func TestACheckoutWithNoRemoteIsKnownByItsPaths(t *testing.T) {
	const theirs = "https://example.com/vendor/tool.git"
	generator := "matrix: {generators: [{clusters: {}}, {git: {repoURL: '" + repoURL + "', revision: HEAD, directories: [{path: teams/*}]}}]}"
	for name, tree := range map[string]files{
		"an Application's": {
			"a.yaml": app("web", "path: web") + "---\n" + app("shop", "path: shop") + "---\n" + app("tool", "repoURL: '"+theirs+"', path: web"), "shop/a.yaml": configMap("shop"),
		},
		"a Git generator's": {"a.yaml": set("web", generator, ""), "teams/shop/a.yaml": ""},
		"a value file's": {
			"a.yaml": strings.Replace(app("web", "ref: values"), "source: {ref: values, repoURL: '"+repoURL+"'}",
				"sources: [{ref: values, repoURL: '"+repoURL+"'}, {repoURL: 'https://example.com', chart: web, targetRevision: 1.0.0, helm: {valueFiles: [$values/web/a.yaml]}}]", 1),
		},
	} {
		t.Run(name, func(t *testing.T) {
			clusters, err := findRoots(t, write(t, t.TempDir(), with(tree)), nil, "")
			require.NoError(t, err)
			assert.Equal(t, map[string]string{repoURL: "."}, clusters[0].RepoURLs)
		})
	}
}

func TestAFolderMayBePushedAsARepositoryThatAClusterPublishes(t *testing.T) {
	const pushed = "https://example.com/fleet-addons.git"
	secret := strings.Replace(clusterSecret("hub", "https://kubernetes.default.svc"), "labels:", "annotations: {addons_repo_url: '"+pushed+"'}, labels:", 1)
	dir := write(t, t.TempDir(), files{
		"root.yaml": app("web", "repoURL: '"+pushed+"', path: charts/web"), "gitops/addons/charts/web/a.yaml": configMap("meant"), "gitops/teams/charts/web/a.yaml": configMap("other"),
	})
	clusters, err := findRoots(t, dir, []string{"root.yaml"}, secret)
	require.NoError(t, err)
	fleet := renderFleet(t, dir, clusters...)
	expectFindings(t, fleet, "^note root gitops/addons: this folder is taken for "+pushed)
	assert.Equal(t, "meant", fleet.Clusters[0].Units[0].Objects[0].Name)
}

func TestChartsThatNeedValuesAreNotGuessedAt(t *testing.T) {
	_, err := findRoots(t, write(t, t.TempDir(), with(chart("a", app("a", "path: web")), chart("b", app("b", "repoURL: 'https://example.com', chart: b")))), nil, "")
	assert.ErrorContains(t, err, "made by charts (a, b)")
}
