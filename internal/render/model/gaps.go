package model

import (
	"fmt"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// Gaps are where rendering did not get what a manifest asks for.
type Gaps struct {
	Unread      []Unread
	MissingKeys []MissingKey
	// UndefinedVariables are those that Flux finds no value for, by Key. They are EmptyVariables under a Flux that is not strict.
	UndefinedVariables, EmptyVariables []Field
	// UnsubstitutedVariables are the cluster's own that are written where Flux substitutes nothing.
	UnsubstitutedVariables []Field
	Retyped                []Retyped
}

// Unread is something that was not read, or not all of it.
type Unread struct {
	Step  Step
	Cause Cause
	origin.Place
	// Reason says why, and what would mend it. It names neither the cluster nor Place.
	Reason string
	// Needs is set if the user could give what was missing.
	Needs Input
}

// An Input is something that a command is given, by its flag.
type Input string

// The inputs.
const (
	Repository     Input = "--repo"
	ClusterSecrets Input = "--secret"
)

// A Step is a part of rendering.
type Step string

// The steps.
const (
	FindRoot     Step = "root"
	ReadManifest Step = "manifest"
	ReadSource   Step = "source"
	BuildOverlay Step = "overlay"
	// RenderChart includes getting the chart. The two checks are Helm's, of a chart's values.schema.json and kubeVersion.
	RenderChart      Step = "chart"
	CheckValues      Step = "values"
	CheckKubeVersion Step = "kubeVersion"
)

// A Cause says what the engine would make of a gap.
type Cause string

// The causes.
const (
	// Fails is for what the engine would fail at too.
	Fails Cause = "fails"
	// Suspect is for what the engine may pass over, but looks like a mistake.
	Suspect Cause = "suspect"
	// Offline is for what the engine can read and this program cannot.
	Offline Cause = "offline"
	// NotFetched is for a chart or a Git repository that --fetch would get.
	NotFetched Cause = "not fetched"
	// Assumed is for what was read in the place of something else, such as the work tree for a tag that the clone lacks.
	Assumed Cause = "assumed"
)

// A MissingKey is a parameter that a template reads, and does not get.
type MissingKey struct {
	Key   string
	Cause Cause
	origin.Place
	// Cluster is the one that lacks it.
	Cluster *inventory.Cluster
	// Stops is the ApplicationSet of which nothing is applied because of it, if any.
	Stops string
}

// Retyped is a value that is pasted into YAML with no quotes, and is then read as something other than its text.
type Retyped struct {
	Field
	// Type is number, boolean, null, list, map, text or invalid, and Read is what it is read as, in JSON.
	Type, Read string
	// Published is set for a value of the cluster's metadata, and InSchema for one that lands in a field of the unit
	// itself, which has a type of its own.
	Published, InSchema bool
	// HowToQuote says how it would stay text, there.
	HowToQuote string
}

// Has reports whether something of Unread has a cause.
func (g *Gaps) Has(cause Cause) bool {
	return slices.ContainsFunc(g.Unread, func(u Unread) bool { return u.Cause == cause })
}

// NoteUnread records something that was not read.
func (g *Gaps) NoteUnread(step Step, cause Cause, place origin.Place, format string, args ...any) {
	g.Unread = append(g.Unread, Unread{Step: step, Cause: cause, Place: place, Reason: redact.URLs(fmt.Sprintf(format, args...))})
}

// NoteNotGiven records what was not read of a root for want of an input.
func (g *Gaps) NoteNotGiven(needs Input, cause Cause, place origin.Place, format string, args ...any) {
	g.NoteUnread(FindRoot, cause, place, format, args...)
	g.Unread[len(g.Unread)-1].Needs = needs
}

// NoteNoRevision records that a checkout's work tree was read in the place of a revision.
func (g *Gaps) NoteNoRevision(checkout origin.Place, revision string) {
	g.NoteUnread(ReadSource, Assumed, checkout,
		"this clone has no branch, tag or commit %s, so the work tree was read in its place; fetch it, with git fetch --tags for a tag", revision)
}

// A Scope is what something is about: a unit and its Owner, a cluster alone, or with neither the repository.
type Scope struct {
	Cluster *Cluster
	Unit    *Unit
}

// AllGaps ranges over the gaps of the repository, of each cluster and of each unit.
func (f *Fleet) AllGaps(yield func(Scope, *Gaps) bool) {
	if !yield(Scope{}, &f.Gaps) {
		return
	}
	for _, c := range f.Clusters {
		if !yield(Scope{Cluster: c}, &c.Gaps) {
			return
		}
		for _, u := range c.AllUnits() {
			if !yield(Scope{c, u}, &u.Gaps) {
				return
			}
		}
	}
}
