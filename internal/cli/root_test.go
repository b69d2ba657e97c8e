package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func allCommands(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	// cobra's own commands for each shell explain themselves.
	if command.Name() != "completion" {
		for _, inner := range command.Commands() {
			all = append(all, allCommands(inner)...)
		}
	}
	return all
}

var invocation = regexp.MustCompile(`(?m)^[^#\n]*?gitops-bridge ([^|>)\n]*)`)

func TestGraphTakesTheFlagsOfItsExamples(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := invocation.FindAllStringSubmatch(newGraphCommand(&globals{}).Example, -1)
	require.NotEmpty(t, lines)
	for _, line := range lines {
		// The folder is empty, which is a problem, but no misuse.
		assert.Equal(t, exitProblems, Run(t.Context(), strings.Fields(line[1]), io.Discard, io.Discard), line[0])
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range allCommands(newRoot(io.Discard, io.Discard, nil)) {
		lines := invocation.FindAllStringSubmatch(command.Example, -1)
		assert.NotEmpty(t, lines, "%s needs an Example", command.CommandPath())
		for _, line := range lines {
			found, rest, err := newRoot(io.Discard, io.Discard, nil).Find(strings.Fields(line[1]))
			require.NoError(t, err, line[0])
			assert.NoError(t, found.ParseFlags(rest), line[0])
			assert.NoError(t, found.ValidateArgs(found.Flags().Args()), line[0])
			assert.Contains(t, found.CommandPath(), command.CommandPath(), line[0])
		}
	}
}

func TestTheFolderIsFoundFromBelow(t *testing.T) {
	top := t.TempDir()
	require.NoError(t, os.CopyFS(top, fstest.MapFS{
		"Pulumi.yaml": {},
		"mono/.git":   {}, "mono/infra/Pulumi.yml": {}, "mono/infra/a/b/file": {}, "mono/gitops/clusters/file": {},
		"mono/marked/.gitops-bridge.yaml": {}, "mono/marked/a/file": {},
	}))
	require.NoError(t, os.Symlink("mono/infra/a", filepath.Join(top, "link")))
	for name, c := range map[string]struct{ from, args, want string }{
		"a project's subfolder":         {"mono/infra/a/b", "plan", "mono/infra"},
		"the same through a link":       {"link/b", "check", "mono/infra"},
		"a project, with a repository":  {"mono/infra/a", "check --repo .", "mono/infra"},
		"a repository with no project":  {"mono/gitops/clusters", "check", "mono"},
		"a folder with a configuration": {"mono/marked/a", "explain", "mono/marked"},
		"a project outside the clone":   {"mono/gitops", "plan", "mono/gitops"},
		"a repository that is named":    {"mono/gitops", "check --repo clusters", "mono/gitops"},
		"a folder that is named":        {"mono/infra/a", "check -C .", "mono/infra/a"},
		"clusters that are given":       {"mono/infra/a", "check --secret s.yaml", "mono/infra/a"},
		"a new repository":              {"mono/infra/a", "init new", "mono/infra/a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(filepath.Join(top, c.from))
			command, rest, err := newRoot(io.Discard, io.Discard, nil).Find(strings.Fields(c.args))
			require.NoError(t, err)
			require.NoError(t, command.ParseFlags(rest))
			g := &globals{dir: "."}
			g.findFolder(command)
			got, _ := filepath.Abs(g.dir)
			got, _ = filepath.EvalSymlinks(got)
			want, _ := filepath.EvalSymlinks(filepath.Join(top, c.want))
			assert.Equal(t, want, got)
		})
	}
}

func TestCommandsAndCompletionWorkFromASubfolder(t *testing.T) {
	dir := t.TempDir()
	runForInit(t, exitOK, "init", dir, "--addons", "keda")
	t.Chdir(filepath.Join(dir, "bootstrap", "workloads"))
	stdout, stderr := runForInit(t, exitOK, "config", "--stack", "dev")
	assert.Contains(t, stdout, "addons.keda")
	assert.Contains(t, stderr, "Using the project in ")
	for typed, want := range map[string]string{
		"plan --stack p":              `^prod\n:`,
		"addons kargo kar":            `^karpenter\t.*\n:`,
		"addons add vel":              `^velero\t.*\n:`,
		"init new --addons kargo,kar": `^kargo,karpenter\t.*\n:`,
	} {
		stdout, _ := runForInit(t, exitOK, append([]string{cobra.ShellCompRequestCmd}, strings.Fields(typed)...)...)
		assert.Regexp(t, want, stdout, typed)
	}
}

func TestASignalEndsACommandThatWaitsForInput(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "secrets.yaml")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ctx, interrupt := context.WithCancelCause(t.Context())
	var stdout, stderr strings.Builder
	code := make(chan int)
	go func() {
		code <- Run(ctx, []string{"check", "--secret", pipe, "-C", filepath.Dir(pipe)}, &stdout, &stderr)
	}()

	// This returns once the command has opened the other end.
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	require.NoError(t, err)
	interrupt(signalError{syscall.SIGTERM})
	assert.Equal(t, 143, <-code)
	assert.Equal(t, []string{"", "interrupted\n"}, []string{stdout.String(), stderr.String()})
	assert.NoError(t, writer.Close())
}

func TestAnInterruptedCommandPrintsNoResult(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stdout strings.Builder
	assert.Equal(t, 130, Run(ctx, []string{"version"}, &stdout, io.Discard))
	assert.Empty(t, stdout.String())
}

func TestTheMemoryLimitYieldsToWhatIsLiveAndToTheUser(t *testing.T) {
	const users, held = 1 << 50, 32 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(users))
	ended, end := context.WithCancel(t.Context())
	end()
	limitWith := func(budget int64) int64 {
		limitMemory(ended, budget)
		return debug.SetMemoryLimit(users)
	}
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "1TiB")
	assert.EqualValues(t, users, limitWith(1))

	t.Setenv("GOMEMLIMIT", "")
	assert.EqualValues(t, 1<<40, limitWith(1<<40))
	live := make([]byte, held)
	runtime.GC()
	assert.Greater(t, limitWith(1), int64(held*3/2))
	runtime.KeepAlive(live)
}

func TestVersionNamesTheBuildAndEachSDK(t *testing.T) {
	info := &debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}}}
	for _, match := range regexp.MustCompile(`(?m)^\t(\S+) (v\S+)$`).FindAllStringSubmatch(readManual(t, repositoryRoot+"/go.mod"), -1) {
		info.Deps = append(info.Deps, &debug.Module{Path: match[1], Version: match[2]})
	}
	report := describeBuild(info)
	assert.Equal(t, []string{"v1.2.3", "abc"}, []string{report.Version, report.Commit})
	assert.Len(t, report.SDKs, len(sdkModules), "one of sdkModules is not in go.mod")

	stdout, _ := runForInit(t, exitOK, "version")
	assert.Regexp(t, `^gitops-bridge +\S+\n`, stdout)
}

func TestAReleaseIsBuiltWithTheMakefilesTag(t *testing.T) {
	tag := regexp.MustCompile(`-tags=(\w+)`).FindStringSubmatch(readManual(t, repositoryRoot+"/Makefile"))
	require.NotNil(t, tag)
	assert.Contains(t, readManual(t, repositoryRoot+"/.goreleaser.yaml"), "tags: ["+tag[1]+"]")
}
