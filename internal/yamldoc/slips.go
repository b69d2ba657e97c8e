package yamldoc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Slip is what typing or pasting leaves in a line. The parser's message names none of them, and often not their line.
type Slip struct {
	Pattern *regexp.Regexp
	// Says completes "line 3 …".
	Says string
}

var commonSlips = []Slip{
	{regexp.MustCompile("^ *\t"), "is indented with a tab; use spaces"},
	{regexp.MustCompile("^[^\"'#]*\u00a0"), "has a non-breaking space; type a plain one"},
	{regexp.MustCompile("^```"), "is a Markdown fence; remove it"},
	{regexp.MustCompile("^<<<<<<< "), "starts a merge conflict; resolve it"},
}

// FindSlip returns the likely reason why text does not parse, or "". It looks for the common slips, and then for more.
func FindSlip(text string, more ...Slip) string {
	return firstSlip(strings.Split(text, "\n"), 0, slices.Concat(commonSlips, more))
}

// slipNear looks only around a line, since a manifest's block scalars may rightly hold any of the slips.
func slipNear(content []byte, line int) string {
	lines := strings.SplitN(string(content), "\n", line+3)
	from := min(max(line-3, 0), len(lines))
	return firstSlip(lines[from:min(line+2, len(lines))], from, commonSlips)
}

func firstSlip(lines []string, skipped int, slips []Slip) string {
	for _, slip := range slips {
		if i := slices.IndexFunc(lines, slip.Pattern.MatchString); i >= 0 {
			return fmt.Sprintf("line %d %s", skipped+i+1, slip.Says)
		}
	}
	return ""
}

// A slipError is a parser's error whose likely reason is known.
type slipError struct {
	error
	slip string
}

// SlipIn returns the slip that keeps a manifest from parsing, or "". It is for text that another parser has refused.
func SlipIn(content []byte) string {
	for _, err := range nodes(content) {
		if known, ok := errors.AsType[slipError](err); ok {
			return known.slip
		}
	}
	return ""
}

// WithSlip adds to a parser's error the slip that is near its line, for [Fault] to tell.
func WithSlip(content []byte, err error) error {
	if slip := slipNear(content, FaultLine(err)); slip != "" {
		return slipError{err, slip}
	}
	return err
}
