package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// A Page collects lines of text, whose tabs become aligned columns.
type Page struct{ lines []string }

// Linef adds a line.
func (p *Page) Linef(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...)+"\n")
}

// Print writes the lines.
func (p *Page) Print(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(columns, logSafe(strings.Join(p.lines, "")))
	return errors.Join(err, columns.Flush())
}

// OneLine returns a user's text so that it stays in its row and column.
func OneLine(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return fmt.Sprintf("%q", text)
	}
	return text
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

const longestLine = 300

// shortLine returns a user's text on one line of bounded length, with nothing in it that a terminal would act on.
func shortLine(text string) string {
	if runes := []rune(text); len(runes) > longestLine {
		text = string(runes[:longestLine]) + "..."
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Counted returns a number and its noun.
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return thousands(n) + " " + noun + "s"
}

// atMost lists names in no more than so many places, of which the count of the rest takes one.
func atMost(names []string, places int) string {
	if len(names) > places {
		places--
	}
	return spelling.FirstFew(names, places)
}

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := commandInJSON.WriteString(w, encoded.String())
	return err
}
