package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

type checkResult struct {
	report.Check
	strict bool
	// file is where SARIF puts a finding that has none.
	file string
}

func (r checkResult) failure() error { return failureOf(r.Findings, r.strict) }

// failureOf decides the exit code.
func failureOf(f report.Findings, strict bool) error {
	switch n := f.Counts(); {
	case n[finding.Error] > 0:
		return fmt.Errorf("failed: %s", counted(n[finding.Error], "error"))
	case strict && n[finding.Warning]+len(f.NotChecked) > 0:
		return fmt.Errorf("failed, since --strict is set: %s", f.Summary())
	}
	return nil
}

func newCheckCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [--repo FOLDER]",
		Short: "Check what each cluster will get from a GitOps repository",
		Long: "Renders what Argo CD or Flux would apply to every cluster, or to the one that --stack names, and reports what would\n" +
			"go wrong. The clusters are the stacks of a Pulumi project or, with none, those that the repository itself describes.\n" +
			"It needs no cloud or cluster, and no network without --fetch. It exits with 1 if it finds an error.",
		Example: `  # The project or the repository that you are in, with its remote charts
  gitops-bridge check --fetch

  # Before an upgrade
  gitops-bridge check --stack prod --kubernetes 1.36

  # Against the clusters that an Argo CD has now
  kubectl get secrets -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml | gitops-bridge check --secret -

  # For code scanning
  gitops-bridge check --strict --sarif > check.sarif`,
		Args: cobra.NoArgs,
	}
	input := inputFlags(g, command)
	command.Flags().StringVar(&input.kubernetes, "kubernetes", "", "judge every cluster as if it ran this `version`, such as 1.35")
	strict := command.Flags().Bool("strict", false, "fail on warnings, and on what was not checked, too")
	resources := command.Flags().Bool("resources", true, "apply the policy to each stack's AWS resources, which takes a run of the program for each")
	asSARIF := command.Flags().Bool("sarif", false, "print the result as SARIF 2.1.0")
	find := func(cmd *cobra.Command, _ []string) (checkResult, error) {
		in, err := input.load(cmd)
		if err != nil {
			return checkResult{}, err
		}
		return checkResult{report.NewCheck(in.Fleet, in.Chosen, checkWithPolicy(in, *resources)), *strict, in.File}, nil
	}
	asTextOrJSON := withOutput(command, find, func(p *page, r checkResult) { r.Text(p) }).RunE
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if !*asSARIF {
			return asTextOrJSON(cmd, args)
		}
		if cmd.Flags().Changed("json") {
			return usageError{errors.New("--json and --sarif are two forms of one result; choose one")}
		}
		r, err := find(cmd, args)
		if errors.As(err, &usageError{}) {
			return err
		} else if err != nil {
			// A workflow uploads the log whatever the exit code.
			r.file, r.Problems = "Pulumi.yaml", []finding.Finding{{Rule: rules.Settings, Severity: finding.Error, Message: err.Error()}}
		}
		var known []report.Rule
		for _, rule := range rules.Table {
			known = append(known, report.Rule{Name: rule.Name, Summary: rule.Summary})
		}
		log := report.SARIF(version(), known, r.Check, r.file)
		return errors.Join(report.JSON(cmd.OutOrStdout(), log), noteFindings(cmd, r.Findings), noteCoverage(cmd, r.Coverage), r.failure())
	}
	return command
}

// noteFindings prints findings on standard error.
func noteFindings(cmd *cobra.Command, f report.Findings) error {
	var p report.Page
	f.Text(&p)
	return p.Print(cmd.ErrOrStderr())
}
