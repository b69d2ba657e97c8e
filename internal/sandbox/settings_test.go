package sandbox

import (
	"os"
	"os/exec"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
)

func TestTheSandboxsRepositoryGetsAProjectsOwnAddons(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs git")
	}
	// Nothing is started: adapting a stack's settings runs only git.
	s := &Sandbox{progress: t.Output(), dir: supervisor.Dir(t.TempDir()), tmp: t.TempDir()}
	for _, folder := range []string{binFolder, processesFolder} {
		require.NoError(t, os.Mkdir(s.dir.Path(folder), 0o700))
	}
	require.NoError(t, os.Symlink(git, s.Program("git")))
	o := StackOptions{Dir: t.TempDir(), Name: "dev"}
	require.NoError(t, os.CopyFS(o.Dir, fstest.MapFS{
		"Pulumi.yaml":            {Data: []byte("{name: p, runtime: go}")},
		"Pulumi.dev.yaml":        {Data: []byte("config: {aws:region: us-west-2, cluster: {version: '1.36'}, catalogs: [./addons], addons: {mine: true}}")},
		"addons/mine/addon.yaml": {Data: []byte("{summary: Mine, namespace: mine}")},
		"addons/mine/chart.yaml": {Data: []byte("{repository: 'https://example.com', name: mine, version: 1.2.3}")},
	}))
	files, err := readWorkCopy(o.Dir, o.Name)
	require.NoError(t, err)
	found, err := s.adapt(t.Context(), files, t.TempDir(), o)
	require.NoError(t, err)
	require.True(t, found.installsArgoCD, "the copy's settings were refused")

	committed, err := s.runner().output(t.Context(), "git", "-C", s.dir.Path(repositoryFolder), "show", "--name-only", "HEAD")
	require.NoError(t, err)
	assert.Contains(t, committed, "bootstrap/control-plane/addons/catalog/mine.yaml")
}
