package manifest

import (
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// The limits on one document. Kubernetes stores no object above 1.5 MiB.
const (
	maxBytes = 4 << 20
	maxDepth = 100
	// These two count an alias as all that it stands for.
	maxValues        = 500_000
	maxExpandedBytes = 16 << 20
)

// Check refuses YAML that is malformed, or that would be too large once its aliases were expanded.
func Check(text string) error {
	_, err := Measure(text)
	return err
}

// Measure is [Check], and returns about how many bytes the YAML has once its aliases are expanded.
func Measure(text string) (int, error) {
	var size expansion
	if _, fault := size.parse(text); fault != nil {
		return 0, fault
	}
	return size.bytes + size.values, nil
}

func (e *expansion) parse(text string) (*yaml.Node, *Fault) {
	if len(text) > maxBytes {
		return nil, &Fault{1, fmt.Sprintf("the document is larger than the limit of %d MiB; split it", maxBytes>>20)}
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, syntaxFault(err)
	}
	if len(root.Content) == 0 {
		return &root, nil
	}
	if err := e.add(root.Content[0], 1); err != nil {
		return nil, &Fault{e.line, err.Error()}
	}
	return root.Content[0], nil
}

type expansion struct{ values, bytes, line int }

var errExpansion = errors.New("write it out with fewer aliases, or split it")

func (e *expansion) add(node *yaml.Node, depth int) error {
	e.values++
	e.bytes += len(node.Value)
	e.line = max(e.line, node.Line)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("the document nests deeper than the limit of %d levels, or an alias is inside its own anchor", maxDepth)
	case e.values > maxValues:
		return fmt.Errorf("with its aliases expanded, the document is past the limit of %d values; %w", maxValues, errExpansion)
	case e.bytes > maxExpandedBytes:
		return fmt.Errorf("with its aliases expanded, the document is past the limit of %d MiB; %w", maxExpandedBytes>>20, errExpansion)
	case node.Alias != nil:
		return e.add(node.Alias, depth)
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
