package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
)

// withOutput makes command run find, and print its result as text or, with --json, as JSON. A result with a method
// failure is printed, and then fails the command if that says so.
func withOutput[T any](command *cobra.Command, find func(*cobra.Command, []string) (T, error), text func(*page, T)) *cobra.Command {
	asJSON := command.Flags().Bool("json", false, "print the result as JSON")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := find(cmd, args)
		switch out := cmd.OutOrStdout(); {
		case err != nil:
			return reportError(cmd, *asJSON, err)
		case *asJSON:
			err = writeJSON(out, result)
		default:
			var p page
			text(&p, result)
			err = p.Print(out)
		}
		if judged, ok := any(result).(interface{ failure() error }); ok && err == nil {
			return judged.failure()
		}
		return err
	}
	return command
}

// reportError returns an error, and prints it as JSON too if the result would have been.
func reportError(cmd *cobra.Command, asJSON bool, err error) error {
	if !asJSON || errors.As(err, &usageError{}) {
		return err
	}
	problems := bridge.Problems{{Message: err.Error()}}
	errors.As(err, &problems)
	return errors.Join(err, writeJSON(cmd.OutOrStdout(), map[string]bridge.Problems{"problems": problems}))
}

// addFormat gives a command from withOutput a flag for one more format.
func addFormat[T any](command *cobra.Command, flag, usage string, find func(*cobra.Command, []string) (T, error), write func(io.Writer, T) error) *cobra.Command {
	chosen, otherwise := command.Flags().Bool(flag, false, usage), command.RunE
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if !*chosen {
			return otherwise(cmd, args)
		}
		if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
			return usageError{fmt.Errorf("choose one of --json and --%s", flag)}
		}
		result, err := find(cmd, args)
		if err != nil {
			return err
		}
		return write(cmd.OutOrStdout(), result)
	}
	return command
}

type page = report.Page

var oneLine, counted, writeJSON = report.OneLine, report.Counted, report.JSON

// note prints each message on standard error, after a word that says what kind it is.
func note(cmd *cobra.Command, kind string, messages []string) {
	for _, message := range messages {
		cmd.PrintErrf("%s: %s\n", kind, oneLine(message))
	}
}

// limitNotes keeps notes on what was not read from burying the result.
func limitNotes(notes []string) []string {
	const most = 10
	if len(notes) <= most {
		return notes
	}
	return append(notes[:most-1:most-1], fmt.Sprintf("%d more, which `gitops-bridge check` lists", len(notes)-most+1))
}

// noteCoverage prints how much was read on standard error, for a format that people do not read.
func noteCoverage(cmd *cobra.Command, c model.Coverage) error {
	_, err := fmt.Fprintln(cmd.ErrOrStderr(), report.CoverageText(c))
	return err
}
