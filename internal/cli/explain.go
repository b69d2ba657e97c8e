package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

type explainResult struct{ report.Explanation }

func (r explainResult) failure() error { return failureOf(r.Findings, false) }

func newExplainCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain --stack NAME [--repo FOLDER]",
		Short: "Show the Applications that a stack gets, and why it does not get the others",
		Long: "Renders the repository's ApplicationSets, or builds its Flux tree, with what the stack publishes.\n" +
			"It needs no cloud, cluster or network. IDs and ARNs are made up. It exits with 1 if it finds an error.",
		Example: `  gitops-bridge explain --stack dev
  gitops-bridge explain --stack dev --repo ../gitops --json`,
		Args: cobra.NoArgs,
	}
	input := inputFlags(g, command)
	input.onlyOwnEngine = true
	return withOutput(command, func(cmd *cobra.Command, _ []string) (r explainResult, err error) {
		in, err := input.load(cmd)
		switch {
		case err != nil:
			return r, err
		case in.Chosen == nil && in.Project == nil && len(in.Fleet.Clusters) == 1:
			in.Chosen = in.Fleet.Clusters[0]
		case in.Chosen == nil:
			return r, usageError{fmt.Errorf("name a stack with --stack; there are: %s", strings.Join(in.Names(), ", "))}
		}
		if in.Project != nil && !in.Chosen.Invalid && !cmd.Flags().Changed("repo") && in.Fleet.RepoDir == "" {
			return r, g.errNoRepository()
		}
		r.Explanation = report.NewExplanation(in.Fleet, in.Chosen, rules.Check(in.Fleet, rules.Options{}))
		return r, noteFindings(cmd, r.Findings)
	}, func(p *page, r explainResult) { r.Text(p) })
}
