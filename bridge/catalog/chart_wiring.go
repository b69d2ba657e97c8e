package catalog

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Wiring is a tree of Helm values, as encoding/json would decode it, in which a leaf may also be a Reference.
// chart.yaml writes one as ${key}, ${list:key} or ${irsa:key}.
type Wiring map[string]any

// A Reference stands for the value of a published annotation.
type Reference struct {
	// Key is the annotation's key.
	Key string
	// Form is what the value is made into.
	Form Form
}

// A Form is the shape in which a chart takes a published value.
type Form string

const (
	// FormText is the value as text, whatever it looks like.
	FormText Form = ""
	// FormList is the list of texts that the value holds as JSON.
	FormList Form = "list"
	// FormIRSA is a service account's annotations for the role that the value names. Under Pod Identity there are
	// none.
	FormIRSA Form = "irsa"
)

var referencePattern = regexp.MustCompile(`^\$\{(?:(list|irsa):)?([a-z][a-z0-9_]*)\}$`)

// UnmarshalJSON reads the tree, and turns what is written as a reference into a Reference.
func (w *Wiring) UnmarshalJSON(text []byte) error {
	var tree map[string]any
	if err := json.Unmarshal(text, &tree); err != nil {
		return err
	}
	*w = tree
	_, err := parseReferences(tree)
	return err
}

func parseReferences(node any) (parsed any, err error) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			if node[key], err = parseReferences(child); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		}
	case []any:
		for i, child := range node {
			if node[i], err = parseReferences(child); err != nil {
				return nil, err
			}
			if reference, _ := node[i].(Reference); reference.Form == FormIRSA {
				return nil, fmt.Errorf("%q stands for annotations, which are no item of a list", child)
			}
		}
	case string:
		if match := referencePattern.FindStringSubmatch(node); match != nil {
			return Reference{Key: match[2], Form: Form(match[1])}, nil
		}
		// Either would be taken for a placeholder by one engine or the other.
		if strings.Contains(node, "${") || strings.Contains(node, "{{") {
			return nil, fmt.Errorf("%q is no reference; write ${key}, ${list:key} or ${irsa:key} as the whole value", node)
		}
	}
	return node, nil
}
