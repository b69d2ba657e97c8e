package sandbox

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// StackOptions says which stack to open, and as whom.
type StackOptions struct {
	// Dir is a Pulumi project's folder. Nothing in it is changed.
	Dir string
	// Name is the stack's. It need not have a file.
	Name string
	// Program runs in this process. It defaults to the project's Go code if that is its own, which is built and run
	// apart; and else to the platform's.
	Program pulumi.RunFunc
	// Config sets values over the stack file's, by path: cluster.version, labels["a.b/c"], aws:region.
	// A value is anything that YAML can hold. It may be, or be an object or []any that holds, a [Secret].
	Config map[string]any
	// Identity defaults to the first of cluster.deployers, or else to a user in the stack's account.
	Identity *emulator.Identity
	// NoRepository keeps a stack that names no gitops.repos.addons from getting [Sandbox.Repository].
	NoRepository bool
}

// A Stack is a stack of the sandbox with one set of settings, in the hands of one identity.
// To change either, open the stack again: its state is the sandbox's.
type Stack struct {
	// Pulumi offers what the methods here do not, such as Export and Cancel.
	Pulumi auto.Stack
	// Identity is who the stack acts as.
	Identity emulator.Identity
	// Cluster is the one that the settings name.
	Cluster Cluster

	sandbox  *Sandbox
	settings settings
	workDir  string
	// keys are the config keys that are set.
	keys []string
	// path is the engine's PATH.
	path variables
	// hosted is set if the Go language host runs the program.
	hosted bool
	// inCode is [SettingsInCode].
	inCode bool
	// hub is set in a [Fleet].
	hub *Stack
}

// Stack opens a stack, and creates it if the sandbox has none of that project and name.
// Problems with its settings are left for the program to report.
func (s *Sandbox) Stack(ctx context.Context, o StackOptions) (*Stack, error) {
	stack, err := s.prepare(ctx, o, false)
	if err != nil {
		return nil, err
	}
	cli, err := newPulumiCommand(ctx, stack.runner())
	if err != nil {
		return nil, err
	}
	options := []auto.LocalWorkspaceOption{auto.WorkDir(stack.workDir), auto.Pulumi(cli)}
	if !stack.hosted {
		options = append(options, auto.Program(stack.inline(o.Program, o.Dir)))
	}
	workspace, err := auto.NewLocalWorkspace(ctx, options...)
	if err != nil {
		return nil, err
	}
	if stack.Pulumi, err = auto.UpsertStack(ctx, o.Name, workspace); err != nil {
		return nil, err
	}
	return stack, stack.saveShell(o.Name)
}

// prepare writes a stack's working copy, and makes what its settings take to exist.
// With hosted, even the platform's program is left to the language host.
func (s *Sandbox) prepare(ctx context.Context, o StackOptions, hosted bool) (*Stack, error) {
	files, err := readWorkCopy(o.Dir, o.Name)
	if err != nil {
		return nil, err
	}
	if o.Program == nil {
		if err := files.takeProperties(o.Dir); err != nil {
			return nil, err
		}
	}
	// In this order a section is set before what is inside it.
	for _, path := range slices.Sorted(maps.Keys(o.Config)) {
		if err := files.set(path, o.Config[path]); err != nil {
			return nil, err
		}
	}
	workDir, err := os.MkdirTemp(s.dir.Path(stacksFolder), "")
	if err != nil {
		return nil, err
	}

	program := project.FindGoProgram(o.Dir)
	stack := &Stack{sandbox: s, workDir: workDir, hosted: hosted || o.Program == nil && program.Own}
	if stack.hosted {
		stack.inCode = program.Own && !files.hasSettings()
		if files.program, err = stack.hostProgram(program, o.Dir, o.Name); err != nil {
			return nil, err
		}
	}
	if stack.path, err = s.lendGo(workDir); err != nil {
		return nil, err
	}
	if stack.settings, err = s.adapt(ctx, files, workDir, o); err != nil {
		return nil, err
	}
	if stack.Identity, err = s.prepareAccount(ctx, stack.settings); err != nil {
		return nil, err
	}
	stack.Cluster = s.Cluster(stack.settings.cluster)
	if o.Identity != nil {
		stack.Identity = *o.Identity
	}
	stack.keys = files.keys()
	return stack, nil
}

// runner returns the engine's.
func (s *Stack) runner() runner { return s.sandbox.runner(s.sandbox.actingAs(s.Identity), s.path) }

// inline gives a program what it would get from its environment under `pulumi up`: the project's folder, the config
// keys that are set, and the CLI's variables. This process's own are the user's, and may lead to a real account.
func (s *Stack) inline(program pulumi.RunFunc, dir string) pulumi.RunFunc {
	if program == nil {
		program = plan.Program
	}
	return func(ctx *pulumi.Context) error {
		env := s.sandbox.runner(s.sandbox.actingAs(s.Identity), s.Pulumi.Workspace().GetEnvVars()).env
		return program(bridgetest.WithEnvironment(stackconfig.WithKeys(stackconfig.WithDir(ctx, dir), s.keys), env.list()))
	}
}

// UsesFlux reports whether the stack's engine is Flux, whose controllers do not run in a sandbox.
func (s *Stack) UsesFlux() bool { return s.settings.flux }

// Run runs one of the sandbox's programs, such as aws or kubectl, as the stack's identity and in its region.
// It returns the standard output.
func (s *Stack) Run(ctx context.Context, program string, args ...string) (string, error) {
	return s.sandbox.runner(s.sandbox.actingAs(s.Identity), s.Cluster.byHand()).output(ctx, program, args...)
}
