package sandboxtest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// InShell runs a script in dir, in a shell that has evaluated what `sandbox env` prints for an open stack.
// It returns the exit code and all that was printed. As with [Open], state is written only as an operation ends.
func InShell(t testing.TB, s *sandbox.Sandbox, stack, dir, script string, args ...string) (code int, output string) {
	t.Helper()
	shell, err := sandbox.ShellFor(t.Context(), s.Dir(), stack, os.Environ())
	require.NoError(t, err)
	shell.Set["PULUMI_SKIP_CHECKPOINTS"] = "true"
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", shell.Script() + script, "sh"}, args...)...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	t.Log(string(out))
	return command.ProcessState.ExitCode(), string(out)
}
