package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/sarif"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/stacks"
)

type checkReport struct {
	Stacks []checkedStack `json:"stacks"`
	findings
	// file is where SARIF puts a finding that has none.
	file string
}

type checkedStack struct {
	Stack        string `json:"stack"`
	Applications int    `json:"applications"`
}

// findings are the part of a report that decides the exit code.
type findings struct {
	Problems   []check.Finding `json:"problems"`
	NotChecked []check.Finding `json:"notChecked"`
	strict     bool
}

func newCheckCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [--repo FOLDER]",
		Short: "Check each stack's settings, its contract with the GitOps repository, and policy",
		Long: "Works out the Applications of every stack, or of the one that --stack names, and reports what would go wrong.\n" +
			"It needs no cloud, cluster or network. It exits with 1 if it finds an error.",
		Args: cobra.NoArgs,
	}
	subject := subjectFlags(g, command)
	strict := command.Flags().Bool("strict", false, "fail on warnings, and on what was not checked, too")
	resources := command.Flags().Bool("resources", true, "apply the policy to each stack's AWS resources, which takes a run of the program for each")
	asSARIF := command.Flags().Bool("sarif", false, "print the result as SARIF 2.1.0")
	find := func(cmd *cobra.Command, _ []string) (report checkReport, err error) {
		p, chosen, err := subject.load(cmd)
		if err != nil {
			return report, err
		}
		if len(*subject.secrets) == 0 {
			p.CheckPolicy(*resources, time.Now())
		}
		report.file, report.strict = p.File, *strict
		report.Problems, report.NotChecked = findingsOf(p.Fleet, chosen)
		for _, c := range p.Clusters {
			if chosen == nil || c == chosen {
				report.Stacks = append(report.Stacks, checkedStack{c.Stack, len(c.Applications)})
			}
		}
		return report, nil
	}
	asTextOrJSON := reporting(command, find, printCheck).RunE
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if !*asSARIF {
			return asTextOrJSON(cmd, args)
		}
		if cmd.Flags().Changed("json") {
			return usageError{errors.New("--json and --sarif are two forms of one result; choose one")}
		}
		report, err := find(cmd, args)
		if errors.As(err, &usageError{}) {
			return err
		} else if err != nil {
			// A workflow uploads the log whatever the exit code.
			report.file, report.Problems = "Pulumi.yaml", []check.Finding{{Rule: check.RuleSettings, Severity: check.Error, Message: err.Error()}}
		}
		log := sarif.New(version(), append(check.Rules(), stacks.PolicyRules()...), check.Fold(slices.Concat(report.Problems, report.NotChecked)), report.file)
		var p page
		p.findings(report.findings)
		return errors.Join(writeJSON(cmd.OutOrStdout(), log), p.writeTo(cmd.ErrOrStderr()), report.failure())
	}
	return command
}

func printCheck(p *page, report checkReport) {
	p.findings(report.findings)
	applications := 0
	for _, stack := range report.Stacks {
		applications += stack.Applications
	}
	p.linef("%s, %s: %s", counted(len(report.Stacks), "stack"), counted(applications, "application"), report.summary())
}

// findings prints in the form that editors and CI logs make links of.
func (p *page) findings(f findings) {
	for _, folded := range check.Fold(slices.Concat(f.Problems, f.NotChecked)) {
		heading := strings.ReplaceAll(string(folded.Severity), "-", " ")
		if folded.File != "" {
			heading = oneLine(folded.Where()) + ": " + heading
		}
		p.linef("%s: %s [%s]", heading, printable(folded.Message), folded.Rule)
		if subject := folded.Subject(); subject != "" {
			p.linef("    %s", oneLine(subject))
		}
	}
}

// printable keeps a message on its line, and a repository's text from being read as a command by a terminal or by CI.
func printable(message string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return ' '
		}
		return r
	}, message)
}

// count counts a finding once, however many stacks have it, as the text shows it.
func (f findings) count(severity check.Severity) (n int) {
	for _, folded := range check.Fold(slices.Concat(f.Problems, f.NotChecked)) {
		if folded.Severity == severity {
			n++
		}
	}
	return n
}

func (f findings) summary() string {
	return fmt.Sprintf("%s, %s, %d not checked", counted(f.count(check.Error), "error"), counted(f.count(check.Warning), "warning"), f.count(check.NotChecked))
}

func (f findings) failure() error {
	switch n := f.count(check.Error); {
	case n > 0:
		return fmt.Errorf("failed: %s", counted(n, "error"))
	case f.strict && f.count(check.Warning)+len(f.NotChecked) > 0:
		return fmt.Errorf("failed, since --strict is set: %s", f.summary())
	}
	return nil
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
