// Package cli is the gitops-bridge command line. Each command is a thin file: flags, one call, print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

// The exit codes.
const (
	exitOK = iota
	exitProblems
	exitUsage
)

// globals are the flags of every command.
type globals struct {
	dir, stack string
}

// usageError is a command line that makes no sense, as opposed to a problem that a command found.
type usageError struct{ error }

// newRoot returns the tree of commands. It calls understood once a command line has been parsed.
func newRoot(stdout, stderr io.Writer, understood func()) *cobra.Command {
	g := &globals{}
	root := &cobra.Command{
		Use:   "gitops-bridge",
		Short: "Build EKS clusters with Pulumi, and tell GitOps what it needs to know",
		Example: `  # What would go wrong in the GitOps repository or the Pulumi project that you are in
  gitops-bridge check

  # A new platform repository, and what its first cluster would be
  gitops-bridge init platform --addons metrics-server,karpenter
  gitops-bridge plan -C platform --stack dev`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			understood()
			if found := g.findFolder(cmd); found != "" {
				cmd.PrintErrf("Using %s in %s\n", found, oneLine(g.dir))
			}
		},
	}
	root.PersistentFlags().StringVarP(&g.dir, "cwd", "C", ".", "the Pulumi project's `folder`; without this flag, the folders above are tried too")
	root.PersistentFlags().StringVarP(&g.stack, "stack", "s", "", "the `name` of a stack that has a file in the project")
	root.AddCommand(
		newPlanCommand(g),
		newConfigCommand(g),
		newExplainCommand(g),
		newCheckCommand(g),
		newDiffCommand(g),
		newRenderCommand(g),
		newGraphCommand(g),
		newStatusCommand(g),
		newAddonsCommand(g),
		newInitCommand(g),
		newImportCommand(g),
		newSandboxCommand(g),
		newVersionCommand(),
	)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root, g)
	for _, command := range root.Commands() {
		needSubcommand(command)
	}
	return root
}

// Run runs the command that args name, and returns the exit code. Once ctx is done it returns within a second, even
// if the command does not; only `sandbox up` gets all the time that it needs to stop its servers.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	stderr = report.LogSafe(stderr)
	if slices.Contains(args, "sandbox") {
		if command, _, _ := newRoot(io.Discard, io.Discard, nil).Find(args); command.CommandPath() == "gitops-bridge sandbox up" {
			return run(ctx, args, stdout, stderr)
		}
	}
	code := make(chan int, 1)
	go func() { code <- run(ctx, args, untilDone{ctx, stdout}, untilDone{ctx, stderr}) }()
	select {
	case code := <-code:
		if ctx.Err() == nil {
			return code
		}
	case <-ctx.Done():
		select {
		case <-code:
		case <-time.After(cleanupTime):
		}
	}
	_, _ = fmt.Fprintln(stderr, "interrupted")
	return interruptedCode(ctx)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	understood := false
	root := newRoot(stdout, stderr, func() { understood = true })
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case !understood || errors.As(err, &usageError{}):
		_, _ = fmt.Fprintf(stderr, "%v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	default:
		_, _ = fmt.Fprintln(stderr, err)
		return exitProblems
	}
}

// needSubcommand makes a group of commands fail on its own. cobra would print help and succeed, even after a typo.
func needSubcommand(group *cobra.Command) {
	if group.Runnable() {
		return
	}
	group.RunE = func(*cobra.Command, []string) error {
		var names []string
		for _, command := range group.Commands() {
			names = append(names, command.Name())
		}
		return usageError{fmt.Errorf("%s needs one of: %s", group.Name(), strings.Join(names, ", "))}
	}
}

// load reads the stack that --stack names.
func (g *globals) load() (*project.Stack, error) {
	if g.stack != "" {
		return project.Load(g.dir, g.stack)
	}
	stacks, err := project.Stacks(g.dir)
	if err != nil {
		return nil, err
	}
	return nil, usageError{fmt.Errorf("name a stack with --stack; the project has: %s", strings.Join(stacks, ", "))}
}
