package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/graph"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

func newGraphCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "graph [--repo FOLDER]",
		Short: "Draw the fleet's hubs, clusters and add-ons",
		Long: "Prints a Mermaid flowchart or, with --html, one page with a table of each cluster's add-ons, their versions\n" +
			"and the problems that check finds. Problems do not fail it.",
		Example: `  gitops-bridge graph
  gitops-bridge graph --html --repo ../gitops > fleet.html`,
		Args: cobra.NoArgs,
	}
	input := inputFlags(g, command)
	resources := command.Flags().Bool("resources", true, "hold each stack's resources to the policy, as check does")
	find := func(cmd *cobra.Command, _ []string) (*graph.Graph, error) {
		if g.stack != "" {
			return nil, usageError{errors.New("graph draws the whole fleet; leave out --stack, and filter the page that --html writes")}
		}
		in, err := input.load(cmd)
		if err != nil {
			return nil, err
		}
		return graph.New(in.Fleet, checkWithPolicy(in, *resources)), nil
	}
	withOutput(command, find, func(p *page, fleet *graph.Graph) { p.Linef("%s", strings.TrimSuffix(report.Mermaid(fleet), "\n")) })
	return addFormat(command, "html", "print one self-contained page", find, report.HTML)
}
