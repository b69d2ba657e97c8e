package scaffold

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func addition(t *testing.T, names ...string) Addition {
	t.Helper()
	addons, err := Choose(catalog.Builtin(), names)
	require.NoError(t, err)
	return Addition{Catalog: catalog.Builtin(), Addons: addons}
}

func TestOnlyTheChosenAddonsAreWrittenNowAndLater(t *testing.T) {
	for _, engine := range []string{ArgoCD, Flux} {
		dir := t.TempDir()
		first, err := Write(dir, Options{Engine: engine, Addons: []string{" Kargo", "velero", ""}})
		require.NoError(t, err)
		kept, _ := keptAddons(dir, catalog.Builtin())
		assert.Equal(t, []string{"cert-manager", "kargo", "velero"}, kept)
		assert.NotContains(t, strings.Join(first.Created, " "), "metrics-server")

		stack, err := project.Load(dir, "prod")
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"cert-manager", "kargo"}, slices.Collect(maps.Keys(stack.Spec.Addons)), "velero needs a bucket")
		assert.Contains(t, strings.Join(first.Next, "\n"), "velero is a comment in Pulumi.yaml")

		again, err := Write(dir, Options{})
		require.NoError(t, err)
		assert.Empty(t, again.Created)

		part := map[string]string{ArgoCD: "rollouts", Flux: "flagger"}[engine]
		_, err = Write(dir, Options{With: []string{part}})
		require.NoError(t, err)
		kept, _ = keptAddons(dir, catalog.Builtin())
		assert.ElementsMatch(t, []string{"cert-manager", "kargo", "velero", map[string]string{ArgoCD: "argo-rollouts", Flux: "flagger"}[engine]}, kept)
	}
}

func TestAnAddedAddonIsAsInitWritesItAndEditsAreKept(t *testing.T) {
	for engine, whole := range map[string]tree{ArgoCD: builtinTree(t), Flux: fluxTree(t)} {
		dir := t.TempDir()
		_, err := Write(dir, Options{Engine: engine, Addons: []string{"keda"}})
		require.NoError(t, err)
		const edited = "environments/default/addons/keda/values.yaml"
		require.NoError(t, os.WriteFile(filepath.Join(dir, edited), []byte("mine: true"), 0o600))

		report, _, err := Add(t.Context(), dir, addition(t, "aws-argocd", "karpenter", "keda"))
		require.NoError(t, err)
		files := contentOf(t, dir)
		// aws-argocd has no values of its own, and gets those of the release that it shares.
		assert.Subset(t, report.Created, []string{"environments/default/addons/argo-cd/values.yaml", "charts/karpenter/Chart.yaml"})
		for _, name := range report.Created {
			assert.Equal(t, string(whole[name]), string(files[name]), name)
		}
		require.Len(t, report.Differing, 1)
		assert.Equal(t, "mine: true", string(files[edited]))
	}
}

func TestAddonsGoWhereTheRootSyncs(t *testing.T) {
	top := t.TempDir()
	for _, folder := range []string{".git", "infra", "gitops/root"} {
		require.NoError(t, os.MkdirAll(filepath.Join(top, folder), 0o700))
	}
	a := addition(t, "keda")
	_, _, err := Add(t.Context(), top, a)
	require.ErrorContains(t, err, "has no folder "+setsFolder)

	a.Repo, a.Engine = bridge.Repo{URL: "https://example.com/mono.git", Basepath: "gitops", Path: "root"}, Flux
	for _, from := range []string{"infra", ".", "gitops"} {
		_, dir, err := Add(t.Context(), filepath.Join(top, from), a)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(top, "gitops"), dir)
	}
	assert.Contains(t, string(contentOf(t, top)["gitops/root/catalog/keda/kustomization.yaml"]), "=../../../environments/default/addons/keda/values.yaml")
}

func TestASetThatInstallsTheAddonAlreadyIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree{
		setsFolder + "/oss/keda.yaml":   []byte("key: enable_keda\nchart: keda"),
		setsFolder + "/oss/http.yaml":   []byte("key: enable_keda_http\nchart: keda-http"),
		setsFolder + "/oss/scaler.yaml": []byte("key: enable_keda\npath: scalers"),
		setsFolder + "/projects.yaml":   nil,
	}.under("")))
	report, _, err := Add(t.Context(), dir, addition(t, "keda"))
	require.NoError(t, err)
	require.Len(t, report.Next, 1)
	assert.Contains(t, report.Next[0], "oss/keda.yaml names enable_keda")
}

// doneAfter is a context that is done once it has been asked so many times.
type doneAfter struct {
	context.Context
	left int
}

func (c *doneAfter) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedRunLeavesWholeFilesAndTheNextOneFinishes(t *testing.T) {
	dir, options := t.TempDir(), Options{Addons: []string{"keda"}}
	_, err := WriteContext(&doneAfter{t.Context(), 5}, dir, options)
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, contentOf(t, dir), 5)

	report, err := Write(dir, options)
	require.NoError(t, err)
	assert.Len(t, report.Unchanged, 5)
	assert.Empty(t, report.Differing)
}

func TestEachFileOfSettingsNamesTheSchema(t *testing.T) {
	dir := t.TempDir()
	_, err := Write(dir, Options{Addons: []string{"keda"}, With: []string{"secrets"}})
	require.NoError(t, err)
	files := contentOf(t, dir)
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml", "Pulumi.prod.yaml", "Pulumi.dev-esc.yaml"} {
		assert.True(t, strings.HasPrefix(string(files[name]), project.Modeline), name)
	}
	_, file, _ := strings.Cut(strings.TrimSpace(project.Modeline), "/main/")
	assert.FileExists(t, filepath.Join("../..", file))
}
