package stackconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Layer returns the layer that the setting at path came from: defaults, environments.NAME, regions.NAME,
// the stack file's name, or BuiltIn.
func (r Result) Layer(path string) string {
	path, _, _ = strings.Cut(path, "[") // A list comes whole from one layer.
	return cmp.Or(r.layers[path], BuiltIn)
}

// Problems returns the problems of decoding and then those of validation, each with its layer. What validation
// says of a setting that could not be read is left out, since it only follows from that.
func (r Result) Problems(validation bridge.Problems) bridge.Problems {
	all := slices.Clone(r.problems)
	for _, p := range validation {
		if !slices.ContainsFunc(r.problems, func(unread bridge.Problem) bool { return r.explains(unread, p) }) {
			all = append(all, p)
		}
	}
	for i, p := range all {
		all[i].Layer = cmp.Or(p.Layer, r.nearestLayer(p.Path))
	}
	return all
}

func (r Result) explains(unread, p bridge.Problem) bool {
	if slices.Contains(r.otherLayers, unread.Layer) {
		return false
	}
	rest, under := strings.CutPrefix(p.Path, unread.Path)
	return under && (rest == "" || rest[0] == '.' || rest[0] == '[') && (r.Layer(p.Path) == BuiltIn || r.Layer(p.Path) == unread.Layer && unread.Path == p.Path) ||
		strings.Contains(unread.Path, "[") && under
}

// nearestLayer finds where to look for a setting, even for one that is missing: where its section was written.
func (r Result) nearestLayer(path string) string {
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if layer, ok := r.layers[path]; ok {
			return layer
		}
	}
	return r.stackLayer
}
