package supervisor

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
)

// startTimeout is generous, as the machine may be compiling at the same time.
const startTimeout = 3 * time.Minute

// runService runs a program that is meant to keep running, and returns why it ended.
func runService(cmd *exec.Cmd, logFile string) error {
	output, err := os.OpenFile(logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Run(); err != nil {
		return process.WithLog(fmt.Errorf("%s ended: %w", cmd.Args[0], err), logFile)
	}
	return process.WithLog(fmt.Errorf("%s ended", cmd.Args[0]), logFile)
}

// A serviceGroup is services that stop together.
type serviceGroup struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	dir     string
	running sync.WaitGroup
}

// newServiceGroup returns a group whose services run, and keep their logs, in dir.
func newServiceGroup(ctx context.Context, dir string) *serviceGroup {
	g := &serviceGroup{dir: dir}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	return g
}

// start runs a program, and restarts it when it dies, as Kubernetes would.
// One that cannot stay up ends the group, with its log as the cause.
func (g *serviceGroup) start(name string, env []string, args ...string) {
	const maxCrashes, restartDelay, stableAfter = 5, time.Second, time.Minute
	logFile := filepath.Join(g.dir, name+".log")
	g.running.Go(func() {
		for inARow := 1; ; inARow++ {
			cmd := exec.CommandContext(g.ctx, name, args...)
			cmd.Dir = g.dir
			cmd.Env = append(cmd.Environ(), env...)
			began := time.Now()
			err := runService(cmd, logFile)
			if time.Since(began) > stableAfter {
				inARow = 1
			}
			if inARow == maxCrashes {
				g.cancel(err)
			}
			select {
			case <-g.ctx.Done():
				return
			case <-time.After(restartDelay):
				log.Printf("%s ended, and is started again; see %s", name, logFile)
			}
		}
	})
}

func (g *serviceGroup) stop() {
	g.cancel(nil)
	g.running.Wait()
}

// waitUntilReady returns once ready succeeds.
func waitUntilReady(ctx context.Context, name string, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("not ready after %s", startTimeout))
	defer cancel()
	for ready(ctx) != nil {
		select {
		case <-ctx.Done():
			return fmt.Errorf("starting %s: %w", name, context.Cause(ctx))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}
