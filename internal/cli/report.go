package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// reporting makes command run find, and print its result as text or, with --json, as JSON. A result with a method
// failure is printed, and then fails the command if that says so.
func reporting[T any](command *cobra.Command, find func(*cobra.Command, []string) (T, error), text func(*page, T)) *cobra.Command {
	asJSON := command.Flags().Bool("json", false, "print the result as JSON")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := find(cmd, args)
		switch out := cmd.OutOrStdout(); {
		case err != nil && *asJSON && !errors.As(err, &usageError{}):
			problems := bridge.Problems{{Message: err.Error()}}
			errors.As(err, &problems)
			return errors.Join(err, writeJSON(out, map[string]bridge.Problems{"problems": problems}))
		case err != nil:
			return err
		case *asJSON:
			err = writeJSON(out, result)
		default:
			var p page
			text(&p, result)
			err = p.writeTo(out)
		}
		if judged, ok := any(result).(interface{ failure() error }); ok && err == nil {
			return judged.failure()
		}
		return err
	}
	return command
}

// alsoAs gives a reporting command a flag for one more format.
func alsoAs[T any](command *cobra.Command, flag, usage string, find func(*cobra.Command, []string) (T, error), write func(io.Writer, T) error) *cobra.Command {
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

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// page collects lines of text, whose tabs become aligned columns.
type page struct{ lines []string }

func (p *page) linef(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...)+"\n")
}

func (p *page) writeTo(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(columns, strings.Join(p.lines, ""))
	return errors.Join(err, columns.Flush())
}

// oneLine returns a user's text so that it stays in its row and column.
func oneLine(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return fmt.Sprintf("%q", text)
	}
	return text
}

// note prints each message on standard error, after a word that says what kind it is.
func note(cmd *cobra.Command, kind string, messages []string) {
	for _, message := range messages {
		cmd.PrintErrf("%s: %s\n", kind, message)
	}
}
