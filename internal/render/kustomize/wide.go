package kustomize

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Kustomize takes quadratic time over a map: seconds for this many keys, and minutes for ten times as many.
const maxKeys = 20_000

var errWide = fmt.Errorf("has a map of more than %d keys, over which Kustomize is too slow", maxKeys)

// isWide reports an object or a patch with too many keys. A map with no kind is a generator's file, which Kustomize does not parse.
func isWide(text []byte) bool {
	for top := range yamldoc.WiderThan(text, maxKeys) {
		if top.Kind != yaml.MappingNode || slices.ContainsFunc(top.Content, func(n *yaml.Node) bool { return n.Value == "kind" }) {
			return true
		}
	}
	return false
}

// refuseWide passes on what Kustomize is about to read.
func (m *mount) refuseWide(name string, content []byte) ([]byte, error) {
	if isWide(content) {
		return nil, m.refuse(fmt.Errorf("%s %w, so it %w", unmounted(name), errWide, ErrUnsupported))
	}
	return content, nil
}
