package model

import (
	"encoding/json"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// The kinds of unit.
const (
	Application   = "Application"
	Kustomization = "Kustomization"
	HelmRelease   = "HelmRelease"
	// Root is the kind of a cluster's Roots, which have no manifest of their own.
	Root = "Root"
)

// A Unit is what an engine deploys as one: an Application, a Kustomization or a HelmRelease. Its JSON is what the
// explain command prints.
type Unit struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Set is the ApplicationSet that generates it, or else the Application or Kustomization that applies it.
	Set string `json:"set,omitempty"`
	origin.Place
	// Addon is the catalog's add-on that it installs, if any.
	Addon string `json:"addon,omitempty"`
	// Namespace is the one that it deploys to.
	Namespace string   `json:"namespace"`
	Sources   []Source `json:"sources"`
	Contents
	Definition `json:"-"`
	Gaps       `json:"-"`

	// Owner is the cluster that it was made for, and Target its destination, if that is known.
	Owner, Target *Cluster `json:"-"`
	// Parent is the unit that deploys it or its ApplicationSet. It is one of a cluster's Roots for what was first applied.
	Parent *Unit `json:"-"`
	// Incomplete is set if some of what it deploys could not be read.
	Incomplete bool `json:"-"`
	// LacksChart is set if one of its charts is not at hand. Its Accounts and Images are then those that its values seem to name.
	LacksChart bool `json:"-"`
	// Inputs changes with its charts and all that they are given, so that it can be compared before they are rendered.
	Inputs string `json:"-"`
	// Pending are the charts whose objects it lacks until render.Complete.
	Pending []Pending `json:"-"`
	// SecretInputs is the text that Flux took from Secrets into its objects, as variables or values.
	SecretInputs []string `json:"-"`
	// Broken is set when a template's parameter is left in it, or a value has spoilt its YAML. What follows from that
	// is not among its Gaps.
	Broken bool `json:"-"`
	// Blocked is set if the engine applies nothing of its set, which fails for another cluster.
	Blocked bool `json:"-"`
}

// Rendered reports whether the unit was read down to its objects.
func (u *Unit) Rendered() bool { return !u.Incomplete && !u.LacksChart && !u.Broken }

// A Definition is a unit's own object, and how that is written.
type Definition struct {
	// Manifest is the whole object, less the credentials in its URLs.
	Manifest json.RawMessage
	// Text is that of the manifest or template that it was made from.
	Text string
	// OwnNamespace is where the object itself lives.
	OwnNamespace              string
	NamePlace, NamespacePlace origin.Place
	// Labels are an Application's own, and Releases the names of its Helm releases.
	Labels, Releases []Field
}

// A Field is a value, and where it is written.
type Field struct {
	Key, Value string
	origin.Place
}

// A Source is a chart, or a folder in Git.
type Source struct {
	RepoURL string `json:"repoURL"`
	Chart   string `json:"chart,omitempty"`
	Path    string `json:"path,omitempty"`
	// Local is set if RepoURL is the repository under check.
	Local bool `json:"local,omitempty"`
	// Revision is a chart's version, or a Git revision.
	Revision string `json:"revision"`
	// ValueFiles are in the order in which Helm reads them: the last wins.
	ValueFiles []ValueFile `json:"valueFiles,omitempty"`
}

// A ValueFile is a file of Helm values that a Source asks for.
type ValueFile struct {
	// Path is from the root of its repository.
	Path  string    `json:"path"`
	State FileState `json:"state"`
}

// FileState says whether a value file applies.
type FileState string

// The states of a value file.
const (
	Found  FileState = "found"
	Absent FileState = "absent"
	// Unchecked is the state of a file in a chart, or in a repository that is not at hand.
	Unchecked FileState = "unknown"
)

// Main returns the source that says most about a unit: its first chart, or else its first folder.
func (u *Unit) Main() (main Source) {
	for _, source := range u.Sources {
		if source.Chart != "" {
			return source
		}
		if main.Path == "" {
			main = source
		}
	}
	return main
}

// FindAddon works out which add-on a unit installs. named is its own label addon, and selecting are the labels of
// its Owner that select it.
func (u *Unit) FindAddon(named string, selecting []string) string {
	if slices.Contains(u.Owner.Addons, named) {
		return named
	}
	chart := u.Main().Chart
	if chart == "" {
		return "" // It only goes with the add-on, as a secret store does.
	}
	var enabled []string
	for _, label := range selecting {
		if addon, ok := u.Owner.AddonByLabel(label); ok && u.Owner.Labels[label] == "true" {
			enabled = append(enabled, addon.Name)
		}
	}
	if enabled = slices.Compact(enabled); len(enabled) == 1 {
		return enabled[0]
	}
	for _, name := range u.Owner.Addons {
		if addon, _ := u.Owner.Catalog().Lookup(name); addon.Chart.Name == chart {
			return name
		}
	}
	return ""
}
