package consumer

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const modulePath = "github.com/gitopsbridge/pulumi-gitops-bridge"

// A release is the checkout as a version that the go command can download.
type release struct {
	version string
	env     []string
}

func (r release) run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), r.env...)
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(t, err, "%s %v\n%s", program, args, &stderr)
	return strings.TrimSpace(string(stdout))
}

// newRelease names a version of its own, so that the module cache cannot answer with an earlier run's files.
func newRelease(t *testing.T) release {
	t.Helper()
	r := release{
		version: fmt.Sprintf("v0.0.1-test.x%.6x", sha256.Sum256([]byte(t.TempDir()))),
		env:     []string{"GONOSUMDB=" + modulePath, "GOWORK=off"},
	}
	cache := r.run(t, ".", "go", "env", "GOMODCACHE")
	t.Cleanup(func() {
		downloads, _ := filepath.Glob(filepath.Join(cache, "cache/download", modulePath, "@v", r.version+".*"))
		for _, path := range append(downloads, filepath.Join(cache, modulePath+"@"+r.version)) {
			// The cache's folders are read-only.
			_ = filepath.WalkDir(path, func(inside string, _ fs.DirEntry, _ error) error { return os.Chmod(inside, 0o700) })
			require.NoError(t, os.RemoveAll(path))
		}
	})
	return r
}

// writeZip writes the files of the checkout that a module holds.
func (r release) writeZip(t *testing.T, path string) {
	t.Helper()
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, zip.CreateFromDir(file, module.Version{Path: modulePath, Version: r.version}, "../.."))
	require.NoError(t, file.Close())
}

// fromZip serves the checkout from a module proxy in a folder.
func fromZip(t *testing.T) release {
	t.Helper()
	r, proxy := newRelease(t), t.TempDir()
	dir := filepath.Join(proxy, modulePath, "@v")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	r.writeZip(t, filepath.Join(dir, r.version+".zip"))
	goMod, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	for name, text := range map[string]string{"list": r.version, r.version + ".mod": string(goMod), r.version + ".info": fmt.Sprintf(`{"Version":%q}`, r.version)} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	r.env = append(r.env, "GOPROXY=file://"+proxy+","+r.run(t, ".", "go", "env", "GOPROXY"))
	return r
}

// fromGit serves the checkout from a tag of a local Git repository.
func fromGit(t *testing.T) release {
	t.Helper()
	r, archive, repository := newRelease(t), filepath.Join(t.TempDir(), "module.zip"), t.TempDir()
	r.writeZip(t, archive)
	require.NoError(t, zip.Unzip(repository, module.Version{Path: modulePath, Version: r.version}, archive))
	// In a linked work tree .git is a file, which the zip keeps, and which would lead the commit to the checkout's own branch.
	require.NoError(t, os.RemoveAll(filepath.Join(repository, ".git")))
	r.env = append(r.env, "GOPRIVATE="+modulePath, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath)
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m release", "tag " + r.version} {
		r.run(t, repository, "git", strings.Fields(args)...)
	}
	return r
}
