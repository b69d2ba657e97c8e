package report

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A Check is the result of the check command.
type Check struct {
	Stacks []checkedStack `json:"stacks"`
	Findings
	Coverage model.Coverage `json:"coverage"`
}

type checkedStack struct {
	Stack        string `json:"stack"`
	Applications int    `json:"applications"`
}

// NewCheck returns the report on one of a fleet's clusters or, for nil, on all.
func NewCheck(fleet *model.Fleet, chosen *model.Cluster, findings []finding.Finding) Check {
	r := Check{Findings: NewFindings(findings, chosen), Coverage: fleet.Coverage(chosen)}
	for _, c := range fleet.Clusters {
		if chosen == nil || c == chosen {
			r.Stacks = append(r.Stacks, checkedStack{c.Stack, len(c.Units)})
		}
	}
	return r
}

// Text adds the findings to a page, how many there are, and how much was read.
func (r Check) Text(p *Page) {
	r.Findings.Text(p)
	applications := 0
	for _, stack := range r.Stacks {
		applications += stack.Applications
	}
	p.Linef("%s, %s: %s", Counted(len(r.Stacks), "stack"), Counted(applications, "application"), r.Summary())
	p.Linef("%s", CoverageText(r.Coverage))
}
