package differential_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
	"github.com/gitopsbridge/pulumi-gitops-bridge/test/differential"
)

func buildOracle(t testing.TB, optimised bool) string {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Argo CD")
	}
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	program, err := cache.Oracle(t.Context(), optimised)
	requireTool(t, err)
	return program
}

func requireTool(t testing.TB, err error) {
	t.Helper()
	if _, missing := errors.AsType[*tools.MissingError](err); missing && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

type ask func(testing.TB, differential.Request) differential.Response

// cleanEnvironment keeps the user's Git and Argo CD settings out of the comparison.
func cleanEnvironment(t testing.TB) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "ARGOCD_GPG_ENABLED=false", "ARGOCD_LOG_LEVEL=error"}
}

// start runs a program that answers requests until the test ends. It finds other programs in path first.
func start(t testing.TB, program string, path ...string) ask {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, t.TempDir())
	cmd.Env = append(cleanEnvironment(t), "PATH="+strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator)))
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	requests, responses := json.NewEncoder(in), json.NewDecoder(out)
	return func(t testing.TB, request differential.Request) (response differential.Response) {
		require.NoError(t, requests.Encode(request))
		require.NoError(t, responses.Decode(&response))
		return response
	}
}

// commit makes a Git repository of a folder.
func commit(t testing.TB, dir string) (hash string) {
	t.Helper()
	for _, args := range []string{"init -q", "add -A -f", "-c user.name=test -c user.email=test@example.com commit -q -m test", "rev-parse HEAD"} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, cleanEnvironment(t)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		hash = strings.TrimSpace(string(out))
	}
	return hash
}

// manifests returns the files that Argo CD should look for sets in, found without the loader's help.
func manifests(t testing.TB, dir string) (texts []string) {
	t.Helper()
	var names []string
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".yaml") {
			names = append(names, name)
		}
		return err
	}))
	slices.Sort(names)
	for _, name := range names {
		text, err := fs.ReadFile(os.DirFS(dir), name)
		require.NoError(t, err)
		if strings.Contains(string(text), "\nkind: ApplicationSet\n") {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// canonical returns Applications in a form that compares, and in order of text: a merge's order is random.
func canonical[T any](t testing.TB, applications []T) []string {
	t.Helper()
	all := []string{}
	for _, application := range applications {
		data, err := json.Marshal(application)
		require.NoError(t, err)
		var object map[string]any
		decoder := json.NewDecoder(strings.NewReader(string(data)))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&object))
		// Argo CD adds the first two later, and its status is only empty fields.
		delete(object, "apiVersion")
		delete(object, "kind")
		delete(object, "status")
		data, err = json.MarshalIndent(object, "", " ")
		require.NoError(t, err)
		all = append(all, string(data))
	}
	slices.Sort(all)
	return all
}

// agree holds one set's result against Argo CD's.
func agree(t testing.TB, theirs differential.Outcome, ours appset.Result, about string) bool {
	t.Helper()
	failed := false
	for _, problem := range ours.Problems {
		failed = failed || problem.Kind == appset.Failed
		assert.NotEqual(t, appset.NotChecked, problem.Kind, "%s\n%s", problem, about)
	}
	if !assert.Equal(t, theirs.Error != "", failed, "Argo CD: %s\nours: %v\n%s", theirs.Error, ours.Problems, about) {
		return false
	}
	// A panic loses the Applications that came before it.
	return strings.HasPrefix(theirs.Error, "panic: ") ||
		assert.Equal(t, strings.Join(canonical(t, theirs.Applications), "\n"), strings.Join(canonical(t, ours.Applications), "\n"), about)
}
