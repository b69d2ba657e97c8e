package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// inherited visits the outermost settings that stack gets from the project's file, and from nowhere in own.
func inherited(stack *project.Stack, own *Setting, visit func(keys []string, layer string)) {
	var walk func(keys []string, values map[string]any, own *Setting)
	walk = func(keys []string, values map[string]any, own *Setting) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			at, child := append(slices.Clone(keys), key), own.At(key)
			inner, isMap := values[key].(map[string]any)
			// A section is never taken whole, since a source may describe only a part of it.
			if isMap && (child.IsSet() || len(keys) == 0) {
				walk(at, inner, child)
			} else if layer := stack.LayerOf(strings.Join(at, ".")); layer != "" && !child.IsSet() {
				if layer == stack.FileLayer() {
					layer = "config" // The engine hands a project's own keys to the program as the stack's.
				}
				visit(at, layer)
			}
		}
	}
	walk(nil, stack.Settings, own)
}

// overrideInherited sets to null what the project's layers add to the settings that the source describes, and the
// inherited settings that the loader refuses beside it. It reports whether there were any.
func (w *writer) overrideInherited(stack *project.Stack, refused []string) (found bool) {
	inherited(stack, w.Settings, func(keys []string, layer string) {
		path := strings.Join(keys, ".")
		reason := "the imported file describes this"
		if !slices.ContainsFunc(w.Describes, func(section string) bool { return isWithin(path, section) }) {
			if reason = "it does not fit the imported cluster"; !slices.Contains(refused, path) {
				return
			}
		}
		found = true
		w.Settings.At(keys...).Set(nil).Comment("not taken from " + layer)
		w.layers = append(w.layers, Note{path, "is not taken from " + layer + ", since " + reason})
	})
	return found
}

// overrideEnvironments lets a stack that the project's environments do not list do without them.
func (w *writer) overrideEnvironments() bool {
	environments := w.Settings.At("environments")
	if w.Environment != "" || environments.IsSet() {
		return false
	}
	environments.Set(map[string]any{}).Comment("takes no environment's layer; to take one, replace this with environment: NAME")
	w.layers = append(w.layers, Note{"environments", "has no entry for this stack, which therefore takes none; --environment names one"})
	return true
}

func (w *writer) noteLayers(stack *project.Stack) {
	inherited(stack, w.Settings, func(keys []string, layer string) {
		w.layers = append(w.layers, Note{strings.Join(keys, "."), "is taken from " + layer})
	})
}
