package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
)

type explainReport struct {
	Stack  string `json:"stack"`
	Engine string `json:"engine,omitempty"`
	Hub    string `json:"hub,omitempty"`
	// Applications are the engine's own objects, and Details has an entry for each, in the same order.
	Applications []json.RawMessage    `json:"applications"`
	Details      []*check.Application `json:"details"`
	Unmatched    []check.Unmatched    `json:"unmatched"`
	findings
}

func newExplainCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain --stack NAME [--repo FOLDER]",
		Short: "Show the Applications that a stack gets, and why it does not get the others",
		Long: "Renders the repository's ApplicationSets, or builds its Flux tree, with what the stack publishes.\n" +
			"It needs no cloud, cluster or network. IDs and ARNs are made up. It exits with 1 if it finds an error.",
		Args: cobra.NoArgs,
	}
	subject := subjectFlags(g, command)
	subject.narrow = true
	return reporting(command, func(cmd *cobra.Command, _ []string) (report explainReport, err error) {
		p, c, err := subject.load(cmd)
		switch {
		case err != nil:
			return report, err
		case c == nil && len(*subject.secrets) > 0 && len(p.Clusters) == 1:
			c = p.Clusters[0]
		case c == nil:
			return report, usageError{fmt.Errorf("name a stack with --stack; there are: %s", strings.Join(stackNames(p.Fleet), ", "))}
		}
		if !c.Invalid && !cmd.Flags().Changed("repo") && p.RepoDir == "" {
			return report, usageError{fmt.Errorf("the root's folder is not in %s; name the GitOps repository with --repo", g.dir)}
		}
		report = explainReport{
			Stack: c.Stack, Engine: c.Engine, Hub: c.Hub, Applications: []json.RawMessage{},
			Details: append([]*check.Application{}, c.Applications...), Unmatched: append([]check.Unmatched{}, c.Unmatched...),
		}
		for _, application := range c.Applications {
			report.Applications = append(report.Applications, application.Object)
		}
		report.Problems, report.NotChecked = findingsOf(p.Fleet, c)
		var problems page
		problems.findings(report.findings)
		return report, problems.writeTo(cmd.ErrOrStderr())
	}, printExplain)
}

func printExplain(p *page, report explainReport) {
	if report.Engine == "" {
		return // The stack's settings are invalid, so nothing is known of it.
	}
	noun, others := "Application", "ApplicationSets that do not match"
	if report.Engine == check.Flux {
		noun, others = "Flux object", "Components that are off"
	}
	if report.Hub != "" {
		p.linef("%s gets %s from its hub, %s", report.Stack, counted(len(report.Details), noun), oneLine(report.Hub))
	} else {
		p.linef("%s gets %s", oneLine(report.Stack), counted(len(report.Details), noun))
	}
	for _, application := range report.Details {
		p.application(application)
	}
	if len(report.Unmatched) > 0 {
		p.linef("\n%s", others)
	}
	for _, unmatched := range slices.SortedStableFunc(slices.Values(report.Unmatched), func(a, b check.Unmatched) int { return cmp.Compare(a.Set, b.Set) }) {
		p.linef("  %s\t%s", oneLine(unmatched.Set), printable(unmatched.Reason))
	}
}

func (p *page) application(a *check.Application) {
	if a.Kind == "Application" {
		p.linef("\n%s", oneLine(a.Name))
	} else {
		p.linef("\n%s %s", oneLine(a.Kind), oneLine(a.Name))
	}
	p.linef("  from\t%s (%s)", oneLine(cmp.Or(a.Set, "the stack")), oneLine(a.Where()))
	if a.Namespace != "" {
		p.linef("  namespace\t%s", oneLine(a.Namespace))
	}
	for _, source := range a.Sources {
		if source.Chart != "" {
			p.linef("  chart\t%s %s, from %s", oneLine(source.Chart), oneLine(source.Revision), oneLine(source.RepoURL))
		} else if source.Path != "" {
			p.linef("  folder\t%s at %s, from %s", oneLine(source.Path), oneLine(cmp.Or(source.Revision, "HEAD")), oneLine(source.RepoURL))
		}
		for _, file := range source.ValueFiles {
			state := map[check.FileState]string{check.Absent: " (absent)", check.Unknown: " (not checked)"}[file.State]
			p.linef("  values\t%s%s", oneLine(file.Path), state)
		}
	}
}
