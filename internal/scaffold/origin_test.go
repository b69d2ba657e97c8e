package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

func TestOrigin(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs git")
	}
	const https, ssh = "https://example.com/org/mono.git", "git@example.com:org/mono.git"
	const other = "https://example.com/org/platform.git"
	for name, c := range map[string]struct {
		remote, folder, flag string
		setUp                []string
		want                 bridge.Repo
	}{
		"the remote and the branch": {remote: ssh, want: bridge.Repo{URL: ssh, Revision: "trunk"}},
		"a folder yet to be made":   {remote: ssh, folder: "teams/platform", want: bridge.Repo{URL: ssh, Revision: "trunk", Basepath: "teams/platform"}},
		"a token in the remote":     {remote: "https://x:hunter2@example.com/org/mono.git", want: bridge.Repo{URL: https, Revision: "trunk"}},
		"a remote on this machine":  {remote: "../mono"},
		"no remote":                 {},
		"the flag, and no remote":   {flag: other, want: bridge.Repo{URL: other, Revision: "trunk"}},
		"the flag, by other means":  {remote: ssh, folder: "gitops", flag: https, want: bridge.Repo{URL: https, Revision: "trunk", Basepath: "gitops"}},
		"the flag, for another":     {remote: ssh, folder: "gitops", flag: other, want: bridge.Repo{URL: other}},
		"a topic branch": {
			remote: ssh, setUp: []string{"symbolic-ref", "refs/remotes/upstream/HEAD", "refs/remotes/upstream/stable"},
			want: bridge.Repo{URL: ssh, Revision: "stable"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			git := func(args ...string) {
				out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
				require.NoError(t, err, string(out))
			}
			git("init", "--initial-branch=trunk")
			if c.remote != "" {
				git("remote", "add", "upstream", c.remote)
			}
			if c.setUp != nil {
				git(c.setUp...)
			}
			got := Origin(t.Context(), filepath.Join(dir, c.folder), c.flag)
			assert.Equal(t, c.want.WithDefaults("addons"), got.WithDefaults("addons"))
		})
	}
	assert.Equal(t, bridge.Repo{URL: other}, Origin(t.Context(), t.TempDir(), other), "outside any work tree")
}
