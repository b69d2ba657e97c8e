package scaffold

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

func contentOf(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	require.NoError(t, eachFile(os.DirFS(dir), func(name string, content []byte) error {
		files[name] = content
		return nil
	}))
	return files
}

func TestASecondRunAddsWhatIsMissingAndKeepsWhatDiffers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "platform")
	first, err := Write(dir, Options{})
	require.NoError(t, err)
	want := contentOf(t, dir)
	assert.Len(t, first.Created, len(want))

	const missing = "environments/default/addons/keda/values.yaml"
	require.NoError(t, os.RemoveAll(filepath.Join(dir, filepath.Dir(missing))))
	for name, content := range (tree{
		"Pulumi.yaml": []byte("name: gitops-bridge\ntoken: hunter2\n"),
		"README.md":   {},
		"main.go":     bytes.ReplaceAll(want["main.go"], []byte("\n"), []byte("\r\n")),
		"notes.txt":   []byte("mine"),
	}) {
		want[name] = content
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}

	second, err := Write(dir, Options{})
	require.NoError(t, err)
	assert.Equal(t, want, contentOf(t, dir))
	assert.Equal(t, []string{missing}, second.Created)
	require.Len(t, second.Differing, 2)
	assert.Equal(t, Difference{"README.md", 1, "# Platform"}, second.Differing[1])
	assert.Equal(t, 2, second.Differing[0].Line)
	assert.NotContains(t, second.Differing[0].Generated, "hunter2")
	assert.Len(t, second.Unchanged, len(first.Created)-3)
}

func TestAnAppendedLineIsADifference(t *testing.T) {
	for existing, want := range map[string]int{"a\n": 0, "a\nb\n": 2, "a\n\nb": 3, "a": 2} {
		line, _ := firstDifference([]byte(existing), []byte("a\n"))
		assert.Equal(t, want, line, existing)
	}
}

func TestNothingIsWrittenWhenSomethingIsInTheWay(t *testing.T) {
	for name, obstruct := range map[string]func(path string) error{
		"environments": func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"main.go":      func(path string) error { return os.Mkdir(path, 0o700) },
		"go.mod":       func(path string) error { return os.Symlink("nowhere", path) },
		"charts":       func(path string) error { return os.Symlink("nowhere", path) },
	} {
		dir := t.TempDir()
		require.NoError(t, obstruct(filepath.Join(dir, name)))
		_, err := Write(dir, Options{})
		require.ErrorContains(t, err, filepath.Join(dir, name))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 1, name)
	}
}

func TestAURLWithAPasswordIsRefusedAndNotRepeated(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "platform")
	_, err := Write(dir, Options{Repo: bridge.Repo{URL: "https://me:hunter2@example.com/platform.git"}})
	require.ErrorContains(t, err, "credential")
	assert.NotContains(t, err.Error(), "hunter2")
	assert.NoDirExists(t, dir)
}

func TestTheRepositoryStaysTextInTheSettings(t *testing.T) {
	dir := t.TempDir()
	_, err := Write(dir, Options{Repo: bridge.Repo{URL: "git@example.com:a&b/it's.git", Revision: "1.10", Basepath: `a "b": #c`}})
	require.NoError(t, err)
	settings := leaves(t, string(contentOf(t, dir)["Pulumi.yaml"]))
	for _, repo := range []string{"addons", "workload"} {
		prefix := "config.defaults.value.gitops.repos." + repo
		assert.Equal(t, "git@example.com:a&b/it's.git", settings[prefix+".url"])
		assert.Equal(t, "1.10", settings[prefix+".revision"])
		assert.Equal(t, `a "b": #c/`, settings[prefix+".basepath"])
	}
}

func TestThePulumiSDKIsTheOneThatWasTested(t *testing.T) {
	info := debug.BuildInfo{Deps: []*debug.Module{{Path: sdkPath, Version: "v3.1.0"}, {Path: "example.com/x", Version: "v1.0.0"}}}
	assert.Equal(t, map[string]string{sdkPath: "v3.1.0"}, requirements(&info))
}

func TestTheRequiredVersionComesFromTheBuild(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	for name, c := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"installed":          {debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.2.3"}}, "v1.2.3"},
		"an edited checkout": {debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: pseudo + "+dirty"}}, pseudo},
		"go run":             {debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "(devel)"}}, ""},
		"another's tool": {debug.BuildInfo{
			Main: debug.Module{Path: "example.com/x", Version: "v9.0.0"}, Deps: []*debug.Module{{Path: modulePath, Version: "v1.2.3"}},
		}, "v1.2.3"},
	} {
		files := tree{}
		require.NoError(t, files.addFixed("shared", templateData{Requirements: requirements(&c.info)}))
		if c.want == "" {
			assert.NotContains(t, string(files["go.mod"]), "require", name)
		} else {
			assert.Contains(t, string(files["go.mod"]), "\nrequire "+modulePath+" "+c.want+"\n", name)
		}
	}
}
