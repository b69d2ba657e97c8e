package check

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity is how much a finding matters.
type Severity string

// The severities. Only an Error fails a check.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	// NotChecked marks what could not be evaluated offline, and so is not known to be right.
	NotChecked Severity = "not-checked"
	// Note marks what breaks a rule of the policy under a written exception. It never fails a check.
	Note Severity = "note"
)

// A Finding is one thing that is wrong, or that was not checked.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Stack is empty for a finding about the repository alone.
	Stack       string `json:"stack,omitempty"`
	Application string `json:"application,omitempty"`
	// Addon is the catalog's add-on that it is about, if any.
	Addon string `json:"addon,omitempty"`
	Place
	// Message says what is wrong and what to do. It names neither Stack nor Place, so that the same finding on many
	// stacks can be shown once.
	Message string `json:"message"`
}

// A Place is a line of a file. File can be opened from the working directory, and Line is 0 when it is not known.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Where returns file:line, or as much of it as is known.
func (p Place) Where() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Add records findings. They are kept in order, errors first, and each only once.
func (f *Fleet) Add(findings ...Finding) {
	rank := func(s Severity) int { return slices.Index([]Severity{Error, Warning, NotChecked, Note}, s) }
	for _, finding := range findings {
		finding.Message = withoutCredentials(finding.Message)
		f.Findings = append(f.Findings, finding)
	}
	slices.SortFunc(f.Findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(rank(a.Severity), rank(b.Severity)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Stack, b.Stack),
			cmp.Compare(a.Application, b.Application),
		)
	})
	f.Findings = slices.Compact(f.Findings)
}

// Count returns the number of findings of a severity.
func (f *Fleet) Count(severity Severity) (n int) {
	for _, finding := range f.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}
