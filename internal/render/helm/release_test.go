package helm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

type files = map[string]string

func asFS(texts files) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range texts {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func pack(t *testing.T, texts files) string {
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	require.NoError(t, err)
	w := tar.NewWriter(zipped)
	require.NoError(t, w.AddFS(asFS(texts)))
	require.NoError(t, w.Close())
	require.NoError(t, zipped.Close())
	return packed.String()
}

func chartYAML(name, version string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  is: |-\n    %s\n", name, value)
}

// open returns a repository with the chart web, and a store of the archives in its folder remote.
func open(t *testing.T, texts files) (*source.Store, *source.Repository) {
	t.Helper()
	all, dir := files{"web/Chart.yaml": chartYAML("web", "1.0.0")}, t.TempDir()
	maps.Copy(all, texts)
	require.NoError(t, os.CopyFS(dir, asFS(all)))
	repo, err := source.Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, repo.Close()) })
	return source.NewStore(t.Context(), source.Options{Charts: filepath.Join(dir, "remote")}), repo
}

var installer = origin.Place{File: "app.yaml", Line: 3}

func install(t *testing.T, texts files, r helm.Release) *model.Unit {
	t.Helper()
	store, repo := open(t, texts)
	u := &model.Unit{}
	var err error
	if r.Chart, err = helm.LoadFolder(store, repo, "web"); err != nil {
		helm.NoteMissing(u, err, r.Layers, installer)
		return u
	}
	r.Name, r.Namespace, r.Place = "shop", "prod", installer
	helm.InstallNow(u, r)
	return u
}

// shown returns each object's name, and what configMap gave it.
func shown(t *testing.T, u *model.Unit) (all []string) {
	t.Helper()
	require.Empty(t, u.Unread)
	for _, object := range u.Objects {
		var fields struct{ Data struct{ Is string } }
		require.NoError(t, object.Decode(&fields))
		all = append(all, strings.TrimSpace(object.Name+" "+fields.Data.Is))
	}
	return all
}

func layer(t *testing.T, text string) helm.Layer {
	values, err := helm.ParseValues([]byte(text))
	require.NoError(t, err)
	return helm.Layer{Values: values, Text: text, Place: origin.Place{File: "values.yaml"}}
}

func TestValuesAreLayeredAsHelmLayersThem(t *testing.T) {
	var here origin.Place
	chart := files{"web/values.yaml": "a: {b: 1, c: 2}", "web/templates/a.yaml": configMap("a", "{{ .Values }}")}
	list := layer(t, "l: [{k: 1}, {k: 2}]")
	for want, layers := range map[string][]helm.Layer{
		"map[a:map[b:1 c:2]]":                       nil,
		"map[a:map[c:true]]":                        {layer(t, "a: {b: null}\n---\na: {c: yes}")},
		"map[a:map[b:1e+06 c:1000000]]":             {{Values: helm.Values{"a": helm.Values{"b": 1000000}}}, helm.Set("a.c=1000000", here)},
		"map[l:[map[k:1] map[k:x,y]] m.n:[p q]]":    {list, helm.Set(`a=null,l[1].k=x\,y,m\.n={p,q}`, here)},
		"map[a:map[b:null c:x=y,z] l:[map[k:1] 0]]": {list, helm.SetString("a.b=null,l[1]=0", here), helm.SetFile("a.c", []byte("x=y,z"), here)},
	} {
		assert.Equal(t, []string{"a " + want}, shown(t, install(t, chart, helm.Release{Layers: layers})))
	}
	assert.Equal(t, layer(t, "l: [{k: 1}, {k: 2}]"), list, "a parameter does not change a file that other releases read")
	assert.Equal(t, []string{"a map[z:1]"}, shown(t, install(t, chart, helm.Release{Defaults: helm.Values{"z": 1}})))
}

func TestAChartSeesItsReleaseAndItsCluster(t *testing.T) {
	chart := files{"web/templates/a.yaml": configMap("{{ .Release.Name }}", `{{ .Release.Namespace }} {{ .Capabilities.KubeVersion }}`+
		`{{ range list "v1" "policy/v1/PodDisruptionBudget" "policy/v1beta1" "apiextensions.k8s.io/v1" "resource.k8s.io/v1" "example.com/v1" }} {{ $.Capabilities.APIVersions.Has . }}{{ end }}`)}
	for want, r := range map[string]helm.Release{
		"shop prod v1.24.0 true true true true false false": {KubeVersion: "1.24"},
		"shop prod v1.34.0 true true false true true true":  {KubeVersion: "1.34", APIVersions: []string{"example.com/v1"}},
		"shop prod v1.34.0 true true true true true false":  {KubeVersion: "1.34", HelmTemplate: true},
	} {
		assert.Equal(t, []string{want}, shown(t, install(t, chart, r)))
	}
}

func TestCRDsHooksAndListsBecomeObjects(t *testing.T) {
	hook := "apiVersion: v1\nkind: Pod\nmetadata: {name: %s, annotations: {helm.sh/hook: %q}}\n"
	chart := files{
		"web/crds/a.yaml":          "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: '{{ crd }}'}",
		"web/templates/hooks.yaml": "# Nothing.\n---" + fmt.Sprintf(hook, "migrate", "pre-install, pre-upgrade") + "---\n---\n" + fmt.Sprintf(hook, "probe", "test"),
		"web/templates/list.yaml":  "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: item}}]}",
		"web/templates/NOTES.txt":  "Thanks: {{ .Release.Name }}: [",
		"web/templates/a.bak":      "{{",
		"web/.helmignore":          "*.bak",
	}
	u := install(t, chart, helm.Release{})
	require.Equal(t, []string{"{{ crd }}", "migrate", "probe", "item"}, shown(t, u))
	assert.True(t, u.Objects[1].Hook)
	assert.False(t, u.Objects[3].Hook)
	assert.Equal(t, "list.yaml", filepath.Base(u.Objects[3].Origin.File))
	assert.Equal(t, []string{"migrate", "item"}, shown(t, install(t, chart, helm.Release{SkipCRDs: true, SkipTests: true})))
	assert.Equal(t, []string{"{{ crd }}", "item"}, shown(t, install(t, chart, helm.Release{SkipHooks: true})))
}

func TestABlockScalarThatEndsATemplateKeepsItsNewline(t *testing.T) {
	u := install(t, files{"web/templates/a.yaml": "kind: ConfigMap\ndata:\n  is: |\n    text\n{{- /* The end. */ -}}\n"}, helm.Release{})
	assert.Contains(t, u.Objects[0].JSON.Value(), `"text\n"`)
}

func TestDependenciesComeFromChartsAFolderOrTheStore(t *testing.T) {
	dependency := func(folder, name, version string) files {
		return files{folder + "/Chart.yaml": chartYAML(name, version), folder + "/templates/a.yaml": configMap("{{ .Chart.Name }}", "{{ .Chart.Version }} {{ .Values.v }}")}
	}
	chart := files{
		"web/Chart.yaml": chartYAML("web", "1.0.0") + `dependencies:
- {name: held, version: 1.0.0, repository: "https://charts.example.com"}
- {name: lib, version: "*", repository: "file://../lib"}
- {name: db, version: 1.x, repository: "https://charts.example.com", alias: first}
- {name: db, version: 1.x, repository: "https://charts.example.com", alias: second, condition: second.on}`,
		"web/values.yaml":           "first: {v: given}\nsecond: {\"on\": false}",
		"web/charts/held-1.0.0.tgz": pack(t, dependency("held", "held", "1.0.0")),
		"remote/db-1.1.0.tgz":       pack(t, dependency("db", "db", "1.1.0")),
		"remote/db-1.2.0.tgz":       pack(t, dependency("db", "db", "1.2.0")),
	}
	maps.Copy(chart, dependency("lib", "lib", "0.1.0"))
	u := install(t, chart, helm.Release{})
	assert.Equal(t, []string{"first 1.2.0 given", "held 1.0.0", "lib 0.1.0"}, shown(t, u))
	assert.Equal(t, installer, u.Objects[0].Origin)
	assert.Equal(t, "web/charts/first/templates/a.yaml", u.Objects[0].Template)

	chart["web/Chart.lock"] = "dependencies: [{name: db, version: 1.1.0}]"
	locked := install(t, chart, helm.Release{Layers: []helm.Layer{helm.Set("second.on=true", installer)}})
	assert.Equal(t, []string{"first 1.1.0 given", "held 1.0.0", "lib 0.1.0", "second 1.1.0"}, shown(t, locked))

	delete(chart, "remote/db-1.1.0.tgz")
	u = install(t, chart, helm.Release{Layers: []helm.Layer{layer(t, "serviceAccount: {name: web}")}})
	require.Len(t, u.Unread, 1)
	assert.True(t, u.LacksChart)
	assert.Equal(t, model.NotFetched, u.Unread[0].Cause)
	assert.Equal(t, "web", u.Accounts[0].Name)
}

func TestAChartThatFailsSaysWhy(t *testing.T) {
	needs := func(dependency string) string {
		return chartYAML("web", "1.0.0") + "dependencies: [" + dependency + "]"
	}
	doubling := `"d0": {"type": "object"}`
	for i := range 40 {
		doubling += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i+1, i)
	}
	nested := files{"a/Chart.yaml": chartYAML("a", "1.0.0")}
	for range 11 {
		nested = files{"a/Chart.yaml": chartYAML("a", "1.0.0"), "a/charts/a.tgz": pack(t, nested)}
	}
	aliases := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]"
	for _, c := range []struct {
		file, text string
		step       model.Step
		cause      model.Cause
		says       string
	}{
		{"templates/a.yaml", `{{ required "set a region" .Values.region }}`, model.RenderChart, model.Fails, "web/templates/a.yaml: set a region"},
		{"templates/a.yaml", "\n{{ .Values.a.b }}", model.RenderChart, model.Fails, "web/templates/a.yaml:2:"},
		{"templates/a.yaml", "a: {{ .Values.password }}: b", model.RenderChart, model.Fails, "is not a manifest"},
		{"templates/a.yaml", "a: b", model.RenderChart, model.Fails, "no kind"},
		{"templates/a.txt", aliases, model.RenderChart, model.Fails, "aliases"},
		{"templates/a.yaml", `{{ until 9999999999 }}`, model.RenderChart, model.Offline, "past the limit"},
		{"values.yaml", "a: [", model.RenderChart, model.Fails, "values.yaml"},
		{"values.schema.json", `{"properties": {"password": {"pattern": "^a"}}, "required": ["region"]}`, model.CheckValues, model.Fails, "password (does not match ^a), the values (missing property 'region')"},
		{"values.schema.json", `{"type": 1}`, model.CheckValues, model.Fails, "is not valid"},
		{"values.schema.json", `{"$ref": "#/$defs/d40", "$defs": {` + doubling + `}}`, model.CheckValues, model.Offline, "steps"},
		{"Chart.yaml", chartYAML("web", "1.0.0") + "kubeVersion: <1.30.0-0", model.CheckKubeVersion, model.Fails, "needs Kubernetes <1.30.0-0, and the cluster runs 1.34"},
		{"Chart.yaml", chartYAML("web", "1.0.0") + "type: library", model.RenderChart, model.Fails, "is a library"},
		{"Chart.yaml", "name: web", model.RenderChart, model.Fails, "version is required"},
		{"Chart.yaml", needs("{name: a, repository: 'file://../../a'}"), model.RenderChart, model.Fails, "leads out of the repository"},
		{"Chart.yaml", needs("{name: a}"), model.RenderChart, model.Fails, "names no repository"},
		{"charts/a.tgz", "text", model.RenderChart, model.Fails, "not a chart's archive"},
		{"charts/a.tgz", pack(t, nested), model.RenderChart, model.Fails, "levels"},
		{"charts/a.tgz", pack(t, files{"a/Chart.yaml": chartYAML("a", "1.0.0"), "a/values.yaml": aliases}), model.RenderChart, model.Fails, "aliases"},
	} {
		if testing.Short() && strings.Contains(c.text, doubling) {
			continue // It takes all the steps that the limit allows.
		}
		u := install(t, files{"web/" + c.file: c.text}, helm.Release{KubeVersion: "1.34", Layers: []helm.Layer{layer(t, "password: hunter2")}})
		require.Len(t, u.Unread, 1, c.says)
		assert.Equal(t, []any{c.step, c.cause}, []any{u.Unread[0].Step, u.Unread[0].Cause}, c.says)
		assert.Contains(t, u.Unread[0].Reason, c.says)
		assert.NotContains(t, u.Unread[0].Reason, "hunter2")
	}
}

func TestArchivesShareOneLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("does all the work that the limits allow")
	}
	half := pack(t, files{"a/Chart.yaml": chartYAML("a", "1.0.0"), "a/zeros": string(make([]byte, 51<<20))})
	u := install(t, files{"web/charts/a.tgz": half, "web/charts/b.tgz": half}, helm.Release{})
	require.Len(t, u.Unread, 1)
	assert.Contains(t, u.Unread[0].Reason, "more than 100 MiB")
}

func TestAChartReadsNothingOutsideItsRepository(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	outside := filepath.Join(t.TempDir(), "refuses.json")
	require.NoError(t, os.WriteFile(outside, []byte("false"), 0o600))

	for _, schema := range []string{`{"$ref": "URL"}`, `{"$schema": "URL"}`, `{"not": {"$ref": "URL"}}`, `{"oneOf": [{"$ref": "URL#/a"}, {"type": "object"}]}`} {
		for _, url := range []string{server.URL, "file://" + filepath.ToSlash(outside)} {
			u := install(t, files{"web/values.schema.json": strings.ReplaceAll(schema, "URL", url), "web/templates/a.yaml": configMap("a", "b")}, helm.Release{})
			require.Len(t, u.Unread, 1)
			assert.Equal(t, model.Offline, u.Unread[0].Cause, u.Unread[0].Reason)
			assert.Len(t, u.Objects, 1)
		}
	}
	assert.Zero(t, requests.Load())

	for _, target := range []string{outside, "."} {
		store, repo := open(t, nil)
		require.NoError(t, os.Symlink(target, filepath.Join(repo.Dir, "web", "link")))
		_, err := helm.LoadFolder(store, repo, "web")
		assert.ErrorContains(t, err, "link")
	}
}

func TestInputsChangeWithWhatAReleaseIsGivenAndNotWithWhereItIs(t *testing.T) {
	chart := files{"web/templates/a.yaml": configMap("a", "b")}
	with := func(text string) helm.Release { return helm.Release{Layers: []helm.Layer{layer(t, text)}} }
	inputs := install(t, chart, with("a: 1")).Inputs
	assert.Equal(t, inputs, install(t, chart, with("a: 1 # One.")).Inputs)
	assert.NotEqual(t, inputs, install(t, chart, with("a: 2")).Inputs)
	assert.NotEqual(t, inputs, install(t, files{"web/templates/a.yaml": configMap("a", "c")}, with("a: 1")).Inputs)
}

func TestAnAccountIsPlacedWhereTheValuesNameIt(t *testing.T) {
	u := install(t, files{"web/templates/a.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: {{ .Values.account.name }}}"},
		helm.Release{Layers: []helm.Layer{layer(t, "# The agent.\naccount:\n  name: agent")}})
	assert.Equal(t, []model.Account{{Namespace: "prod", Name: "agent", IsObject: true, Place: origin.Place{File: "values.yaml", Line: 3}}}, u.Accounts)
}

func TestOnlyAChartThatNamesAUnitMayMakeOne(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet":                                       true,
		"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: {{ .Values.kind }}":                              true,
		"kind: ConfigMap\ndata: {a: 'apiVersion: argoproj.io/v1alpha1, kind: ConfigManagementPlugin'}": false,
		"apiVersion: argoproj.io/v1alpha1\nkind: Rollout":                                              false,
		"spec: {group: argoproj.io, names: {kind: Application}, openAPIV3Schema: {}}":                  false,
	} {
		store, repo := open(t, files{"web/templates/a.yaml": text})
		chart, err := helm.LoadFolder(store, repo, "web")
		require.NoError(t, err)
		assert.Equal(t, want, chart.MayMakeUnits(), text)
		assert.True(t, helm.Release{Chart: chart, Layers: []helm.Layer{layer(t, "extraObjects: [{apiVersion: argoproj.io/v1alpha1}]")}}.MayMakeUnits())
	}
}
