package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// Findings are the part of a report that says what is wrong.
type Findings struct {
	Problems   []finding.Finding `json:"problems"`
	NotChecked []finding.Finding `json:"notChecked"`
}

// NewFindings returns those of some sorted findings that concern a cluster. For nil it returns all.
func NewFindings(all []finding.Finding, c *model.Cluster) Findings {
	findings := Findings{[]finding.Finding{}, []finding.Finding{}}
	for _, f := range all {
		switch {
		case c != nil && !f.Concerns(c.Stack, c.Hub):
		case f.Severity == finding.NotChecked:
			findings.NotChecked = append(findings.NotChecked, f)
		default:
			findings.Problems = append(findings.Problems, f)
		}
	}
	return findings
}

func (f Findings) folded() []finding.Folded {
	return finding.Fold(slices.Concat(f.Problems, f.NotChecked))
}

// Text adds the findings to a page, in the form that editors and CI logs make links of.
func (f Findings) Text(p *Page) {
	// Hundreds of what was not checked would push the errors off the screen.
	const most = 10
	unchecked := map[string]int{}
	for _, folded := range f.folded() {
		if folded.Severity == finding.NotChecked {
			if unchecked[folded.Rule]++; unchecked[folded.Rule] > most {
				continue
			}
		}
		heading := strings.ReplaceAll(string(folded.Severity), "-", " ")
		if folded.File != "" {
			heading = OneLine(folded.Where()) + ": " + heading
		}
		p.Linef("%s: %s [%s]", heading, printable(folded.Message), folded.Rule)
		if subject := subjectOf(folded); subject != "" {
			p.Linef("    %s", OneLine(subject))
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(unchecked)) {
		if more := unchecked[rule] - most; more > 0 {
			p.Linef("not checked: %d more, which --json lists [%s]", more, rule)
		}
	}
}

// Counts counts a finding once, however many stacks have it, as the text shows it.
func (f Findings) Counts() map[finding.Severity]int {
	n := map[finding.Severity]int{}
	for _, folded := range f.folded() {
		n[folded.Severity]++
	}
	return n
}

// Summary counts the findings in words.
func (f Findings) Summary() string {
	n := f.Counts()
	return fmt.Sprintf("%s, %s, %d not checked", Counted(n[finding.Error], "error"), Counted(n[finding.Warning], "warning"), n[finding.NotChecked])
}

// subjectOf names the stacks and Applications, or the first few.
func subjectOf(f finding.Folded) string {
	const most = 4
	var parts []string
	for i, names := range [][]string{f.Stacks, f.Applications} {
		switch noun := []string{"stack", "application"}[i]; {
		case len(names) == 1:
			parts = append(parts, noun+" "+names[0])
		case len(names) > 1:
			parts = append(parts, noun+"s "+atMost(names, most))
		}
	}
	return strings.Join(parts, "; ")
}
