package sandbox

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAShellReadsTheScriptsValuesAsText(t *testing.T) {
	for _, value := range []string{"", "/plain/path", "/a b/it's", `$(echo run) "quoted" \ *`, "two\nlines"} {
		script := Shell{Set: map[string]string{"SET": value}, Unset: []string{"AWS_PROFILE"}}.Script()
		cmd := exec.Command("sh", "-c", script+`printf %s "$SET${AWS_PROFILE+still set}"`)
		cmd.Env = []string{"AWS_PROFILE=production"}
		got, err := cmd.Output()
		require.NoError(t, err)
		assert.Equal(t, value, string(got))
	}
}

func TestThereIsNoShellForAStoppedSandbox(t *testing.T) {
	_, err := ShellFor(t.Context(), t.TempDir(), "dev", nil)
	assert.ErrorIs(t, err, ErrNotRunning)
}
