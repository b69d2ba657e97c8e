package project

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// What pasting leaves in a file. The YAML parser's own message names none of them, and often not their line.
var pasteFaults = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("^ *\t"), "is indented with a tab; use spaces"},
	{regexp.MustCompile("^[^\"'#]*\u00a0"), "has a non-breaking space; type a plain one"},
	{regexp.MustCompile("^```"), "is a Markdown fence; remove it"},
}

// unreadable returns the error of a file that does not parse, with the likely cause if there is one.
func unreadable(path string, err error) error {
	text, _ := os.ReadFile(path) // Without the text, the parser's message is all there is.
	for i, line := range strings.Split(string(text), "\n") {
		for _, fault := range pasteFaults {
			if fault.pattern.MatchString(line) {
				return fmt.Errorf("%s cannot be read: line %d %s (%w)", filepath.Base(path), i+1, fault.message, err)
			}
		}
	}
	return fmt.Errorf("%s cannot be read: %w", filepath.Base(path), err)
}
