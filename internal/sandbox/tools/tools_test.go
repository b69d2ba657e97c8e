package tools

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeScript(t *testing.T, path, script string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return path
}

// bareMachine has only git and etcd on PATH, and no Pulumi plugins. It returns the folder that is PATH.
func bareMachine(t *testing.T) string {
	bin := t.TempDir()
	writeScript(t, filepath.Join(bin, "git"), "")
	writeScript(t, filepath.Join(bin, "etcd"), "")
	t.Setenv("PATH", bin)
	t.Setenv("PULUMI_HOME", t.TempDir())
	t.Setenv(BuildVariable, "")
	return bin
}

func markFilled(t *testing.T, c *Cache, entries ...cacheEntry) {
	for _, e := range entries {
		require.NoError(t, writeFiles(c.path(e), map[string][]byte{filepath.Base(c.completeMarker(e)): nil}))
	}
}

func ownPlugin(t *testing.T, name, version string) string {
	return writeScript(t, filepath.Join(os.Getenv("PULUMI_HOME"), "plugins", "resource-"+name+"-v"+version, "pulumi-resource-"+name), "")
}

func TestMissingPrerequisitesAreNamedTogetherBeforeAnyWork(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := filepath.Join(t.TempDir(), "tools")

	_, err := NewCache(dir, io.Discard).Install(t.Context())

	var missing *MissingError
	require.ErrorAs(t, err, &missing)
	for _, want := range []string{"micromamba or mamba or conda", "brew install micromamba", "https://go.dev/dl/", "git-scm.com"} {
		assert.ErrorContains(t, err, want)
	}
	assert.NoDirExists(t, dir)
}

func TestInstalledToolsNeedNoInstaller(t *testing.T) {
	bareMachine(t)
	c := NewCache(t.TempDir(), io.Discard)
	markFilled(t, c, serversEntry, pluginDepsEntry, argoCDChartEntry(), pulumiEntry(), c.eksPluginEntry())

	set, err := c.Install(t.Context())

	require.NoError(t, err)
	assert.Equal(t, filepath.Join(c.path(serversEntry), "bin", "kubectl"), set.Programs["kubectl"])
	assert.Equal(t, filepath.Join(c.path(pulumiEntry()), "pulumi"), set.Programs["pulumi"])
	assert.NotContains(t, set.Programs, "pulumi-resource-aws")
	assert.NotContains(t, set.Programs, GoHost)
}

func TestTheUsersOwnPulumiIsUsedOnlyIfItFits(t *testing.T) {
	for _, c := range []struct {
		name, cli, aws, build string
		ownCLI, ownAWS        bool
	}{
		{name: "new enough", cli: "v3.230.1", aws: "6.83.4", ownCLI: true, ownAWS: true},
		{name: "too old", cli: "v3.100.0", aws: "6.45.0"},
		{name: "another major version", cli: "v3.218.0", aws: "7.1.0", ownCLI: true},
		{name: "needs the user's environment", cli: "${PULUMI_HOME:+v3.230.1}", aws: "6.83.4", ownAWS: true},
		{name: "told to build", cli: "v3.230.1", aws: "6.83.4", build: "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cli := writeScript(t, filepath.Join(bareMachine(t), "pulumi"), "echo "+c.cli)
			aws := ownPlugin(t, "aws", c.aws)
			t.Setenv(BuildVariable, c.build)
			cache := NewCache(t.TempDir(), io.Discard)
			markFilled(t, cache, pluginDepsEntry, pulumiEntry(), cache.eksPluginEntry())

			programs, err := cache.pulumiPrograms(t.Context())

			require.NoError(t, err)
			assert.Equal(t, c.ownCLI, programs["pulumi"] == cli)
			assert.Equal(t, c.ownAWS, programs["pulumi-resource-aws"] == aws)
		})
	}
}

func TestTheGoHostThatCameWithTheUsersPulumiIsUsed(t *testing.T) {
	bin, release := bareMachine(t), t.TempDir()
	require.NoError(t, os.Symlink(writeScript(t, filepath.Join(release, "pulumi"), "echo v3.230.1"), filepath.Join(bin, "pulumi")))
	host, err := filepath.EvalSymlinks(writeScript(t, filepath.Join(release, GoHost), ""))
	require.NoError(t, err)
	// After `sandbox env`, a sandbox's own programs lead PATH.
	own := t.TempDir()
	for _, name := range []string{OwnFolderMark, "git", "pulumi"} {
		writeScript(t, filepath.Join(own, name), "echo v3.230.1")
	}
	t.Setenv("PATH", own+":"+bin)
	c := NewCache(t.TempDir(), io.Discard)
	markFilled(t, c, serversEntry, pluginDepsEntry, argoCDChartEntry(), pulumiEntry(), c.eksPluginEntry())

	set, err := c.Install(t.Context())

	require.NoError(t, err)
	assert.Equal(t, host, set.Programs[GoHost])
	assert.Equal(t, filepath.Join(bin, "pulumi"), set.Programs["pulumi"])
	assert.Equal(t, filepath.Join(bin, "git"), set.Programs["git"])
}

func TestMissingPluginsAreDownloadedByTheCLI(t *testing.T) {
	writeScript(t, filepath.Join(bareMachine(t), "pulumi"), `[ "$1" = version ] && echo v3.230.1 && exit
/bin/mkdir -p "$PULUMI_HOME/plugins/resource-$4-v$5" && : > "$PULUMI_HOME/plugins/resource-$4-v$5/pulumi-resource-$4"`)
	own := ownPlugin(t, "eks", "2.8.1")

	programs, err := NewCache(t.TempDir(), io.Discard).pulumiPrograms(t.Context())

	require.NoError(t, err)
	assert.Len(t, programs, 4, "nothing is built")
	assert.Equal(t, own, programs["pulumi-resource-eks"])
	assert.FileExists(t, programs["pulumi-resource-aws"])
	assert.FileExists(t, programs["pulumi-resource-kubernetes"])
}

func TestAFailedDownloadLeadsToTheBuild(t *testing.T) {
	bin := bareMachine(t)
	writeScript(t, filepath.Join(bin, "pulumi"), `[ "$1" = version ] && echo v3.230.1 && exit; echo no route to host; exit 1`)
	writeScript(t, filepath.Join(bin, "go"), `/bin/mkdir "$3"`)
	var progress strings.Builder
	c := NewCache(t.TempDir(), &progress)
	markFilled(t, c, pluginDepsEntry, c.eksPluginEntry())

	programs, err := c.pulumiPrograms(t.Context())

	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(progress.String(), "no route to host"), progress.String())
	assert.Contains(t, progress.String(), "Now building Pulumi")
	assert.Contains(t, programs, TerraformBridge)
}

func TestAnEntryIsFilledOnceHoweverManyAsk(t *testing.T) {
	bareMachine(t)
	dir := t.TempDir()
	var fills atomic.Int32
	e := cacheEntry{name: "tool", install: func(_ context.Context, j installJob) error { fills.Add(1); return os.Mkdir(j.dir, 0o700) }}

	var askers sync.WaitGroup
	for range 4 {
		askers.Go(func() {
			_, err := NewCache(dir, io.Discard).ensure(t.Context(), e)
			assert.NoError(t, err)
		})
	}
	askers.Wait()

	assert.EqualValues(t, 1, fills.Load())
}

func TestAFailedFillStartsAgainFromNothing(t *testing.T) {
	bareMachine(t)
	c, failure := NewCache(t.TempDir(), io.Discard), errors.New("disk full")
	e := cacheEntry{name: "tool", activity: "making a tool", install: func(_ context.Context, j installJob) error {
		return errors.Join(os.Mkdir(j.dir, 0o700), failure)
	}}
	_, err := c.ensure(t.Context(), e)
	require.EqualError(t, err, "making a tool: disk full")

	failure = nil
	_, err = c.ensure(t.Context(), e)

	assert.NoError(t, err)
}

func TestThePinsAgreeWithTheVersionsThatWeState(t *testing.T) {
	files, _ := pinFiles("pulumi")
	assert.Contains(t, string(files["/go.mod"]), "github.com/pulumi/pulumi/pkg/v3 v"+cliVersion.String())

	module, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	for _, r := range releases[1:] {
		assert.Regexp(t, `pulumi-`+r.plugin+`/sdk/v\d+ v`+r.version.String(), string(module))
	}
}

func TestTheChartHasNoWorkload(t *testing.T) {
	files, err := chartFiles([]byte(strings.Join([]string{
		"kind: CustomResourceDefinition\nmetadata: {name: apps}",
		"kind: Deployment\nmetadata: {name: argocd-redis}",
		"kind: Secret\nmetadata: {name: argocd-secret}",
		"kind: ConfigMap\nmetadata: {name: argocd-cm}",
	}, "\n---\n")))

	require.NoError(t, err)
	assert.Equal(t, []string{"Chart.yaml", "crds/customresourcedefinition-apps.yaml", "templates/accounts.yaml", "templates/argocd-cm.yaml", "templates/secret-argocd-secret.yaml"},
		slices.Sorted(maps.Keys(files)))
}
