package kubeapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// A Fault is something in an object that does not fit its schema.
type Fault struct {
	Class Class
	// Message starts with the field's path. It holds no value that may be a secret.
	Message string
	// Parent is the path of the map that has an Unknown field, whose own name may hold dots.
	Parent string
	// Value is the text at fault, if there is one. It may be a secret.
	Value string
	// Since is set for a field that only this minor version and later ones have, and Until for one that only this and
	// earlier ones have.
	Since, Until int
}

// A Class is a sort of fault.
type Class int

// The classes.
const (
	// Invalid is for a value that the API server refuses.
	Invalid Class = iota
	// Unknown is for a field that the schema lacks. Server-side apply refuses it, and other requests lose it.
	Unknown
	// Missing is for a required field. A webhook, or an object that is there already, may supply it.
	Missing
)

// AppliesTo reports whether it is a fault in a minor version of Kubernetes.
func (f Fault) AppliesTo(minor int) bool { return (f.Since == 0 || minor < f.Since) && minor > f.Until }

// faults collects those of one object. Its path is a stack, so that text is made only for a fault.
type faults struct {
	found []Fault
	path  []any
}

func (f *faults) push(step any) { f.path = append(f.path, step) }
func (f *faults) pop()          { f.path = f.path[:len(f.path)-1] }

// add notes a fault at the path, or at a field under it.
func (f *faults) add(fault Fault, field, format string, args ...any) {
	// Flux decrypts SOPS' values before it applies them.
	if strings.HasPrefix(fault.Value, "ENC[") {
		return
	}
	var path strings.Builder
	for _, step := range f.path {
		if i, ok := step.(int); ok {
			fmt.Fprintf(&path, "[%d]", i)
		} else {
			fmt.Fprintf(&path, ".%s", step)
		}
	}
	if fault.Class == Unknown {
		fault.Parent = strings.TrimPrefix(path.String(), ".")
	}
	fault.Message = strings.TrimSpace(strings.Trim(path.String()+"."+field, ".") + " " + fmt.Sprintf(format, args...))
	f.found = append(f.found, fault)
}

func (f *faults) unknown(field string, known []string) {
	hint := ""
	if guess, near := spelling.Nearest(field, known); near {
		hint = " (did you mean " + guess + "?)"
	}
	f.add(Fault{Class: Unknown}, field, "is no field of its schema%s", hint)
}

func (f *faults) sorted() []Fault {
	slices.SortFunc(f.found, func(a, b Fault) int { return cmp.Compare(a.Message, b.Message) })
	return slices.Compact(f.found)
}
