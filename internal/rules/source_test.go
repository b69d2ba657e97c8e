package rules_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "nginx:1.27"}]}}}
`

var layered = chart(`ignoreMissingValueFiles: true
valueFiles:
  - $values/{{.metadata.annotations.addons_repo_basepath}}environments/{{.metadata.labels.environment}}/addons/web/values.yaml
  - $values/{{.metadata.annotations.addons_repo_basepath}}clusters/{{.name}}/addons/web/values.yaml`)

func TestAValueFileThatNothingReadsIsFound(t *testing.T) {
	unread := func(name, says string) scenario {
		return scenario{set: set{source: layered}, files: files{name: "a: 1"}, want: []found{{finding.Warning, "unread-values", says, "a: 1"}}}
	}
	const meant = "did you mean clusters/dev/addons/web/values.yaml?"
	run(t, map[string]scenario{
		"one that is read":     {set: set{source: layered}, files: files{"clusters/dev/addons/web/values.yaml": "a: 1"}},
		"a folder too deep":    unread("environments/clusters/dev/addons/web/values.yaml", meant),
		"a misspelt cluster":   unread("clusters/dve/addons/web/values.yaml", meant),
		"a misspelt add-on":    unread("clusters/dev/addons/wbe/values.yaml", meant),
		"another ending":       unread("clusters/dev/addons/web/values.yml", meant),
		"another name":         unread("clusters/dev/addons/web/override.yaml", meant),
		"a chart's own values": {files: files{"charts/a/Chart.yaml": "name: a", "charts/a/ci/values.yaml": "a: 1"}},
		"that of an add-on that is off": {
			set:   set{generator: "clusters: {selector: {matchLabels: {a: b}}, values: {chart: web}}", source: strings.ReplaceAll(layered, "/web/", "/{{.values.chart}}/")},
			files: files{"clusters/dev/addons/web/values.yaml": "a: 1", "clusters/dev/addons/api/values.yaml": "b: 2"},
			want:  []found{{finding.Warning, "unread-values", "nothing reads", "b: 2"}},
		},
		"that of a stack with bad settings": {
			set: set{source: layered}, files: files{"clusters/prod/addons/web/values.yaml": "a: 1"},
			clusters: []*model.Cluster{cluster("dev"), {Cluster: &inventory.Cluster{Stack: "prod", Invalid: true}}},
		},
		"that of the real account, when ours is a stand-in": {
			set:   set{source: chart("valueFiles: ['$values/accounts/{{.metadata.annotations.aws_account_id}}/values.yaml']")},
			files: files{"accounts/210987654321/values.yaml": "a: 1"}, clusters: on(madeUpAccount),
			want: []found{{finding.NotChecked, "source", "stand-in", "valueFiles"}},
		},
	})
}

func TestWhatASourceNamesMustBeThere(t *testing.T) {
	valueFile := func(name string) set { return set{source: chart("valueFiles:\n  - " + name)} }
	run(t, map[string]scenario{
		"a value file":      {set: valueFile("$values/a.yaml"), want: []found{{finding.Error, "source", "a.yaml is not in the repository", "a.yaml"}}},
		"a ref":             {set: valueFile("$vals/a.yaml"), want: []found{{finding.Error, "source", "no source has ref: vals", "a.yaml"}}},
		"a folder":          {set: set{source: folder("web", "")}, want: []found{{finding.Error, "source", "web is not in the repository", "path:"}}},
		"a URL":             {set: valueFile("https://example.com/a.yaml"), want: []found{{finding.NotChecked, "source", "is a URL", "a.yaml"}}},
		"a repeated key":    {set: valueFile("$values/a.yaml"), files: files{"a.yaml": "a: 1\na: 2"}},
		"unreadable values": {set: valueFile("$values/a.yaml"), files: files{"a.yaml": "a: 1\nb: c: d"}, want: []found{{finding.Error, "source", "Helm cannot read", "b: c"}}},
		"unreadable inline": {set: set{source: inline("a: [")}, want: []found{{finding.Error, "source", "once they are filled in", "values:"}}},
		"a broken manifest": {set: set{source: folder("web", "")}, files: files{"web/a.yaml": "apiVersion: [v1\nkind: Pod\nmetadata: {}"}, want: []found{{finding.Error, "source", "cannot be read", ""}}},
		"one that Argo CD passes over": {
			set: set{source: folder("web", "")}, files: files{"web/a.yaml": "apiVersion: [v1"}, want: []found{{finding.Warning, "source", "passes over", ""}},
		},
		"an excluded one":    {set: set{source: folder("web", "directory: {recurse: true, exclude: '{old/*,x}'}")}, files: files{"web/old/a.yaml": "apiVersion: [v1"}},
		"a plugin":           {set: set{source: folder("web", "plugin: {name: cue}")}, files: files{"web/a.cue": ""}, want: []found{{finding.NotChecked, "source", "plugin", "path:"}}},
		"another repository": {set: set{source: "{repoURL: 'https://example.com/other', path: web}"}, want: []found{{finding.NotChecked, "source", "another repository", "path:"}}},
		"this one, over SSH": {set: set{source: "{repoURL: 'git@example.com:Platform', path: web}"}, files: files{"web/a.yaml": deployment}},
		"a broken set":       {files: files{sets + "bad.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec: ["}, want: []found{{finding.Error, "manifest", "", ""}}},
	})
}

func TestOverlaysAreBuilt(t *testing.T) {
	overlay := func(kustomization, edits string, want ...found) scenario {
		return scenario{
			set: set{source: folder("web/dev", edits)}, want: want,
			files: files{"web/dev/kustomization.yaml": kustomization, "web/base/kustomization.yaml": "resources: [web.yaml]", "web/base/web.yaml": deployment},
		}
	}
	run(t, map[string]scenario{
		"a sound one":    overlay("resources: [../base]", ""),
		"a missing file": overlay("resources: [../base, gone.yaml]", "", found{finding.Error, "kustomize", "gone.yaml", "path:"}),
		"the Application's own bad patch": overlay("resources: [../base]",
			"kustomize: {patches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/none/x, value: 1}'}]}",
			found{finding.Error, "kustomize", "/spec/none/x", "path:"}),
		"its own missing component": overlay("resources: [../base]", "kustomize: {components: [../none]}", found{finding.Error, "kustomize", "none", "path:"}),
		"which it may ignore":       overlay("resources: [../base]", "kustomize: {components: [../none], ignoreMissingComponents: true}"),
		"Helm inflation":            overlay("helmCharts: [{name: web}]", "", found{finding.Error, "kustomize", "the chart web has no repo", "path:"}),
	})
}

func TestAnApplicationIsDescribed(t *testing.T) {
	tree := files{
		setFile: set{source: layered, generator: selecting("enable_keda")}.String(), "clusters/dev/addons/web/values.yaml": "image: {repository: web, tag: latest}\nside: {image: bare}",
		sets + "api.yaml":        set{name: "api", source: folder("api", "kustomize: {images: ['nginx=example.com:5000/nginx:2']}")}.String(),
		"api/kustomization.yaml": "resources: [web.yaml]", "api/web.yaml": deployment,
	}
	c := cluster("dev", labelled(entries{"enable_keda": "true"}))
	expect(t, renderAndCheck(t, write(t, t.TempDir(), tree), c))
	require.Equal(t, []string{"api-dev", "web-dev"}, names(c))
	api, web := c.Units[0], c.Units[1]
	assert.Equal(t, model.Source{RepoURL: "https://charts.example.com", Chart: "web", Revision: "1.2.3", ValueFiles: []model.ValueFile{
		{Path: "environments/dev/addons/web/values.yaml", State: model.Absent}, {Path: "clusters/dev/addons/web/values.yaml", State: model.Found},
	}}, web.Main())
	assert.Equal(t, []any{"keda", "shop", []string{"web:latest"}}, []any{web.Addon, web.Namespace, web.Images})
	assert.Equal(t, []string{"example.com:5000/nginx:2"}, api.Images)

	tree["api/web.yaml"] = strings.Replace(deployment, "{name: web}", "{name: api}", 1)
	edited := cluster("dev", labelled(entries{"enable_keda": "true"}))
	renderAndCheck(t, write(t, t.TempDir(), tree), edited)
	assert.NotEqual(t, api.Digest, edited.Units[0].Digest)
}

func TestTheRootsFolderIsFoundFromWhereverARepositoryIsNamed(t *testing.T) {
	directories := "matrix: {generators: [{clusters: {}}, {git: {repoURL: '" + repoURL + "', revision: main, directories: [{path: gitops/apps/*}]}}]}"
	top := write(t, t.TempDir(), files{
		".git/HEAD": "", "gitops/" + setFile: set{source: layered}.String(), "gitops/clusters/dev/addons/web/values.yaml": "a: 1",
		"gitops/" + sets + "apps.yaml": set{name: "apps", generator: directories, source: folder("'{{.path.path}}'", "")}.String(), "gitops/apps/a/web.yaml": deployment,
		"gitops/" + sets + "exclude/root.yaml": set{name: "excluded"}.String(), "helm/values.yaml": "outside: the basepath",
	})
	under := func(basepath string) *model.Cluster {
		return cluster("dev", annotated(entries{"addons_repo_basepath": basepath}))
	}
	for _, dir := range []string{".", "gitops"} {
		c := under("gitops/")
		fleet := renderAndCheck(t, filepath.Join(top, dir), c)
		expect(t, fleet)
		require.Equal(t, []string{"apps-dev", "web-dev"}, names(c))
		assert.Equal(t, model.ValueFile{Path: "gitops/clusters/dev/addons/web/values.yaml", State: model.Found}, c.Units[1].Main().ValueFiles[1])
		assert.Equal(t, top, fleet.RepoDir)
	}

	t.Run("a bare folder of sets", func(t *testing.T) {
		c := under("gitops/")
		c.Labels["enable_keda"] = "true"
		expect(t, renderAndCheck(t, filepath.Join(top, "gitops/bootstrap"), c), found{finding.Warning, "unselected-addon", "keda", ""},
			found{finding.NotChecked, "root", "all that is there was read", ""})
		require.Equal(t, []string{"web-dev"}, names(c))
		assert.Equal(t, model.Unchecked, c.Units[0].Main().ValueFiles[1].State)
	})
	t.Run("a copy with a layout of its own", func(t *testing.T) {
		c := under("")
		expect(t, renderAndCheck(t, write(t, t.TempDir(), files{
			"sets/apps.yaml": set{name: "apps", generator: directories, source: folder("'{{.path.path}}'", "")}.String(), "gitops/apps/a/web.yaml": deployment,
		}), c), found{finding.NotChecked, "root", "all that is there was read", ""})
		assert.Equal(t, []string{"apps-dev"}, names(c))
	})
	t.Run("a checkout that lacks it", func(t *testing.T) {
		got := renderAndCheck(t, top, under("")).Findings[0]
		assert.Equal(t, []any{finding.Error, "root"}, []any{got.Severity, got.Rule})
	})
	t.Run("an empty folder", func(t *testing.T) {
		expect(t, renderAndCheck(t, t.TempDir(), under("")), found{finding.Error, "root", "no ApplicationSet", ""}, found{finding.NotChecked, "root", "", ""})
	})
}

func TestEachObjectOfAUnitHasItsOrigin(t *testing.T) {
	tree := files{
		setFile: set{source: folder("web/dev", "")}.String(), sets + "plain.yaml": set{name: "plain", source: folder("plain", "")}.String(),
		"web/dev/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: a}]", "web/base/kustomization.yaml": "resources: [web.yaml]",
		"web/base/web.yaml": deployment, "plain/a.yaml": "\n\n" + deployment,
	}
	for c, want := range map[*model.Cluster][]string{
		cluster("dev"):            {"plain-dev Deployment plain/a.yaml:3", "web-dev Deployment web/base/web.yaml", "web-dev ConfigMap web/dev/kustomization.yaml"},
		cluster("dev", underFlux): {"cluster-addons HelmRepository " + sets + "catalog/karpenter/release.yaml:2", "cluster-addons HelmRelease " + sets + "catalog/karpenter/release.yaml:7"},
	} {
		dir := write(t, t.TempDir(), map[string]files{inventory.ArgoCD: tree, inventory.Flux: fluxTree(trusted)}[c.Engine])
		renderAndCheck(t, dir, c)
		var got []string
		for _, u := range c.Units {
			for _, object := range u.Objects {
				got = append(got, fmt.Sprint(u.Name, " ", object.Kind, " ", strings.TrimPrefix(object.Origin.Where(), dir+"/")))
				assert.NotContains(t, object.JSON.Value(), "origin")
			}
		}
		assert.ElementsMatch(t, want, got)
	}
}
