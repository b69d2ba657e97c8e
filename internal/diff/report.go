package diff

import "github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"

// A Change is what happens to a cluster, an item or a field.
type Change string

// The changes.
const (
	Added   Change = "added"
	Changed Change = "changed"
	Removed Change = "removed"
	// NotCompared is for a cluster whose settings are invalid on either side.
	NotCompared Change = "not compared"
)

// A Report is what differs between a revision and the files as they are.
type Report struct {
	Revision string `json:"revision"`
	Commit   string `json:"commit"`
	// Clusters are those that differ, in order of stack. Unchanged names the rest.
	Clusters   []Cluster `json:"clusters"`
	Unchanged  []string  `json:"unchanged"`
	NotChecked []string  `json:"notChecked"`
	// Invalid names the stacks that cannot be evaluated as they are now.
	Invalid []string `json:"invalid"`
	// UnreadChanges are the changed files that may feed something which was not read.
	UnreadChanges []string `json:"unreadChanges"`
	// Partial is set if the project or the repository has no such revision, and so was not compared.
	Partial bool `json:"partial,omitempty"`
	// Coverage is that of the files as they are now.
	Coverage model.Coverage `json:"coverage"`
}

// MayChange reports whether any cluster changes, or could change by what was not read.
func (r *Report) MayChange() bool { return len(r.Clusters)+len(r.UnreadChanges) > 0 }

// A Cluster is what differs for one stack.
type Cluster struct {
	Stack string `json:"stack"`
	// Name is the one by which its engine knows it.
	Name         string   `json:"name,omitempty"`
	Change       Change   `json:"change"`
	Metadata     []Field  `json:"metadata"`
	Resources    []Item   `json:"resources"`
	Applications []Item   `json:"applications"`
	Notes        []string `json:"notes"`
	// Refused are the reasons for which `pulumi up` would not apply the change, if the revision is what is deployed.
	Refused []string `json:"refused"`

	invalidNow bool
}

// An Item is a Pulumi resource, a unit, or one of a unit's objects.
type Item struct {
	Kind string `json:"kind"`
	// Name starts with the namespace of an object that has one.
	Name   string `json:"name"`
	Change Change `json:"change"`
	// Fields are what changes in it. A new resource has its policies, a new unit its sources, and a new object of
	// an old unit all of its own.
	Fields []Field `json:"fields,omitempty"`
	// Objects are those of a unit that differ.
	Objects []Item `json:"objects,omitempty"`
	// Note says why a unit's objects may differ in more.
	Note string `json:"note,omitempty"`
	// MovedTo and MovedFrom name the other unit of an object that only changes hands. The added one then has as its
	// Fields those that change.
	MovedTo   string `json:"movedTo,omitempty"`
	MovedFrom string `json:"movedFrom,omitempty"`

	object model.Object
}

// A Field is one value. Before and After are left out where they might hold a secret.
type Field struct {
	// File is set for a file that a unit reads, where the unit's objects are not known.
	File   string `json:"file,omitempty"`
	Path   string `json:"path"`
	Change Change `json:"change"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
