package importer

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

// Report says what became of each field of the source.
type Report struct {
	// File is the stack file that was written.
	File string `json:"file"`
	// Project is the project's file, if there was none before.
	Project string    `json:"project,omitempty"`
	Carried []Carried `json:"carried"`
	// Changed also has the fields that the source leaves to a default that the stack does not share.
	Changed []Note `json:"changed"`
	Dropped []Note `json:"dropped"`
	// Added are the keys that an adopted Secret gets, as labels.KEY or annotations.KEY.
	Added []string `json:"added,omitempty"`
	// Layers says what the project's file does to the stack. Its paths are those of settings.
	Layers []Note `json:"layers"`
	// Warnings are those of plan.
	Warnings []string `json:"warnings"`
	// Next is what is left for the user to do.
	Next []string `json:"next"`

	// lost are the paths in Dropped that had a value.
	lost []string
}

// Carried is a value of the source that the stack keeps.
type Carried struct {
	Path string `json:"path"`
	// Setting is empty for what is so without one.
	Setting string `json:"setting,omitempty"`
}

// Note is a field with the reason for its outcome.
type Note struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// reportBuilder gives each value of a source its outcome.
type reportBuilder struct {
	*Report
	settings map[*Field]string
}

func (d *Draft) report() *Report {
	r := reportBuilder{&Report{Carried: []Carried{}, Changed: []Note{}, Dropped: []Note{}}, map[*Field]string{}}
	d.Settings.walk("", func(path string, s *Setting) {
		for _, f := range s.origins {
			r.settings[f] = path
		}
	})
	r.visit(d.Source.Root, "")
	return r.Report
}

// kept reports whether the stack has anything of f.
func (r reportBuilder) kept(f *Field) bool {
	if len(f.children) == 0 {
		return f.holds || f.changed != "" || r.settings[f] != ""
	}
	return f.changed != "" || slices.ContainsFunc(f.children, r.kept)
}

// visit lists f as dropped whole if nothing of it is kept and one reason covers it, and otherwise goes down.
func (r reportBuilder) visit(f *Field, reason string) {
	switch reason = cmp.Or(f.dropped, reason); {
	case f.changed != "":
		r.Changed = append(r.Changed, Note{f.Path, f.changed})
	case f.node == nil:
	case !r.kept(f) && (f.dropped != "" || !slices.ContainsFunc(f.children, (*Field).hasReason)):
		if f.IsSet() {
			r.lost = append(r.lost, f.Path)
		} else {
			reason = "is empty"
		}
		r.Dropped = append(r.Dropped, Note{f.Path, cmp.Or(reason, "is not a field that the importer knows")})
		r.visitUnset(f)
		return
	case len(f.children) == 0:
		r.Carried = append(r.Carried, Carried{f.Path, r.settings[f]})
	}
	for _, child := range f.children {
		if spokenFor := f.changed != "" && f.node.Kind == yaml.SequenceNode && len(child.children) == 0; !spokenFor || r.kept(child) || child.dropped != "" {
			r.visit(child, reason)
		}
	}
	for _, child := range f.unset {
		r.visit(child, "")
	}
}

// visitUnset finds the changed defaults under a field that is itself dropped.
func (r reportBuilder) visitUnset(f *Field) {
	for _, child := range f.children {
		r.visitUnset(child)
	}
	for _, child := range f.unset {
		r.visit(child, "")
	}
}

func (f *Field) hasReason() bool {
	return f.dropped != "" || slices.ContainsFunc(f.children, (*Field).hasReason)
}
