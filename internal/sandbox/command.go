package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/blang/semver"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
)

// A runner runs the sandbox's programs in one environment, where [Stop] finds them.
type runner struct {
	sandbox *Sandbox
	env     variables
}

// runner returns a runner whose environment is the sandbox's own, cut off from other hosts, plus more.
func (s *Sandbox) runner(more ...variables) runner {
	return runner{s, s.environment().with(s.endpoints.ProxyEnv()).with(more...)}
}

func (r runner) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.sandbox.Program(program), args...)
	cmd.Dir, cmd.Env = r.sandbox.Dir(), r.env.list()
	return cmd
}

func (r runner) run(cmd *exec.Cmd) error {
	return process.Run(r.sandbox.dir.Path(processesFolder), cmd)
}

// output returns a program's standard output. An error has its standard error.
func (r runner) output(ctx context.Context, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := r.run(cmd); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// pulumiCommand is the Automation API's way to run the CLI. Its own would pass on the user's environment.
type pulumiCommand struct {
	runner
	version semver.Version
}

func newPulumiCommand(ctx context.Context, r runner) (pulumiCommand, error) {
	text, err := r.output(ctx, "pulumi", "version")
	if err != nil {
		return pulumiCommand{}, err
	}
	version, err := semver.ParseTolerant(text)
	return pulumiCommand{r, version}, err
}

func (p pulumiCommand) Version() semver.Version { return p.version }

func (p pulumiCommand) Run(
	ctx context.Context, dir string, stdin io.Reader, moreStdout, moreStderr []io.Writer, env []string, args ...string,
) (string, string, int, error) {
	var stdout, stderr strings.Builder
	cmd := p.command(ctx, "pulumi", append([]string{"--non-interactive"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, stdin
	cmd.Env = append(append(cmd.Env, "PULUMI_AUTOMATION_API=true"), env...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(append(moreStdout, &stdout)...), io.MultiWriter(append(moreStderr, &stderr)...)
	err := p.run(cmd)
	return stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), err
}
