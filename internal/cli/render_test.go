package cli_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestRenderGivesTheSameObjectsAsYAMLAndAsJSON(t *testing.T) {
	files := shopFiles()
	files["charts/shop/templates/odd.json"] = `{"apiVersion": "example.com/v1", "kind": "Odd", "metadata": {"name": "odd"},
		"spec": {"n": 9007199254740993, "texts": ["no", "1e3", "010", "1:20", "~", "", " a\n b\n", "\u007f\u0085", "2026-01-02"], "<<": {"a": 1}, "empty": {}}}`
	w := newRepository(t, files)
	w.addProject("argocd", "apps", "dev", "prod")
	var result struct {
		Objects []struct {
			Stack, Unit string
			Object      json.RawMessage
		}
		Coverage struct{ Objects int }
	}
	require.NoError(t, json.Unmarshal([]byte(w.run(0, "render", "--json", "--stack", "prod").stdout), &result))
	stream := w.run(0, "render", "--stack", "prod")
	documents := strings.Split("\n"+stream.stdout, "\n---\n")[1:]
	require.Len(t, result.Objects, 4)
	require.Len(t, documents, result.Coverage.Objects)
	for i, entry := range result.Objects {
		converted, err := yaml.YAMLToJSON([]byte(documents[i] + "\n"))
		require.NoError(t, err)
		assert.JSONEq(t, string(entry.Object), string(converted))
		assert.Equal(t, "prod", entry.Stack)
	}
	assert.Contains(t, stream.stdout, "# Source: prod/shop-prod\n")
	assert.Contains(t, stream.stdout, "login: '[secret]'")
	assert.Contains(t, stream.stderr, "the values of 1 Secret are replaced by [secret]; --show-secrets keeps them")
	assert.Contains(t, w.run(0, "render", "--show-secrets").stdout, "login: aHVudGVyMQ==")
}

func TestRenderKeepsAFolderUpToDateAndTouchesOnlyItsOwnFiles(t *testing.T) {
	files := shopFiles()
	files["charts/shop/templates/role.yaml"] = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'a:b/../..', namespace: '..'}}"
	w := newRepository(t, files)
	w.addProject("argocd", "apps", "dev", "prod")
	out := workTree{TB: t, top: filepath.Join(t.TempDir(), "out")}
	out.dir = out.top
	names := func() []string {
		all := slices.Sorted(maps.Keys(out.everything()))
		for i, name := range all {
			all[i] = strings.TrimPrefix(name, out.dir+"/")
		}
		return all
	}
	const role = "dev/shop-dev/%2E%2E/role-a%3Ab%2F..%2F.%2E.yaml"
	w.run(0, "render", "--out", out.dir, "--stack", "dev")
	assert.Equal(t, []string{"dev/_root/argocd/applicationset-shop.yaml", role, "dev/shop-dev/configmap-shop.yaml", "dev/shop-dev/secret-shop.yaml"}, names())
	assert.Contains(t, w.run(0, "render", "--out", out.dir).stderr, "4 files written, 4 unchanged, 0 removed")

	out.write("dev/shop-dev/mine.yaml", out.read(role))
	require.NoError(t, os.Remove(filepath.Join(w.dir, "charts/shop/templates/role.yaml")))
	w.write("charts/shop/templates/slip.yaml", "{{ if }}")
	before := out.everything()
	assert.Contains(t, w.run(1, "render", "--out", out.dir).stderr, "kept 6 files")
	assert.Equal(t, before, out.everything())

	w.write("charts/shop/templates/slip.yaml", "")
	assert.Contains(t, w.run(0, "render", "--out", out.dir, "--stack", "dev").stderr, "3 unchanged, 1 removed")
	assert.NoDirExists(t, filepath.Join(out.dir, filepath.Dir(role)))
	require.NoError(t, os.Remove(filepath.Join(w.dir, "Pulumi.prod.yaml")))
	w.run(0, "render", "--out", out.dir)
	assert.Equal(t, []string{"dev/_root/argocd/applicationset-shop.yaml", "dev/shop-dev/configmap-shop.yaml", "dev/shop-dev/mine.yaml", "dev/shop-dev/secret-shop.yaml"}, names())

	w.write("values/dev.yaml", "size: 2")
	out.write("dev/shop-dev/secret-shop.yaml", "mine: too")
	before = out.everything()
	assert.Contains(t, w.run(1, "render", "--out", out.dir).stderr, "secret-shop.yaml is in the way")
	assert.Equal(t, before, out.everything())

	linked, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(linked, "dev")))
	assert.Contains(t, w.run(1, "render", "--out", linked).stderr, "dev is in the way")
	assert.NoDirExists(t, filepath.Join(elsewhere, "_root"))
}

func TestWhatRenderWroteIsNotTakenForInput(t *testing.T) {
	w := newRepository(t, shopFiles())
	first := w.run(0, "render")
	w.run(0, "render", "--out", filepath.Join(w.dir, "rendered"))
	assert.Equal(t, first, w.run(0, "render"))
	w.run(0, "diff", "HEAD", "--exit-code")
}

func TestAHiddenAnnotationStaysTextWhereItIsPastedWithNoQuotes(t *testing.T) {
	files := shopFiles()
	files["apps/shop.yaml"] = strings.Replace(setOfShops, "releaseName: shop,", `values: "store: {{metadata.annotations.repo_secret_key}}",`, 1)
	files["charts/shop/templates/all.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {store: {{ .Values.store }} }}"
	w := newRepository(t, files)
	secret := putFile(t, t.TempDir(), "live.yaml", `{kind: Secret, stringData: {name: live, server: 'https://kubernetes.default.svc'},
metadata: {name: live, labels: {argocd.argoproj.io/secret-type: cluster}, annotations: {repo_secret_key: hunter2}}}`)
	assert.Contains(t, w.run(0, "render", "--secret", secret).stdout, "store: hidden-credential\n")
	assert.Contains(t, w.run(0, "check", "--secret", secret).stdout, "0 errors, 0 warnings, 0 not checked")
}
