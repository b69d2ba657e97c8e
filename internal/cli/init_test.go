package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runForInit(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	require.Equal(t, wantCode, Run(t.Context(), args, &out, &errs), errs.String())
	return out.String(), errs.String()
}

func TestInitWritesAProjectWhoseStacksPlan(t *testing.T) {
	const url = "git@example.com:org/platform.git"
	parent := t.TempDir()
	stdout, stderr := runForInit(t, exitOK, "init", "-C", parent, "platform", "--repo-url", url)
	assert.Contains(t, stdout, "Argo CD will sync bootstrap/control-plane/addons of "+url+" at main")
	assert.Contains(t, stderr, "go mod tidy")
	assert.NotContains(t, stderr, "gitops.repos")

	for stack, selfHeal := range map[string]string{"dev": "false", "prod": "true"} {
		stdout, _ := runForInit(t, exitOK, "plan", "-C", filepath.Join(parent, "platform"), "--stack", stack, "--json")
		var planned struct{ Labels, Annotations map[string]string }
		require.NoError(t, json.Unmarshal([]byte(stdout), &planned))
		assert.Subset(t, planned.Labels, map[string]string{"enable_metrics_server": "true", "enable_aws_load_balancer_controller": "true"})
		assert.Subset(t, planned.Annotations, map[string]string{
			"addons_repo_url": url, "workload_repo_url": url, "self_heal": selfHeal,
			"default_namespace": "shop", "default_service_account": "app",
		})
	}
}

func TestInitWithoutARepositorySaysHowToNameOne(t *testing.T) {
	dir := t.TempDir()
	_, stderr := runForInit(t, exitOK, "init", dir)
	assert.Contains(t, stderr, "set gitops.repos in Pulumi.yaml")
	stdout, _ := runForInit(t, exitOK, "plan", "-C", dir, "--stack", "dev")
	assert.NotContains(t, stdout, "addons_repo_url")
}

func TestInitAgainNamesWhatItAddedAndWhatItKept(t *testing.T) {
	dir := t.TempDir()
	runForInit(t, exitOK, "init", dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "README.md"), []byte("Ours\n"), 0o600))
	require.NoError(t, os.Remove(filepath.Join(dir, "main.go")))

	stdout, stderr := runForInit(t, exitOK, "init", dir)
	assert.Contains(t, stdout, "created  main.go\nkept     README.md, which differs from line 1\n")
	assert.Empty(t, stderr)

	// The URL reaches no file, so the report must not claim it.
	stdout, _ = runForInit(t, exitOK, "init", dir, "--json", "--repo-url", "https://example.com/platform.git")
	var report initReport
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	assert.Empty(t, report.Created)
	assert.Empty(t, report.Repo)
	require.Len(t, report.Differing, 2)
	assert.Equal(t, "Pulumi.yaml", report.Differing[0].Path)
}

func TestInitRefusesBadInputAndWritesNothing(t *testing.T) {
	dir := t.TempDir()
	runForInit(t, exitUsage, "init", "-C", dir)
	runForInit(t, exitUsage, "init", "-C", dir, "")
	for url, want := range map[string]string{"example.com/platform": "is not a Git URL", "https://me:hunter2@example.com/x.git": "credential"} {
		stdout, stderr := runForInit(t, exitProblems, "init", dir, "--json", "--repo-url", url)
		assert.Contains(t, stderr, want)
		assert.NotContains(t, stdout+stderr, "hunter2")
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestInitForFluxWritesAProjectThatInstallsFlux(t *testing.T) {
	dir := t.TempDir()
	stdout, _ := runForInit(t, exitOK, "init", dir, "--engine", "flux", "--repo-url", "git@example.com:org/platform.git")
	assert.Contains(t, stdout, "Flux will sync bootstrap/control-plane/addons")
	stdout, _ = runForInit(t, exitOK, "plan", "-C", dir, "--stack", "prod", "--json")
	assert.Contains(t, stdout, "catalog/metrics-server")
	assert.NotContains(t, stdout, "argoproj.io/v1alpha1")

	_, stderr := runForInit(t, exitProblems, "init", dir, "--with", "kargo")
	assert.Contains(t, stderr, "the part kargo needs Argo CD")
	assert.NoDirExists(t, filepath.Join(dir, "operator"))
}
