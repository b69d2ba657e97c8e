package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// sandboxProject copies the repository's own project, and ends its sandbox with the test.
func sandboxProject(t *testing.T) (project, sandboxDir string) {
	project = t.TempDir()
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
		text, err := os.ReadFile(filepath.Join("..", "..", name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(project, name), text, 0o600))
	}
	sandboxDir, err := sandbox.DirFor(project)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, sandbox.Stop(sandboxDir)) })
	return project, sandboxDir
}

func runSandbox(t *testing.T, project string, args ...string) (stdout, stderr string, code int) {
	var out, errOut bytes.Buffer
	code = cli.Run(t.Context(), append([]string{"-C", project, "sandbox"}, args...), &out, &errOut)
	return out.String(), errOut.String(), code
}

// buildCommand returns the path of a new executable of the command.
func buildCommand(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "gitops-bridge")
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "../../programs/gitops-bridge").CombinedOutput()
	require.NoError(t, err, string(built))
	return program
}

// liveProcesses returns each process's command line by its ID. A zombie has ended, and is left out.
func liveProcesses(t *testing.T) map[int]string {
	list, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,stat=,args=").Output()
	require.NoError(t, err)
	processes := map[int]string{}
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1][0] != 'Z' {
			pid, err := strconv.Atoi(fields[0])
			require.NoError(t, err)
			processes[pid] = strings.Join(fields[2:], " ")
		}
	}
	return processes
}

// watchSandbox finds the sessions in which a sandbox's programs run, and returns a way to list what lives in them.
func watchSandbox(t *testing.T, dir string) (running func() string) {
	sessions := map[int]bool{}
	for pid, args := range liveProcesses(t) {
		if session, err := unix.Getsid(pid); err == nil && strings.Contains(args, dir) {
			sessions[session] = true
		}
	}
	return func() (list string) {
		for pid, args := range liveProcesses(t) {
			if session, err := unix.Getsid(pid); err == nil && sessions[session] {
				list += args + "\n"
			}
		}
		return list
	}
}

// ownMachine gives the test a cache folder of its own, and a PATH with nothing on it.
func ownMachine(t *testing.T) (home string) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("PATH", t.TempDir())
	return home
}

func TestSandboxUpRefusesBadSettingsBeforeItTouchesATool(t *testing.T) {
	home := ownMachine(t)
	project, _ := sandboxProject(t)
	require.NoError(t, os.WriteFile(filepath.Join(project, "Pulumi.dev.yaml"), []byte("config: {aws:region: us-west-2, gitops-bridge:addons: {karpentr: true}}"), 0o600))

	_, stderr, code := runSandbox(t, project, "up")

	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "did you mean karpenter?")
	assert.NotContains(t, stderr, "PATH")
	written, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, written)
}

func TestSandboxUpShowsThePlanAndThenNamesWhatIsMissing(t *testing.T) {
	ownMachine(t)
	project, _ := sandboxProject(t)

	_, stderr, code := runSandbox(t, project, "up")

	assert.Equal(t, 1, code)
	assert.Regexp(t, `(?s)^The plan of dev has \d+ resources.*micromamba.*Get it from`, stderr)
}

func TestSandboxUpSaysThatItRunsTheProjectsOwnCode(t *testing.T) {
	ownMachine(t)

	for example, plan := range map[string]string{"extend": "plan of the settings alone", "minimal": "there is no plan"} {
		_, stderr, _ := runSandbox(t, "../../examples/"+example, "up")
		assert.Regexp(t, "(?s)"+plan+".*own code is compiled and run.*micromamba", stderr)
		assert.NotContains(t, stderr, "left out")
	}
}

func TestSandboxUpRefusesAChartFolderThatIsMissing(t *testing.T) {
	ownMachine(t)
	project, _ := sandboxProject(t)

	_, stderr, code := runSandbox(t, project, "up", "--charts", filepath.Join(project, "chrats"))

	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "chrats\" is not a folder")
}

func TestSandboxDownAndEnvWithoutASandbox(t *testing.T) {
	ownMachine(t)
	project, _ := sandboxProject(t)

	_, stderr, code := runSandbox(t, project, "down")
	assert.Equal(t, 0, code)
	assert.Contains(t, stderr, "has no sandbox")

	stdout, stderr, code := runSandbox(t, project, "env")
	assert.Equal(t, 1, code)
	assert.Empty(t, stdout, "a shell would run it")
	assert.Contains(t, stderr, "sandbox up")
}

func TestSandboxUpPublishesSyncsAndGoesDownWithoutATrace(t *testing.T) {
	t.Parallel()
	sandboxtest.NeedTools(t)
	project, dir := sandboxProject(t)
	noCharts := "--charts=" + t.TempDir()

	var out, errOut strings.Builder
	up := exec.CommandContext(t.Context(), buildCommand(t), "-C", project, "sandbox", "up", noCharts)
	up.Stdout, up.Stderr = &out, &errOut
	require.NoError(t, up.Run(), &errOut)
	stdout, stderr := out.String(), errOut.String()
	assert.Contains(t, stderr, "create aws:eks/cluster:Cluster")
	assert.Regexp(t, `aws_account_id +123456789012`, stdout)
	assert.Regexp(t, `cluster-addons +Synced`, stdout)
	assert.Regexp(t, `workload-sample\S* +Synced`, stdout)
	assert.Regexp(t, `metrics-server\S* +not synced: its chart is not fetched`, stdout)
	assert.Contains(t, stdout, "sandbox up --fetch")

	// So does `go run`. To the sandbox, a move is the same.
	require.NoError(t, os.Remove(up.Path))
	script, stderr, code := runSandbox(t, project, "env")
	require.Equal(t, 0, code, stderr)
	inShell := func(commands string) string {
		shell := exec.Command("sh", "-ec", script+commands)
		shell.Dir = project
		seen, err := shell.CombinedOutput()
		require.NoError(t, err, string(seen))
		return string(seen)
	}
	assert.Equal(t, "CLUSTERS\tdev\nconfigmap/cluster-metadata\n", inShell(`
		aws eks list-clusters --output text
		kubectl -n argocd get configmap cluster-metadata -o name`))
	assert.Regexp(t, `\d+ unchanged`, inShell("pulumi preview --expect-no-changes"))

	// This process is another executable, as after an upgrade.
	stdout, stderr, code = runSandbox(t, project, "up", "--json", noCharts)
	require.Equal(t, 0, code, stderr)
	var again struct {
		Changes   *int
		Published []sandbox.Object
		GitOps    sandbox.GitOps
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &again))
	assert.Equal(t, new(0), again.Changes)
	assert.Len(t, again.Published, 2)
	assert.True(t, again.GitOps.Settled)
	assert.Empty(t, again.GitOps.Problems)
	self, err := os.Executable()
	require.NoError(t, err)
	inShell(`cmp "$(command -v pulumi-resource-aws)" ` + sandbox.Quote(self))
	assert.Contains(t, inShell("pulumi stack output metadata"), "123456789012")

	running := watchSandbox(t, dir)
	for _, program := range []string{"moto_server", "etcd", "kube-apiserver", "redis-server", "argocd-application-controller"} {
		require.Contains(t, running(), program)
	}
	_, stderr, code = runSandbox(t, project, "down")
	require.Equal(t, 0, code, stderr)
	assert.Empty(t, running())
	assert.NoDirExists(t, dir)
}

func TestCtrlCDuringSandboxUpLeavesNoProcess(t *testing.T) {
	t.Parallel()
	sandboxtest.NeedTools(t)
	project, dir := sandboxProject(t)

	up := exec.CommandContext(t.Context(), buildCommand(t), "-C", project, "sandbox", "up")
	stderr, err := up.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, up.Start())
	progress := bufio.NewReader(stderr)
	for shown := ""; !strings.Contains(shown, "create aws:eks/cluster:Cluster"); {
		line, err := progress.ReadString('\n')
		shown += line
		require.NoError(t, err, shown)
	}
	running := watchSandbox(t, dir)
	for _, program := range []string{"kube-apiserver", "pulumi-resource-aws", "cmd/provider|pulumi-resource-eks"} {
		require.Regexp(t, program, running())
	}

	require.NoError(t, up.Process.Signal(os.Interrupt))

	rest, err := io.ReadAll(progress)
	require.NoError(t, err)
	require.Error(t, up.Wait())
	assert.Contains(t, string(rest), "interrupted: the sandbox is down")
	assert.Empty(t, running())
	assert.NoDirExists(t, dir)
}
