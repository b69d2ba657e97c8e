package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A Graph is a fleet, reduced to what runs where.
type Graph struct {
	// Clusters has each hub before its spokes, and the invalid ones last.
	Clusters []Cluster `json:"clusters"`
	// Addons names, in order, all that any cluster has.
	Addons []string `json:"addons"`
	// Problems are those that belong to no one cluster.
	Problems []Problem      `json:"problems"`
	Coverage model.Coverage `json:"coverage"`
}

// A Cluster is one stack.
type Cluster struct {
	Stack       string `json:"stack"`
	Invalid     bool   `json:"invalid,omitempty"`
	Environment string `json:"environment,omitempty"`
	Region      string `json:"region,omitempty"`
	Version     string `json:"kubernetesVersion,omitempty"`
	Engine      string `json:"engine,omitempty"`
	Mode        string `json:"mode,omitempty"`
	// Hub is a spoke's. It may be no stack of this project.
	Hub    string            `json:"hub,omitempty"`
	Addons map[string]*Addon `json:"addons"`
	// Problems are those that belong to none of Addons.
	Problems []Problem `json:"problems"`
}

// An Addon is a catalog's add-on on one cluster, or else what one ApplicationSet or HelmRelease deploys there.
type Addon struct {
	// Versions are chart versions or Git revisions. There are none if no Application was found.
	Versions     []string  `json:"versions"`
	Applications []string  `json:"applications"`
	Problems     []Problem `json:"problems"`
}

// A Problem is a finding of the check command.
type Problem struct {
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Where    string           `json:"where,omitempty"`
	Message  string           `json:"message"`
}

// New returns the graph of a fleet, with some findings on it.
func New(fleet *model.Fleet, all []finding.Finding) *Graph {
	var ordered []*model.Cluster
	for _, group := range fleet.Groups {
		ordered = append(ordered, group.Clusters...)
	}
	for _, c := range fleet.Clusters {
		if c.Invalid {
			ordered = append(ordered, c)
		}
	}
	findings := map[string][]finding.Finding{}
	for _, f := range all {
		if f.Severity != finding.Note {
			findings[f.Stack] = append(findings[f.Stack], f)
		}
	}
	g, names := &Graph{Clusters: []Cluster{}, Problems: []Problem{}, Coverage: fleet.Coverage(nil)}, map[string]*Addon{}
	for _, c := range ordered {
		cluster := newCluster(c, findings[c.Stack])
		maps.Copy(names, cluster.Addons)
		g.Clusters = append(g.Clusters, cluster)
	}
	for _, f := range findings[""] {
		g.Problems = append(g.Problems, newProblem(f))
	}
	g.Addons = append([]string{}, slices.Sorted(maps.Keys(names))...)
	return g
}

func newProblem(f finding.Finding) Problem {
	return Problem{f.Rule, f.Severity, f.Where(), redact.Text(f.Message)}
}

func newCluster(from *model.Cluster, findings []finding.Finding) Cluster {
	c := Cluster{
		Stack: from.Stack, Invalid: from.Invalid, Engine: from.Engine, Mode: from.Mode, Hub: from.Hub,
		Environment: from.Labels["environment"], Region: from.Annotations["aws_region"], Version: from.Labels["kubernetes_version"],
		Addons: map[string]*Addon{}, Problems: []Problem{},
	}
	addon := func(name string) *Addon {
		if c.Addons[name] == nil {
			c.Addons[name] = &Addon{[]string{}, []string{}, []Problem{}}
		}
		return c.Addons[name]
	}
	for _, name := range from.Addons {
		addon(name)
	}
	byApplication := map[string]*Addon{}
	for _, app := range from.Units {
		name := cmp.Or(app.Addon, app.Name)
		if app.Kind == model.Application {
			name = cmp.Or(app.Addon, app.Set, app.Name)
		}
		a := addon(name)
		a.Applications, byApplication[app.Name] = append(a.Applications, app.Name), a
	}
	versions, ofCharts := map[*Addon][]string{}, map[*Addon][]string{}
	for _, app := range from.Units {
		if a, main := byApplication[app.Name], app.Main(); main.Chart != "" {
			ofCharts[a] = append(ofCharts[a], cmp.Or(main.Revision, "*"))
		} else {
			versions[a] = append(versions[a], cmp.Or(main.Revision, "HEAD"))
		}
	}
	// A chart's version says more than the revision of the folders that come with it.
	maps.Copy(versions, ofCharts)
	for a, all := range versions {
		a.Versions = slices.Compact(slices.Sorted(slices.Values(all)))
	}
	for _, f := range findings {
		if a := cmp.Or(byApplication[f.Application], c.Addons[f.Addon]); a != nil {
			a.Problems = append(a.Problems, newProblem(f))
		} else {
			c.Problems = append(c.Problems, newProblem(f))
		}
	}
	return c
}

// Version returns the versions as one short text.
func (a *Addon) Version() string {
	var short []string
	for _, version := range a.Versions {
		if len(version) >= 40 && strings.Trim(version, "0123456789abcdef") == "" {
			version = version[:7]
		}
		short = append(short, version)
	}
	return strings.Join(short, ", ")
}

// Count returns the number of a cluster's problems of a severity, its add-ons' included.
func (c Cluster) Count(severity finding.Severity) int {
	n := Count(c.Problems, severity)
	for _, a := range c.Addons {
		n += Count(a.Problems, severity)
	}
	return n
}

// Count returns the number of some problems that have a severity.
func Count(problems []Problem, severity finding.Severity) (n int) {
	for _, p := range problems {
		if p.Severity == severity {
			n++
		}
	}
	return n
}

// Facts returns a line that describes the cluster.
func (c Cluster) Facts() string {
	if c.Invalid {
		return "invalid settings"
	}
	facts := []string{c.Environment, c.Region, c.Version}
	if c.Mode == "hub" {
		facts = append([]string{"hub"}, facts...)
	}
	if c.Engine == inventory.Flux {
		facts = append(facts, "Flux")
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })), ", ")
}
