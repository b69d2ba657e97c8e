package kustomize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// buildWithCharts builds web, which has the chart app in its charts folder.
func buildWithCharts(t *testing.T, files map[string]string) ([]kustomize.Object, error) {
	t.Helper()
	t.Setenv("PATH", "")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	files["web/charts/app/Chart.yaml"] = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
	files["web/charts/app/values.yaml"] = "a: chart\nb: chart\n"
	files["web/charts/app/crds/crd.yaml"] = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.com}\n"
	files["web/charts/app/templates/map.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\n" +
		"data: {is: '{{ .Values.a }} {{ .Values.b }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}'}\n"
	files["web/file.yaml"], files["web/more.yaml"] = "a: file\nb: file\n", "b: more\n"
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, repository(files)))
	repo, err := source.Open(dir)
	require.NoError(t, err)
	store := source.NewStore(t.Context(), source.Options{})
	t.Cleanup(func() { _, _ = repo.Close(), store.Close() })
	top := "web"
	if files["prod/kustomization.yaml"] != "" {
		top = "prod"
	}
	return kustomize.Build(repo.FS, top, kustomize.Options{Store: store, Repo: repo, KubeVersion: "1.33"})
}

func TestAChartGetsItsValuesInKustomizesOrder(t *testing.T) {
	for fields, want := range map[string]string{
		"namespace: shop":       "chart chart shop 33",
		"valuesFile: file.yaml": "file file default 33",
		"valuesFile: file.yaml, valuesInline: {a: inline}":                         "inline file default 33",
		"valuesFile: file.yaml, valuesInline: {a: inline}, valuesMerge: merge":     "file file default 33",
		"valuesFile: file.yaml, valuesInline: {a: inline}, valuesMerge: replace":   "inline chart default 33",
		"valuesInline: {a: inline, b: inline}, additionalValuesFiles: [more.yaml]": "inline more default 33",
	} {
		objects, err := buildWithCharts(t, map[string]string{"web/kustomization.yaml": "helmCharts: [{name: app, " + fields + "}]"})
		require.NoError(t, err, fields)
		require.Len(t, objects, 1, fields)
		assert.Equal(t, want, objects[0].GetDataMap()["is"], fields)
	}
}

func TestAChartsObjectsAreTransformedAndInheritANamespace(t *testing.T) {
	objects, err := buildWithCharts(t, map[string]string{
		"web/kustomization.yaml":  "helmCharts: [{name: app, releaseName: shop, includeCRDs: true}]",
		"prod/kustomization.yaml": "resources: [../web]\nnamespace: prod\nnamePrefix: x-",
	})
	require.NoError(t, err)
	require.Len(t, objects, 2)
	assert.Equal(t, "x-shop", objects[1].GetName())
	assert.Equal(t, "chart chart prod 33", objects[1].GetDataMap()["is"])
	assert.Empty(t, objects[1].GetAnnotations())
	assert.Equal(t, "web/kustomization.yaml", objects[1].File)
}

func TestWhatIsNotAtHandOrOutOfReachIsSaid(t *testing.T) {
	for kustomization, want := range map[string]error{
		"helmCharts: [{name: redis, version: 1.0.0, repo: 'https://charts.example.com'}]": source.ErrNotFetched,
		"resources: ['https://git.example.com/org/repo//base?ref=v1']":                    source.ErrNotFetched,
		"resources: ['https://example.com/org/repo/install.yaml']":                        source.ErrNotFetched,
		"helmCharts: [{name: app, valuesFile: 'https://example.com/values.yaml'}]":        kustomize.ErrUnsupported,
		"helmGlobals: {chartHome: ../..}\nhelmCharts: [{name: app}]":                      kustomize.ErrOutside,
	} {
		_, err := buildWithCharts(t, map[string]string{"web/kustomization.yaml": kustomization})
		assert.ErrorIs(t, err, want, kustomization)
	}
}

func TestDeprecatedFieldsWorkAndPrintNothing(t *testing.T) {
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	require.NoError(t, err)
	before := os.Stderr
	os.Stderr = stderr
	defer func() { os.Stderr = before }()
	objects, err := kustomize.Build(repository(map[string]string{
		"web/kustomization.yaml": "bases: [a.yaml]\ncommonLabels: {team: shop}\npatchesStrategicMerge: [patch.yaml]\n" +
			"vars: [{name: A, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]",
		"web/patch.yaml": configMap + "data: {a: b}",
	}), "web", kustomize.Options{})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"team": "shop"}, objects[0].GetLabels())
	assert.Equal(t, map[string]string{"a": "b"}, objects[0].GetDataMap())
	assert.Same(t, stderr, os.Stderr)
	require.NoError(t, stderr.Close())
	printed, err := os.ReadFile(stderr.Name())
	require.NoError(t, err)
	assert.Empty(t, string(printed))
}

func TestAValueThatIsCopiedIntoItselfIsRefused(t *testing.T) {
	lines := func(format string) string {
		var text strings.Builder
		for i := range 40 {
			text.WriteString(strings.ReplaceAll(format, "N", fmt.Sprint(i)) + "\n")
		}
		return text.String()
	}
	const target = "target: {kind: ConfigMap}"
	replacement := "- {source: {kind: ConfigMap, fieldPath: %s}, targets: [{select: {kind: ConfigMap}, fieldPaths: [%s], options: {%s}}]}"
	for name, c := range map[string]struct {
		kustomization, file string
		refused             bool
	}{
		"one patch":       {"patches: [{path: f.yaml, " + target + "}]", lines("- {op: copy, from: /data, path: /data/kN}"), true},
		"many patches":    {"patches:\n" + lines("- {patch: '[{\"op\": \"copy\", \"from\": \"/data\", \"path\": \"/data/kN\"}]', "+target+"}"), "", true},
		"by a move":       {"patches: [{path: f.yaml, " + target + "}]", lines("- {op: copy, from: /data, path: /b}\n- {op: move, from: /b, path: /data/kN}"), true},
		"replacements":    {"replacements: [{path: f.yaml}]", lines(fmt.Sprintf(replacement, "data", "data.kN", "create: true")), true},
		"text":            {"replacements:\n" + lines(fmt.Sprintf(replacement, "data.a", "data.a", "delimiter: '-', index: -1")), "", true},
		"a transformer":   {"transformers: [f.yaml]", "apiVersion: builtin\nkind: ReplacementTransformer\nmetadata: {name: r}\nreplacements:\n" + lines(fmt.Sprintf(replacement, "data", "data.kN", "create: true")), true},
		"ordinary copies": {"patches: [{path: f.yaml, " + target + "}]", lines("- {op: copy, from: /data/a, path: /data/kN}"), false},
		"ordinary parts":  {"replacements:\n" + lines(fmt.Sprintf(replacement, "metadata.name", "data.a", "delimiter: '-', index: -1")), "", false},
	} {
		_, err := kustomize.Build(repository(map[string]string{
			"web/kustomization.yaml": "resources: [a.yaml]\n" + c.kustomization, "web/a.yaml": configMap + "data: {a: b}", "web/f.yaml": c.file,
		}), "web", kustomize.Options{})
		if c.refused {
			assert.ErrorContains(t, err, "copy a value into itself", name)
		} else {
			assert.NoError(t, err, name)
		}
	}
}

func TestAMapTooWideForKustomizeIsRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 20_001 {
		fmt.Fprintf(&keys, "k%d: v, ", i)
	}
	data := "data: {" + keys.String() + "}"
	for name, files := range map[string]map[string]string{
		"a manifest":      {"web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": configMap + data},
		"an inline patch": {"web/kustomization.yaml": fmt.Sprintf("patches: [{patch: %q}]", configMap+data)},
		"a chart's":       {"web/kustomization.yaml": "helmCharts: [{name: app}]", "web/charts/app/templates/wide.yaml": configMap + data},
		"merged values":   {"web/kustomization.yaml": "helmCharts: [{name: app, valuesFile: a.yaml, valuesInline: {a: b}}]", "web/a.yaml": data},
	} {
		_, err := buildWithCharts(t, files)
		assert.ErrorIs(t, err, kustomize.ErrUnsupported, name)
		assert.ErrorContains(t, err, "more than 20000 keys", name)
	}
	_, err := buildWithCharts(t, map[string]string{"web/kustomization.yaml": "configMapGenerator: [{name: a, files: [a.yaml]}]", "web/a.yaml": data})
	assert.NoError(t, err, "a generator's file is only text")
}
