package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An Explanation is the result of the explain command.
type Explanation struct {
	Stack  string `json:"stack"`
	Engine string `json:"engine,omitempty"`
	Hub    string `json:"hub,omitempty"`
	// Applications are the engine's own objects, and Details has an entry for each, in the same order.
	Applications []json.RawMessage `json:"applications"`
	Details      []*model.Unit     `json:"details"`
	Unmatched    []model.Unmatched `json:"unmatched"`
	Findings
	Coverage model.Coverage `json:"coverage"`
}

// NewExplanation returns what a cluster gets, and why it does not get the rest.
func NewExplanation(fleet *model.Fleet, c *model.Cluster, findings []finding.Finding) Explanation {
	r := Explanation{
		Stack: c.Stack, Engine: c.Engine, Hub: c.Hub, Applications: []json.RawMessage{}, Findings: NewFindings(findings, c),
		Details: append([]*model.Unit{}, c.Units...), Unmatched: append([]model.Unmatched{}, c.Unmatched...), Coverage: fleet.Coverage(c),
	}
	for _, u := range c.Units {
		r.Applications = append(r.Applications, u.Manifest)
	}
	return r
}

// Text adds all but the findings to a page.
func (r Explanation) Text(p *Page) {
	if r.Engine == "" {
		return // The stack's settings are invalid, so nothing is known of it.
	}
	noun, others := "Application", "ApplicationSet"
	if r.Engine == inventory.Flux {
		noun, others = "Flux object", "component"
	}
	if r.Hub != "" {
		p.Linef("%s gets %s from its hub, %s", r.Stack, Counted(len(r.Details), noun), OneLine(r.Hub))
	} else {
		p.Linef("%s gets %s", OneLine(r.Stack), Counted(len(r.Details), noun))
	}
	for _, u := range r.Details {
		p.unit(u)
	}
	var off int
	var unmatched []model.Unmatched
	for _, u := range slices.SortedStableFunc(slices.Values(r.Unmatched), func(a, b model.Unmatched) int { return cmp.Compare(a.Set, b.Set) }) {
		if u.Off {
			off++
		} else {
			unmatched = append(unmatched, u)
		}
	}
	if len(unmatched) > 0 {
		p.Linef("\n%ss that do not match", others)
	}
	for _, u := range unmatched {
		p.Linef("  %s\t%s", OneLine(u.Set), printable(u.Reason))
	}
	if off > 0 {
		p.Linef("\nOff, for want of an enable_ label: %s. --json lists them.", Counted(off, others))
	}
	p.Linef("")
	p.Linef("%s", CoverageText(r.Coverage))
}

func (p *Page) unit(u *model.Unit) {
	if u.Kind == model.Application {
		p.Linef("\n%s", OneLine(u.Name))
	} else {
		p.Linef("\n%s %s", OneLine(u.Kind), OneLine(u.Name))
	}
	p.Linef("  from\t%s (%s)", OneLine(cmp.Or(u.Set, "the root")), OneLine(u.Where()))
	if u.Namespace != "" {
		p.Linef("  namespace\t%s", OneLine(u.Namespace))
	}
	for _, source := range u.Sources {
		if source.Chart != "" {
			p.Linef("  chart\t%s %s, from %s", OneLine(source.Chart), OneLine(source.Revision), OneLine(source.RepoURL))
		} else if source.Path != "" {
			from := cmp.Or(source.RepoURL, map[bool]string{true: "this repository", false: "a source that was not found"}[source.Local])
			p.Linef("  folder\t%s at %s, from %s", OneLine(source.Path), OneLine(cmp.Or(source.Revision, "HEAD")), OneLine(from))
		}
		for _, file := range source.ValueFiles {
			state := map[model.FileState]string{model.Absent: " (absent)", model.Unchecked: " (not checked)"}[file.State]
			p.Linef("  values\t%s%s", OneLine(file.Path), state)
		}
	}
}
