package kustomize_test

import (
	"fmt"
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
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func repository(files map[string]string) fstest.MapFS {
	repo := fstest.MapFS{"web/a.yaml": {Data: []byte(configMap)}}
	for name, text := range files {
		repo[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return repo
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	// The only git that a build could find leaves a mark, and reaches nothing.
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\n: > "+bin+"/ran\nexit 1\n"), 0o700))
	t.Setenv("PATH", bin)

	const patcher = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: URL\n"
	for _, kustomization := range []string{
		"resources: [URL]", "bases: [URL]", "Resources: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]",
		"resources: [../nested]", "openapi: {path: URL}", "patches: [{path: URL}]", "patchesStrategicMerge: [URL]", `patchesStrategicMerge: ["URL#\n"]`,
		"patchesJson6902: [{path: URL, target: {name: a}}]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, envs: [URL]}]", "secretGenerator: [{name: a, env: URL}]",
		"generators: [URL]", "transformers: [patcher.yaml]", "transformers: [../plugins]", fmt.Sprintf("validators: [%q]", patcher),
		"generators: [exec.yaml]", "generators: [helm.yaml]", "helmCharts: [{name: a, repo: URL}]", "helmChartInflationGenerator: [{chartName: a}]",
		"resources: ['git@HOST/org/repo']", "resources: ['git::URL']", "resources: ['ssh://git@HOST/org/repo']", "resources: ['file://" + bin + "/repo']",
	} {
		files := map[string]string{
			"web/kustomization.yaml": kustomization, "nested/kustomization.yml": "resources: [URL]", "web/patcher.yaml": patcher,
			"plugins/kustomization.yaml": "resources: [patcher.yaml]", "plugins/patcher.yaml": patcher,
			"web/exec.yaml": "apiVersion: example.com/v1\nkind: Exec\nmetadata: {name: e, annotations: {config.kubernetes.io/function: 'exec: {path: git}'}}",
			"web/helm.yaml": "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: h}\nname: a",
		}
		for name, text := range files {
			files[name] = strings.NewReplacer("URL", server.URL+"/org/repo", "HOST", server.Listener.Addr().String()).Replace(text)
		}
		_, err := kustomize.Build(repository(files), "web", kustomize.Options{})
		assert.ErrorIs(t, err, kustomize.ErrUnsupported, kustomization)
	}
	_, err := kustomize.Build(repository(nil), "web", kustomize.Options{
		Default: &types.Kustomization{}, Edit: func(k *types.Kustomization) { k.Components = []string{server.URL} },
	})
	assert.ErrorIs(t, err, kustomize.ErrUnsupported, "an engine's own edits")
	assert.Zero(t, requests.Load())
	assert.NoFileExists(t, filepath.Join(bin, "ran"))
}

func TestWhatIsLocalIsBuilt(t *testing.T) {
	t.Setenv("CANARY", "leaked")
	objects, err := kustomize.Build(repository(map[string]string{
		"web/kustomization.yaml": "resources: [a.yaml]\ntransformers: [prefix.yaml]\n" +
			"configMapGenerator: [{name: b, envs: [b.env], files: [icon=icon@2x.png], literals: [url=https://example.com], options: {disableNameSuffixHash: true}}]",
		"web/b.env": "CANARY\n", "web/icon@2x.png": "x",
		"web/prefix.yaml": "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: x-\nfieldSpecs: [{path: metadata/name}]",
	}), "web", kustomize.Options{})
	require.NoError(t, err)
	require.Len(t, objects, 2)
	assert.Equal(t, "x-b", objects[1].GetName())
	assert.Equal(t, map[string]string{"CANARY": "", "icon": "x", "url": "https://example.com"}, objects[1].GetDataMap())
}

func TestFilesAboveAnOverlayNeedAnyFileAndThoseAboveTheRepositoryAreNeverRead(t *testing.T) {
	build := func(resource string, anyFile bool) error {
		repo := repository(map[string]string{"web/dev/kustomization.yaml": "resources: [" + resource + "]"})
		_, err := kustomize.Build(repo, "web/dev", kustomize.Options{AnyFile: anyFile})
		return err
	}
	assert.ErrorContains(t, build("../a.yaml", false), "is not in or below")
	assert.NoError(t, build("../a.yaml", true))
	assert.ErrorIs(t, build("../../../web/a.yaml", true), kustomize.ErrOutside)
	assert.ErrorIs(t, build("/web/a.yaml", true), kustomize.ErrOutside)
}

func TestAMissingFileIsNamedWhateverNamesIt(t *testing.T) {
	const gone = "web/gone is not there; add it, or take it out of the kustomization that names it"
	const unparsed = "a patch that is written in a kustomization does not parse; correct its YAML"
	for text, want := range map[string]string{
		"resources: [a.yaml, gone]":                      gone,
		"components: [gone]":                             gone,
		"patches: [{path: gone}]":                        gone,
		"replacements: [{path: gone}]":                   gone,
		"crds: [gone]":                                   gone,
		"configMapGenerator: [{name: a, files: [gone]}]": gone,
		"secretGenerator: [{name: a, envs: [gone]}]":     gone,

		`patchesStrategicMerge: ["data:\n  a: hunter2\n b: c"]`: unparsed,
		`patchesStrategicMerge: ["{data: {a: hunter2}"]`:        unparsed,

		"resources: [empty]":         "unable to find one of",
		`patches: [{patch: "a: ["}]`: "unable to parse",
	} {
		for _, anyFile := range []bool{false, true} {
			_, err := kustomize.Build(repository(map[string]string{"web/kustomization.yaml": text, "web/empty/.keep": ""}), "web", kustomize.Options{AnyFile: anyFile})
			require.ErrorContains(t, err, want, text)
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestASmallOverlayCannotAskForEndlessWork(t *testing.T) {
	if testing.Short() {
		t.Skip("does all the work that the limits allow")
	}
	aliases := configMap + "l0: &l0 [x, x]\n"
	diamonds := map[string]string{"web/kustomization.yaml": "resources: [../0]", "40/kustomization.yaml": "resources: []"}
	for i := range 40 {
		aliases += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
		diamonds[fmt.Sprintf("%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../%d, ../%[1]d/.]", i+1)
	}
	_, err := kustomize.Build(repository(map[string]string{"web/kustomization.yaml": "resources: [b.yaml]", "web/b.yaml": aliases}), "web", kustomize.Options{})
	assert.ErrorContains(t, err, "aliases")
	_, err = kustomize.Build(repository(diamonds), "web", kustomize.Options{})
	assert.ErrorContains(t, err, "reads more than")
}
