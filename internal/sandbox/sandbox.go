package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// ErrNotRunning says that a folder has no live sandbox.
var ErrNotRunning = errors.New("the sandbox is not running; start it with `gitops-bridge sandbox up`")

// Options says where and how a sandbox runs.
type Options struct {
	// Dir is the sandbox's own folder. Whatever is in it is deleted when the sandbox stops.
	Dir string
	// Detach lets the sandbox outlive this process.
	Detach bool
	// Progress is told of slow work, and of each resource that changes.
	Progress io.Writer
	// Charts is a folder of charts to serve in place of the user's cache. Fetch lets this process download those that are missing.
	Charts string
	Fetch  bool
}

// A Sandbox is a running AWS emulator, with the clusters and stacks that were made in it.
type Sandbox struct {
	dir       supervisor.Dir
	tmp       string
	endpoints supervisor.Endpoints
	progress  io.Writer
	// prefix tells one stack's progress from another's.
	prefix string
	cache  *tools.Cache
	tools  tools.Set
	charts source.Options
}

// Start installs what is missing of the tools, and starts a sandbox unless the folder has a live one.
// What a dead one left is cleared away first.
func Start(ctx context.Context, o Options) (*Sandbox, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil || o.Dir == "" {
		return nil, cmp.Or(err, errors.New("a sandbox needs a folder of its own"))
	}
	s := &Sandbox{dir: supervisor.Dir(dir), progress: cmp.Or(o.Progress, io.Discard)}
	if s.charts, err = chartOptions(o); err != nil {
		return nil, err
	}
	if s.cache, err = tools.UserCache(s.progress); err != nil {
		return nil, err
	}
	if s.tools, err = s.cache.Install(ctx); err != nil {
		return nil, err
	}

	unlock, err := process.Lock(ctx, dir+".lock", func() { s.sayf("Waiting for another process, which is starting this sandbox") })
	if err != nil {
		return nil, err
	}
	defer unlock()
	if s.connect(ctx) == nil {
		return s, s.provide(o.Detach)
	}
	if err := Stop(dir); err != nil {
		return nil, err
	}
	s.sayf("Starting the AWS emulator")
	if err := s.launch(ctx, o.Detach); err != nil {
		return nil, errors.Join(err, Stop(dir))
	}
	return s, nil
}

// Stop kills every process of the sandbox in dir, be it live, half dead or absent, and deletes the folder.
func Stop(dir string) error {
	if err := process.Sweep(supervisor.Dir(dir).Path(processesFolder)); err != nil {
		return err
	}
	return removeFolders(supervisor.Dir(dir))
}

// Dir returns the sandbox's folder.
func (s *Sandbox) Dir() string { return string(s.dir) }

// Program returns the path of one of the sandbox's programs, such as kubectl.
func (s *Sandbox) Program(name string) string { return s.dir.Path(binFolder, name) }

// Emulator returns a client of the emulator, to make identities and to see what was done and what is left.
func (s *Sandbox) Emulator() *emulator.Client { return emulator.NewClient(s.endpoints.AWS) }

// connect fails unless the supervisor answers.
func (s *Sandbox) connect(ctx context.Context) (err error) {
	if s.tmp, err = os.Readlink(s.dir.Path(tmpLink)); err != nil {
		return err
	}
	s.endpoints, err = supervisor.NewClient(s.tmp).Endpoints(ctx)
	return err
}

// setup is the content of setupFile.
type setup struct {
	Tools  tools.Set
	Charts string
}

// attach returns the live sandbox in dir, as it was last started. It installs nothing.
func attach(ctx context.Context, dir string) (*Sandbox, error) {
	s := &Sandbox{dir: supervisor.Dir(dir), progress: io.Discard}
	if s.connect(ctx) != nil {
		return nil, ErrNotRunning
	}
	text, err := os.ReadFile(s.dir.Path(setupFile))
	if err != nil {
		return nil, fmt.Errorf("%w; run `gitops-bridge sandbox up` again", err)
	}
	var saved setup
	err = json.Unmarshal(text, &saved)
	s.tools, s.charts.Charts = saved.Tools, saved.Charts
	return s, err
}

// provide links the tools, and this executable for each of its modes that no tool fills.
// A sandbox that outlives this process gets a copy of it: `go run` deletes the original, and an upgrade moves it.
func (s *Sandbox) provide(detach bool) error {
	self, err := os.Executable()
	if err == nil && detach {
		self, err = keepExecutable(s.dir, self)
	}
	if err != nil {
		return err
	}
	programs := variables{}
	for name := range modes {
		programs[name] = self
	}
	saved, err := json.Marshal(setup{Tools: s.tools, Charts: s.charts.Charts})
	return errors.Join(err,
		link(s.dir, programs.with(s.tools.Programs)),
		// A shell gives a program only its name, and the wrapper finds the sandbox by its path.
		writeScript(s.dir.Path(shellFolder, "pulumi"), "exec "+Quote(s.Program(pulumiWrapper))+` "$@"`),
		atomicfile.Write(s.dir.Path(shellFolder, tools.OwnFolderMark), nil, 0o600),
		atomicfile.Write(s.dir.Path(binFolder, tools.OwnFolderMark), nil, 0o600),
		atomicfile.Write(s.dir.Path(setupFile), saved, 0o600),
		tools.WriteFluxChart(s.fluxChart()))
}

// fluxChart has one path for all working copies, so that the setting never changes.
func (s *Sandbox) fluxChart() string { return s.dir.Path(chartsFolder, "flux2") }

// launch starts the supervisor, and waits until it is ready.
func (s *Sandbox) launch(ctx context.Context, detach bool) (err error) {
	if s.tmp, err = createFolders(s.dir); err != nil {
		return err
	}
	if err := s.provide(detach); err != nil {
		return err
	}
	log, err := os.Create(s.dir.Log("supervisor"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(s.Program(supervisor.Program), s.Dir())
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir(), s.environment().list(), log, log
	if !detach {
		// cmd keeps this pipe open until the supervisor, or else this process, ends.
		if _, err := cmd.StdinPipe(); err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, supervisor.Tethered)
	}
	if err := process.Start(s.dir.Path(processesFolder), cmd); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()

	for s.connect(ctx) != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended:
			return process.WithLog(fmt.Errorf("the sandbox did not start: %w", err), log.Name())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// saying keeps apart the lines of stacks that run side by side.
var saying sync.Mutex

func (s *Sandbox) sayf(format string, args ...any) {
	saying.Lock()
	defer saying.Unlock()
	_, _ = fmt.Fprintln(s.progress, s.prefix+fmt.Sprintf(format, args...))
}
