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

// ledger gives each value of a source its outcome.
type ledger struct {
	*Report
	settings map[*Field]string
}

func (d *Draft) account() *Report {
	l := ledger{&Report{Carried: []Carried{}, Changed: []Note{}, Dropped: []Note{}}, map[*Field]string{}}
	d.Settings.walk("", func(path string, s *Setting) {
		for _, f := range s.origins {
			l.settings[f] = path
		}
	})
	l.visit(d.Source.Root, "")
	return l.Report
}

// kept reports whether the stack has anything of f.
func (l ledger) kept(f *Field) bool {
	if len(f.children) == 0 {
		return f.holds || f.changed != "" || l.settings[f] != ""
	}
	return f.changed != "" || slices.ContainsFunc(f.children, l.kept)
}

// visit lists f as dropped whole if nothing of it is kept and one reason covers it, and otherwise goes down.
func (l ledger) visit(f *Field, reason string) {
	switch reason = cmp.Or(f.dropped, reason); {
	case f.changed != "":
		l.Changed = append(l.Changed, Note{f.Path, f.changed})
	case f.node == nil:
	case !l.kept(f) && (f.dropped != "" || !slices.ContainsFunc(f.children, (*Field).hasReason)):
		if f.IsSet() {
			l.lost = append(l.lost, f.Path)
		} else {
			reason = "is empty"
		}
		l.Dropped = append(l.Dropped, Note{f.Path, cmp.Or(reason, "is not a field that the importer knows")})
		l.visitUnset(f)
		return
	case len(f.children) == 0:
		l.Carried = append(l.Carried, Carried{f.Path, l.settings[f]})
	}
	for _, child := range f.children {
		if spokenFor := f.changed != "" && f.node.Kind == yaml.SequenceNode && len(child.children) == 0; !spokenFor || l.kept(child) || child.dropped != "" {
			l.visit(child, reason)
		}
	}
	for _, child := range f.unset {
		l.visit(child, "")
	}
}

// visitUnset finds the changed defaults under a field that is itself dropped.
func (l ledger) visitUnset(f *Field) {
	for _, child := range f.children {
		l.visitUnset(child)
	}
	for _, child := range f.unset {
		l.visit(child, "")
	}
}

func (f *Field) hasReason() bool {
	return f.dropped != "" || slices.ContainsFunc(f.children, (*Field).hasReason)
}
