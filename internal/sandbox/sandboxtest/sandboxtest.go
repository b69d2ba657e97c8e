// Package sandboxtest gives a test a sandbox of its own.
//
// The test's package needs this, since a sandbox starts the test's executable again:
//
//	func TestMain(m *testing.M) {
//		sandbox.Main()
//		m.Run()
//	}
package sandboxtest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// BeforeStop is called, if TestMain sets it, with each sandbox of the package as its test ends.
var BeforeStop func(testing.TB, *sandbox.Sandbox)

// NeedTools installs the sandbox's tools. It skips the test under -short and, unless CI is true,
// where a prerequisite is missing.
func NeedTools(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the sandbox")
	}
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	_, err = cache.Install(t.Context())
	if _, missing := errors.AsType[*tools.MissingError](err); missing && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

// Start calls [NeedTools], and starts a sandbox that ends with the test, or with the process if that is killed.
// Its chart cache is its own, and empty.
func Start(t testing.TB) *sandbox.Sandbox {
	t.Helper()
	return start(t, filepath.Join(t.TempDir(), "sandbox"))
}

// StartFor is [Start] for a copy of a project, which it returns too. The command line finds this sandbox as the copy's.
func StartFor(t testing.TB, project string) (s *sandbox.Sandbox, copied string) {
	t.Helper()
	copied = t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(project)))
	dir, err := sandbox.DirFor(copied)
	require.NoError(t, err)
	return start(t, dir), copied
}

func start(t testing.TB, dir string) *sandbox.Sandbox {
	t.Helper()
	NeedTools(t)
	s, err := sandbox.Start(t.Context(), sandbox.Options{Dir: dir, Progress: t.Output(), Charts: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			keepLogs(t, s.Dir())
		}
		require.NoError(t, sandbox.Stop(s.Dir()))
	})
	if BeforeStop != nil {
		t.Cleanup(func() { BeforeStop(t, s) })
	}
	return s
}

// keepLogs saves the logs of a sandbox from being deleted with it.
func keepLogs(t testing.TB, dir string) {
	kept, err := os.MkdirTemp("", "sandbox-logs")
	if err != nil {
		return
	}
	for _, pattern := range []string{"logs/*.log", "clusters/*/*/*/*.log"} {
		logs, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, log := range logs {
			to := filepath.Join(kept, log[len(dir):])
			if os.MkdirAll(filepath.Dir(to), 0o700) == nil {
				_ = os.Rename(log, to)
			}
		}
	}
	t.Logf("the sandbox's logs are in %s", kept)
}

// Open opens a stack, or fails the test.
//
// Its state is written only as each operation ends, since writing it at each step takes most of the engine's time.
// A test that kills the engine must set PULUMI_SKIP_CHECKPOINTS to false in the stack's workspace.
func Open(t testing.TB, s *sandbox.Sandbox, o sandbox.StackOptions) *sandbox.Stack {
	t.Helper()
	stack, err := s.Stack(t.Context(), o)
	require.NoError(t, err)
	stack.Pulumi.Workspace().SetEnvVar("PULUMI_SKIP_CHECKPOINTS", "true")
	return stack
}
