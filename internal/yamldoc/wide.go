package yamldoc

import (
	"bytes"
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

// WiderThan ranges over the documents that have a map of more than some keys, which takes some parsers quadratic time. Text
// that is too short for one costs no parse.
func WiderThan(content []byte, keys int) iter.Seq[*yaml.Node] {
	var isWide func(n *yaml.Node) bool
	isWide = func(n *yaml.Node) bool {
		return n.Kind == yaml.MappingNode && len(n.Content) > 2*keys || slices.ContainsFunc(n.Content, isWide)
	}
	return func(yield func(*yaml.Node) bool) {
		if bytes.Count(content, []byte(":"))+bytes.Count(content, []byte(","))+bytes.Count(content, []byte("?")) < keys {
			return
		}
		for document, err := range nodes(content) {
			if err == nil && isWide(document) && !yield(document.Content[0]) {
				return
			}
		}
	}
}
