package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func eksctlFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: eu-west-1, version: "1.34"}
vpc: {clusterEndpoints: {publicAccess: false, privateAccess: true}}
managedNodeGroups:
  - {name: web, instanceName: web}
  - {name: jobs, instanceName: jobs}
`), 0o600))
	return path
}

func TestImportWritesAProjectThatPlansAndChecks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	got := invoke(t, "import", "eksctl", eksctlFile(t), "--stack", "shop", "-C", dir)
	require.Zero(t, got.code, got.stderr)
	assert.Contains(t, got.stdout, "Dropped\n  managedNodeGroups[0,1].instanceName\n")
	assert.Contains(t, got.stderr, "cluster.existing")
	assert.Contains(t, got.stderr, "`gitops-bridge init .`")
	for _, args := range [][]string{{"plan", "--stack", "shop"}, {"check"}, {"init", "."}, {"plan", "--stack", "dev"}, {"check", "--stack", "shop"}} {
		got := invoke(t, append(args, "-C", dir)...)
		assert.Zero(t, got.code, "%v: %s%s", args, got.stdout, got.stderr)
	}
}

func TestImportTakesUTF16AndRefusesEndlessAliases(t *testing.T) {
	eksctl, err := os.ReadFile(eksctlFile(t))
	require.NoError(t, err)
	for format, text := range map[string]string{"eksctl": string(eksctl), "secret": terraformSecret(t)} {
		run := func(text string) (got outcome, written string) {
			dir := t.TempDir()
			feedStdin(t, text)
			got = invoke(t, "import", format, "-", "--stack", "shop", "-C", dir)
			stack, _ := os.ReadFile(filepath.Join(dir, "Pulumi.shop.yaml"))
			return got, string(stack)
		}
		got, clean := run(text)
		require.Zero(t, got.code, got.stderr)
		_, wide := run(utf16(text))
		assert.Equal(t, clean, wide, format)

		got, written := run(text + longAliased)
		assert.Contains(t, got.stderr, "with its aliases written out", format)
		assert.Empty(t, written, format)

		got, _ = run(text + `"\n::error title=x::boom ##[error]": a`)
		assert.NotRegexp(t, `(^|[\r\n])\s*::|##\[`, got.stdout+got.stderr, format)
	}
}

func TestImportOverwritesNothing(t *testing.T) {
	dir := withStack(t, "# mine\n")
	got := invoke(t, "import", "eksctl", eksctlFile(t), "--stack", "dev", "-C", dir)
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, "Pulumi.dev.yaml exists")
	text, err := os.ReadFile(filepath.Join(dir, "Pulumi.dev.yaml"))
	require.NoError(t, err)
	assert.Equal(t, "# mine\n", string(text))

	assert.Equal(t, 2, invoke(t, "import", "eksctl", eksctlFile(t), "-C", dir).code)
	assert.Contains(t, invoke(t, "import", "eksctl", eksctlFile(t), "--stack", "a b", "-C", dir).stderr, `--stack "a b"`)
}

func TestImportSaysWhatTheProjectsLayersDo(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yml"), []byte(`name: fleet
runtime: go
stackConfigDir: stacks
config:
  defaults:
    value:
      identity: pod-identity
      addons: {metrics-server: true}
      cluster:
        publicAccessCidrs: [203.0.113.0/24]
        nodeGroups: {system: {min: 3}, web: {spot: true}}
  environments:
    value:
      prod: {protect: true}
`), 0o600))
	run := func(stack string, more ...string) (map[string]string, *project.Stack) {
		got := invoke(t, append([]string{"import", "eksctl", eksctlFile(t), "--json", "--stack", stack, "-C", dir}, more...)...)
		require.Zero(t, got.code, got.stderr)
		var report importer.Report
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &report))
		assert.Equal(t, filepath.Join(dir, "stacks", "Pulumi."+stack+".yml"), report.File)
		layers := map[string]string{}
		for _, n := range report.Layers {
			layers[n.Path] = n.Reason
		}
		loaded, err := project.Load(dir, stack)
		require.NoError(t, err)
		return layers, loaded
	}

	layers, stack := run("shop")
	assert.Equal(t, map[string]string{
		"environments":                "has no entry for this stack, which therefore takes none; --environment names one",
		"identity":                    "is not taken from defaults, since the imported file describes this",
		"cluster.nodeGroups.system":   "is not taken from defaults, since the imported file describes this",
		"cluster.nodeGroups.web.spot": "is not taken from defaults, since the imported file describes this",
		"cluster.publicAccessCidrs":   "is not taken from defaults, since it does not fit the imported cluster",
		"addons.metrics-server":       "is taken from defaults",
	}, layers)
	assert.Len(t, stack.Spec.Cluster.NodeGroups, 2)
	assert.False(t, stack.Spec.Cluster.NodeGroups["web"].Spot)
	assert.Equal(t, "irsa", stack.Spec.Identity)
	assert.False(t, stack.Spec.Protect)

	layers, stack = run("shop-eu", "--environment", "prod")
	assert.Equal(t, "is taken from environments.prod", layers["protect"])
	assert.True(t, stack.Spec.Protect)

	got := invoke(t, "import", "eksctl", eksctlFile(t), "--stack", "other", "--environment", "prd", "-C", dir)
	assert.Contains(t, got.stderr, `"prd" is not among environments`)
	assert.NoFileExists(t, filepath.Join(dir, "stacks", "Pulumi.other.yml"))
}
