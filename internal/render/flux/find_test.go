package flux_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

const application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}}"

func fluxInstance(path string) string {
	return manifest("fluxcd.controlplane.io/v1", "FluxInstance", "flux", "spec: {sync: {kind: GitRepository, url: '"+repoURL+"', ref: refs/heads/main, path: "+path+"}}")
}

// pointedAt returns an overlay, two folders deep, that gives the base's flux-system its path and a variable.
func pointedAt(folder string) string {
	return `{resources: [../../base], patches: [{target: {kind: Kustomization, name: flux-system}, patch: "- {op: replace, path: /spec/path, value: ./` + folder +
		`}\n- {op: add, path: /spec/postBuild, value: {substitute: {FOLDER: apps}}}"}]}`
}

func TestClustersAreFoundOrGiven(t *testing.T) {
	apps := kustomization("apps", ours+"path: ./apps")
	two := files{syncFile: gotkSync("clusters/dev"), "clusters/prod/flux-system/gotk-sync.yaml": "# For flux bootstrap to fill in.", "vars.yaml": configMap("a", ""), "argo.yaml": application}
	for name, c := range map[string]struct {
		files               files
		given, want, others string
	}{
		"by flux bootstrap's files":   {files: two, want: "dev=clusters/dev prod=clusters/prod"},
		"in a given folder":           {files: two, given: "clusters", want: "dev=clusters/dev prod=clusters/prod"},
		"by a given file of theirs":   {files: two, given: syncFile, want: "dev=clusters/dev"},
		"with more that was applied":  {files: two, given: "vars.yaml clusters/prod argo.yaml", want: "prod=clusters/prod,vars.yaml", others: "argo.yaml"},
		"not where nothing is Flux's": {files: two, given: "vars.yaml argo.yaml", others: "vars.yaml argo.yaml"},
		"by a FluxInstance":           {files: files{"setup/flux.yaml": fluxInstance("k8s/main/cluster"), "k8s/main/cluster/a.yaml": apps}, want: "main=k8s/main/cluster"},
		"by the values of the operator's chart": {want: "cluster=kubernetes/flux", files: files{
			"apps/flux.yaml": release("flux", "values: {instance: {sync: {url: a, path: kubernetes/flux}}}"), "kubernetes/flux/a.yaml": apps,
		}},
		"by what no Kustomization leads to": {want: "a=clusters/a b=clusters/b", files: files{
			"clusters/a/apps.yaml": apps, "clusters/a/more/b.yaml": kustomization("b", ours), "clusters/b/kustomization.yaml": "resources: [../../base]",
			"base/kustomization.yaml": "resources: [apps.yaml]", "base/apps.yaml": apps, "apps/inner.yaml": kustomization("inner", ours+"path: inner"),
			".old/a.yaml": apps, "chart/Chart.yaml": "", "chart/templates/a.yaml": apps,
		}},
		"by the overlays that point a shared base at themselves": {want: "dev=envs/dev prod=envs/prod", files: files{
			"base/flux-system/gotk-sync.yaml": gotkSync("./set-by-each"), "base/kustomization.yaml": "resources: [flux-system/gotk-sync.yaml]",
			"envs/dev/kustomization.yaml": pointedAt("envs/dev"), "envs/prod/kustomization.yaml": pointedAt("envs/prod"),
		}},
		"not by a patch": {want: "dev=dev", files: files{
			"dev/a.yaml": apps, "dev/kustomization.yaml": "{resources: [a.yaml], patches: [{path: ../patches/a.yaml}]}", "patches/a.yaml": apps,
		}},
		"by a given overlay":            {files: files{"b/kustomization.yaml": "resources: [../base/a.yaml]", "base/a.yaml": apps}, given: "b", want: "b=b"},
		"as one, if no name is shared":  {files: files{"a.yaml": apps, "b.yaml": kustomization("b", ours)}, given: "a.yaml b.yaml", want: "a=a.yaml,b.yaml"},
		"by whole paths, if names meet": {files: files{"eu/prod/a.yaml": apps, "us/prod/a.yaml": apps}, given: "eu/prod us/prod", want: "eu-prod=eu/prod us-prod=us/prod"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, err := source.Open(write(t, t.TempDir(), c.files))
			require.NoError(t, err)
			defer func() { _ = repo.Close() }()
			clusters, others, err := flux.FindClusters(repo, strings.Fields(c.given))
			require.NoError(t, err)
			var got []string
			for _, cluster := range clusters {
				got = append(got, cluster.Stack+"="+strings.Join(cluster.RootPaths, ","))
			}
			assert.Equal(t, []string{c.want, c.others}, []string{strings.Join(got, " "), strings.Join(others, " ")})
		})
	}
}

func TestEachKindOfRootLeadsToTheObjects(t *testing.T) {
	apps, out := kustomization("apps", ours+"path: ./apps"), configMap("out", "a: reached")
	for name, c := range map[string]struct {
		files files
		given []string
		gaps  []string
	}{
		"a template for flux bootstrap": {files: files{syncFile: "", "clusters/dev/a.yaml": apps, "apps/a.yaml": out}},
		"a FluxInstance":                {files: files{"flux.yaml": fluxInstance("dev"), "dev/a.yaml": apps, "apps/a.yaml": out}},
		"a file applied by hand":        {files: files{"root.yaml": apps, "notes.yaml": "not: an object", "apps/a.yaml": out}},
		"variables applied by hand": {given: []string{"clusters/dev", "vars.yaml"}, files: files{
			syncFile: "", "vars.yaml": configMap("vars", "A: reached"), "apps/a.yaml": configMap("out", "a: '${A}'"),
			"clusters/dev/a.yaml": kustomization("apps", ours+"path: apps, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"),
		}},
		"a source that something else makes": {gaps: []string{"^assumed: .*flux-system/mine"}, files: files{
			"dev/a.yaml": kustomization("apps", "sourceRef: {kind: GitRepository, name: mine}, path: apps"), "apps/a.yaml": out,
		}},
		"an overlay that syncs itself, with its variables": {files: files{
			"base/sync.yaml": gotkSync("./set-by-each"), "base/a.yaml": kustomization("apps", ours+"path: './${FOLDER}'"), "apps/a.yaml": out,
			"base/kustomization.yaml": "resources: [sync.yaml, a.yaml]", "envs/dev/kustomization.yaml": pointedAt("envs/dev"),
		}},
		"a repository within the repository": {gaps: []string{"^assumed: .*start from repos/system"}, files: files{
			"repos/system/" + syncFile: gotkSync("./clusters/dev"), "repos/system/clusters/dev/a.yaml": apps, "repos/system/apps/a.yaml": out,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			got := renderCluster(t, write(t, t.TempDir(), c.files), c.given...)
			got.hasGaps(c.gaps...)
			assert.Contains(t, got.object("ConfigMap", "out"), "reached")
		})
	}
}

func TestAPartOfACheckoutIsRefusedWithTheWayOut(t *testing.T) {
	generator := manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "split",
		"spec: {sources: [{alias: a, kind: GitRepository, name: flux-system}], artifacts: [{name: a, copy: [{from: '@a/apps/**', to: '@artifact/'}]}]}")
	for _, tree := range []files{nil, {syncFile: "", "clusters/dev/a.yaml": generator}} {
		dir := bootstrapped(t, tree)
		git(t, dir, "init -q")
		repo, err := source.Open(filepath.Join(dir, "clusters"))
		require.NoError(t, err)
		_, _, err = flux.FindClusters(repo, nil)
		assert.ErrorContains(t, err, "is only a part of it; run with --repo ")
		require.NoError(t, repo.Close())
	}
}
