package yamldoc

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// prepare makes a document decode to values of JSON's, as Kubernetes and Helm read it, and in linear time. Of a repeated
// key the last counts, as it does for Helm, unless strict leaves it for the decoder to refuse.
func prepare(n *yaml.Node, strict bool) *yaml.Node {
	for _, child := range n.Content {
		prepare(child, strict)
	}
	if n.Tag == "!!timestamp" {
		n.Tag = "!!str"
	}
	if n.Kind != yaml.MappingNode {
		return n
	}
	last := make(map[string]int, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if first, repeated := last[key.Value]; repeated && strict {
			n.Content = slices.Concat(n.Content[first:first+2], n.Content[i:i+2])
			return n
		}
		if last[key.Value] = i; key.Kind == yaml.ScalarNode && key.Tag != "!!merge" {
			key.Tag = "!!str"
		}
	}
	kept := n.Content[:0]
	for i := 0; i+1 < len(n.Content); i += 2 {
		if last[n.Content[i].Value] == i {
			kept = append(kept, n.Content[i], n.Content[i+1])
		}
	}
	n.Content = inParts(kept)
	return n
}

// inParts writes a long map as a merge of short ones, since the decoder compares each key of a map with every other.
func inParts(pairs []*yaml.Node) []*yaml.Node {
	const short = 2 * 128
	if len(pairs) <= short {
		return pairs
	}
	var own, merged []*yaml.Node
	for pair := range slices.Chunk(pairs, 2) {
		switch {
		case pair[0].Tag != "!!merge":
			own = append(own, pair...)
		case pair[1].Kind == yaml.SequenceNode:
			merged = pair[1].Content
		default:
			merged = pair[1:]
		}
	}
	parts := &yaml.Node{Kind: yaml.SequenceNode}
	for part := range slices.Chunk(own, short) {
		parts.Content = append(parts.Content, &yaml.Node{Kind: yaml.MappingNode, Content: part})
	}
	parts.Content = append(parts.Content, merged...) // In a merge the first wins.
	return []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, parts}
}
