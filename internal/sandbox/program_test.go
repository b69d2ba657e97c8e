package sandbox

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
)

func TestGoRunsWithTheUsersCachesAndWithoutTheirCloud(t *testing.T) {
	theirs, workDir := t.TempDir(), t.TempDir()
	run := func() (string, error) {
		_, err := (&Sandbox{dir: supervisor.Dir(t.TempDir())}).lendGo(workDir)
		require.NoError(t, err)
		command := exec.Command(filepath.Join(workDir, binFolder, "go"), "build", "two words")
		command.Env = []string{"PATH=/usr/bin:/bin", "HOME=/sandbox", "HTTPS_PROXY=sandbox", "NO_PROXY=sandbox"}
		out, err := command.CombinedOutput()
		return string(out), err
	}
	t.Setenv("PATH", theirs)
	out, err := run()
	require.Error(t, err)
	assert.Contains(t, out, "go is not on PATH")

	require.NoError(t, writeScript(filepath.Join(theirs, "go"), `printf '%s\n' "$2" "$GOFLAGS" "$HOME" "$HTTPS_PROXY" "$NO_PROXY$AWS_PROFILE"`))
	for name, value := range map[string]string{"GOFLAGS": "-tags=a -x='$b'", "HOME": "/theirs", "HTTPS_PROXY": "theirs", "NO_PROXY": "", "AWS_PROFILE": "theirs"} {
		t.Setenv(name, value)
	}
	out, err = run()
	require.NoError(t, err)
	assert.Equal(t, "two words\n-tags=a -x='$b'\n/theirs\ntheirs\n\n", out)
}
