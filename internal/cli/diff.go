package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/diff"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

type diffReport struct {
	*diff.Report
	exitCode bool
}

func (r diffReport) failure() error {
	switch {
	case len(r.Invalid) > 0:
		return fmt.Errorf("not compared: %s; `gitops-bridge check` says what is wrong", strings.Join(r.Invalid, ", "))
	case r.exitCode && r.MayChange():
		return errors.New("failed, since --exit-code is set and there are changes")
	}
	return nil
}

func newDiffCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff REV [--repo FOLDER]",
		Short: "Show what changes in each cluster since a Git revision",
		Long: "Compares the files as they are, committed or not, with a revision: each cluster's metadata, cloud resources, units\n" +
			"and objects, field by field. A Secret's data never shows. It changes nothing in the work tree, and needs no cloud.\n" +
			"IDs and ARNs are made up.",
		Example: `  # What the edits that are not committed would change
  gitops-bridge diff HEAD

  # A pull request's comment
  gitops-bridge diff origin/main --markdown > comment.md`,
		Args: cobra.ExactArgs(1),
	}
	input := inputFlags(g, command)
	exitCode := command.Flags().Bool("exit-code", false, "exit with 1 if anything changes, or if a changed file may feed what was not read")
	find := func(cmd *cobra.Command, args []string) (diffReport, error) {
		if *input.repo == "-" {
			return diffReport{}, usageError{errors.New("standard input has no revisions; give --repo a folder")}
		}
		o, err := input.options(cmd)
		if err != nil {
			return diffReport{}, err
		}
		defer func() { _ = o.Store.Close() }() // The result is good either way.
		changes, err := diff.Run(cmd.Context(), o, args[0])
		if err == nil {
			note(cmd, "not checked", limitNotes(changes.NotChecked))
		}
		return diffReport{changes, *exitCode}, err
	}
	withOutput(command, find, func(p *page, r diffReport) { p.Linef("%s", strings.TrimSuffix(report.DiffText(r.Report), "\n")) })
	return addFormat(command, "markdown", "print the result as a pull request comment", find, func(w io.Writer, r diffReport) error {
		_, err := io.WriteString(w, report.DiffMarkdown(r.Report))
		return errors.Join(err, r.failure())
	})
}
