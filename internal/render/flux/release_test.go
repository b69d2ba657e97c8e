package flux_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

const inGit = "chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system}}}, "

// webChart returns a chart whose one ConfigMap shows what it was given.
func webChart() files {
	return files{
		"charts/web/Chart.yaml":  "{apiVersion: v2, name: web, version: 1.2.3}",
		"charts/web/values.yaml": "a: chart",
		"charts/web/large.yaml":  "b: large",
		"charts/web/templates/out.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: out}\n" +
			`data: {release: {{ .Release.Namespace }}/{{ .Release.Name }}, values: {{ toJson .Values | replace "\"" "" | quote }}}`,
	}
}

func archiveOf(t *testing.T, chart files) string {
	t.Helper()
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(zipped)
	for name, content := range chart {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: strings.TrimPrefix(name, "charts/"), Size: int64(len(content)), Mode: 0o644}))
		_, err := archive.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, zipped.Close())
	return buffer.String()
}

func web(spec string, beside ...string) files {
	return webChart().with("clusters/dev/web.yaml", release("web", spec)+strings.Join(beside, ""))
}

func TestAChartIsFoundByEachKindOfReference(t *testing.T) {
	archive := archiveOf(t, webChart())
	remote := func(spec string, beside ...string) files {
		return web(spec, beside...).with("archives/web-1.2.3.tgz", archive)
	}
	charts := fluxSource("HelmRepository", "charts", "url: 'https://charts.example.com'")
	const chart, oci = "chart: web, sourceRef: {kind: HelmRepository, name: charts}", "chartRef: {kind: OCIRepository, name: web}"
	run(t, map[string]scenario{
		"in Git":                {files: web(inGit), has: "flux-system/web"},
		"in a chart repository": {files: remote("chart: {spec: {version: 1.x, "+chart+"}}", charts), has: "a:chart"},
		"by a HelmChart":        {files: remote("chartRef: {kind: HelmChart, name: c}", charts, fluxSource("HelmChart", "c", chart)), has: "a:chart"},
		"by an OCIRepository":   {files: remote(oci, fluxSource("OCIRepository", "web", "url: 'oci://example.com/charts/web', ref: {tag: 1.2.3}")), has: "a:chart"},
		"by a digest alone":     {files: remote(oci, fluxSource("OCIRepository", "web", "url: 'oci://example.com/web', ref: {digest: 'sha256:0'}")), gaps: []string{"^offline: .*ref.tag"}},
		"not at hand":           {files: remote("chart: {spec: {version: 2.0.0, "+chart+"}}", charts), gaps: []string{"^not fetched"}},
		"by both":               {files: web(inGit + oci), gaps: []string{"^fails: .*exactly one"}},
		"in another namespace": {files: web("chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts, namespace: shop}}}", charts),
			gaps: []string{"^fails: .*in the namespace flux-system"}},
	})
}

func TestAReleaseIsNamedAsHelmControllerDoes(t *testing.T) {
	run(t, map[string]scenario{
		"after its target namespace": {files: web(inGit + "targetNamespace: shop"), has: `"shop/shop-web"`},
		"by releaseName":             {files: web(inGit + "targetNamespace: shop, releaseName: front"), has: `"shop/front"`},
		"shortened":                  {files: web(inGit + "releaseName: " + strings.Repeat("a", 54)), has: "/" + strings.Repeat("a", 40) + `-a3f01b693925"`},
	})
}

func TestValuesAreMergedAsHelmControllerDoes(t *testing.T) {
	from := func(entries string) string { return inGit + "valuesFrom: [" + entries + "], " }
	const one = "{kind: ConfigMap, name: one"
	valuesFiles := func(rest string) string { return strings.Replace(inGit, "}}}", "}, valuesFiles: "+rest+"}}", 1) }
	run(t, map[string]scenario{
		"in order, and inline last": {has: "{a:one,b:two,c:inline}", files: web(from(one+"}, {kind: Secret, name: two, valuesKey: k}")+"values: {c: inline}",
			configMap("one", "values.yaml: '{a: one, b: one, c: one}'"), manifest("v1", "Secret", "two", "stringData: {k: 'b: two'}"))},
		"a targetPath over the inline ones": {has: "m:{k:[x,z],own:1}", files: web(from(one+", valuesKey: k, targetPath: m.k}")+"values: {m: {k: inline, own: 1}}", configMap("one", "k: '{x,z}'"))},
		"a literal":                         {has: "m:x,z", files: web(from(one+", valuesKey: k, targetPath: m, literal: true}"), configMap("one", "k: 'x,z'"))},
		"a comma that is not":               {files: web(from(one+", valuesKey: k, targetPath: m}"), configMap("one", "k: 'x,hunter2'")), gaps: []string{"^fails: the key k .* in quotes$"}},
		"an optional key":                   {has: "{a:chart}", files: web(from(one+", optional: true}"), configMap("one", ""))},
		"an optional object":                {has: "{a:chart}", files: web(from(one + ", optional: true}")), gaps: []string{"^assumed: "}},
		"a missing key":                     {files: web(from(one+"}"), configMap("one", "")), gaps: []string{"^fails: .*no key values.yaml"}},
		"one value that is not in Git":      {has: "m:unknown-token", files: web(from("{kind: Secret, name: s, valuesKey: token, targetPath: m}")), gaps: []string{"^offline: .*not in Git"}},
		"a generated ConfigMap": {has: "{a:generated}", files: webChart().with("clusters/dev/app.yaml", kustomization("app", ours+"path: app")).
			with("app/web.yaml", release("web", from(one+"}"))).with("app/values.yaml", "a: generated").
			with("app/names.yaml", "nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]}]").
			with("app/kustomization.yaml", "{namespace: flux-system, resources: [web.yaml], configurations: [names.yaml], configMapGenerator: [{name: one, files: [values.yaml]}]}")},
		"valuesFiles in place of the chart's": {has: `"{b:large}"`, files: web(valuesFiles("[charts/web/large.yaml, gone.yaml], ignoreMissingValuesFiles: true"))},
		"one of valuesFiles missing":          {files: web(valuesFiles("[large.yaml]")), gaps: []string{"^fails: .*no file large.yaml"}},
		"valuesFiles in a packaged chart": {has: "{a:chart,b:large}", files: web(
			"chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}, valuesFiles: [values.yaml, large.yaml]}}",
			fluxSource("HelmRepository", "charts", "url: 'https://charts.example.com'")).with("archives/web-1.2.3.tgz", archiveOf(t, webChart()))},
	})
}

func TestAChartThatFailsForWantOfUnknownValuesIsNoFault(t *testing.T) {
	const template, needs = "charts/web/templates/needs.yaml", `{{ $_ := required "give a token" .Values.token }}`
	run(t, map[string]scenario{"with all known": {files: web(inGit).with(template, needs), gaps: []string{"^fails: .*give a token"}}})
	got := renderCluster(t, bootstrapped(t, web(inGit+"valuesFrom: [{kind: Secret, name: s}]").with(template, needs)))
	got.hasGaps("^offline: the values from the Secret", "^offline: .*give a token")
	assert.False(t, got.unit("web").Rendered())
}

func TestWhatAChartMakesIsPostRenderedAndFollowed(t *testing.T) {
	patching := func(path string) string {
		return inGit + `postRenderers: [{kustomize: {patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "` + path + `", "value": "patched"}]'}]}}]`
	}
	run(t, map[string]scenario{
		"a patch":            {files: web(patching("/data/a")), has: `"a":"patched"`},
		"a patch that fails": {files: web(patching("/gone/a")), gaps: []string{`^fails: .*postRenderers\[0\]`}},
		"common metadata":    {files: web(inGit + "commonMetadata: {annotations: {team: a}}"), has: `"annotations":{"team":"a"}`},
		"a Kustomization": {has: "inner", files: web(inGit).with("charts/web/templates/out.yaml", kustomization("made", ours+"path: inner")).
			with("inner/out.yaml", configMap("out", "a: inner"))},
		"with the APIs that the cluster gets": {has: "a:chart", files: web(inGit, manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things.a.io",
			"spec: {group: a.io, names: {kind: Thing}, versions: [{name: v1, served: true}]}")).
			with("charts/web/templates/needs.yaml", `{{ if not (.Capabilities.APIVersions.Has "a.io/v1/Thing") }}{{ fail "no API" }}{{ end }}`)},
	})
}

func TestCRDsHooksAndTestsFollowTheReleasesPolicy(t *testing.T) {
	hook := func(name, event string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", annotations: {helm.sh/hook: " + event + "}}}\n---\n"
	}
	for spec, want := range map[string]string{
		"":                      "crd hook out",
		"install: {crds: Skip}": "hook out",
		"install: {crds: Skip}, upgrade: {crds: CreateReplace}": "crd hook out",
		"install: {disableHooks: true}":                         "crd out",
		"test: {enable: true}":                                  "crd hook out test",
	} {
		got := renderCluster(t, bootstrapped(t, web(inGit+spec).with("charts/web/templates/hooks.yaml", hook("hook", "pre-install")+hook("test", "test")).
			with("charts/web/crds/a.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}")))
		var names []string
		for _, o := range got.unit("web").Objects {
			names = append(names, o.Name)
		}
		assert.ElementsMatch(t, strings.Fields(want), names, spec)
		assert.Equal(t, model.HelmRelease, got.unit("web").Kind)
	}
}
