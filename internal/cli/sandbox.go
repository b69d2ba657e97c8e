package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// A sandbox starts this executable again as its supervisor and as a plugin, whose arguments are not for cobra.
func init() { sandbox.Main() }

func newSandboxCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "sandbox",
		Short: "Run the whole loop on this machine, without an AWS account",
		Long: "Runs the Pulumi program, through the real engine, against an AWS emulator and a real Kubernetes API server,\n" +
			"with Argo CD beside it. Each project has one sandbox, which all its stacks share.",
		Example: `  gitops-bridge sandbox up
  eval "$(gitops-bridge sandbox env)"
  gitops-bridge sandbox down`,
	}
	command.AddCommand(newSandboxUpCommand(g), newSandboxDownCommand(g), newSandboxEnvCommand(g))
	return command
}

func newSandboxDownCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "Stop the project's sandbox, and forget all its stacks",
		Example: `  gitops-bridge sandbox down`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := sandbox.DirFor(g.dir)
			if err != nil {
				return err
			}
			if _, err := os.Stat(dir); os.IsNotExist(err) {
				cmd.PrintErrf("The project in %s has no sandbox.\n", g.dir)
				return nil
			}
			if err := sandbox.Stop(dir); err != nil {
				return err
			}
			cmd.PrintErrln("The sandbox is down.")
			return nil
		},
	}
}

func newSandboxEnvCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:     "env",
		Short:   "Print the shell commands that point kubectl, aws and pulumi at the sandbox",
		Example: `  eval "$(gitops-bridge sandbox env)"`,
		Args:    cobra.NoArgs,
	}
	asJSON := command.Flags().Bool("json", false, "print the variables as JSON")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := sandbox.DirFor(g.dir)
		if err != nil {
			return err
		}
		stack := g.stack
		if stack == "" {
			if stack, err = sandbox.MainStack(g.dir); err != nil {
				return err
			}
		}
		shell, err := sandbox.ShellFor(cmd.Context(), dir, project.ShortName(stack), os.Environ())
		switch {
		case err != nil:
		case *asJSON:
			err = writeJSON(cmd.OutOrStdout(), shell)
		default:
			_, err = io.WriteString(cmd.OutOrStdout(), shell.Script())
		}
		return err
	}
	return command
}
