package stackconfig

import (
	"maps"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

const (
	environmentRank = 1
	regionRank      = 2
	stackRank       = 3
)

type layer struct {
	name string
	rank int
}

// A node is one setting as one or more layers gave it: a map if fields is set, null if value is not set either.
type node struct {
	layer  layer
	fields map[string]*node
	value  any

	// replacedBy is as in fields.Field.
	replacedBy []string
	// toggle marks a setting that is true, false or its options. It keeps its options while it is false.
	toggle bool
	// secret marks credentials, in which nothing is a variable.
	secret bool
}

func (n *node) null() bool { return n.fields == nil && n.value == nil }

func (n *node) field(key string) *node {
	if n == nil {
		return nil
	}
	return n.fields[key]
}

// merge returns upper laid over lower, without nulls. It changes neither.
func merge(lower, upper *node) *node {
	if upper == nil {
		return lower
	}
	if upper.null() {
		return nil
	}
	merged := *upper
	if on, isBool := asBool(upper.value); upper.toggle && isBool && lower != nil && lower.fields != nil {
		if merged.fields = lower.fields; on {
			merged.value = nil
		}
		return &merged
	}
	if upper.fields == nil {
		return &merged
	}
	merged.fields = map[string]*node{}
	if lower != nil {
		for key, below := range lower.fields {
			merged.fields[key] = merge(nil, below)
		}
	}
	for key, above := range upper.fields {
		merged.fields[key] = merge(merged.fields[key], above)
	}
	maps.DeleteFunc(merged.fields, func(_ string, n *node) bool { return n == nil })
	return &merged
}

// dropReplaced forgets the settings for building something that a higher layer says exists.
func (n *node) dropReplaced() {
	maps.DeleteFunc(n.fields, func(_ string, f *node) bool {
		existing := n
		for _, key := range f.replacedBy {
			existing = existing.field(key)
		}
		return f.replacedBy != nil && existing != nil && existing.value != false && f.layer.rank < existing.layer.rank
	})
	for _, f := range n.fields {
		f.dropReplaced()
	}
}

// record notes the layer of the setting at path and of all under it.
func (n *node) record(path string, layers map[string]string) {
	layers[path] = n.layer.name
	for key, f := range n.fields {
		f.record(fields.Join(path, key), layers)
	}
}

// plain returns the setting as a value for a JSON encoder.
func (n *node) plain() any {
	if n.value != nil || n.fields == nil {
		return n.value
	}
	object := make(map[string]any, len(n.fields))
	for key, f := range n.fields {
		object[key] = f.plain()
	}
	return object
}
