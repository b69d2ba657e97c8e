package manifests

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// yaml returns an object with its keys in order.
func (s *Set) yaml(o model.Object) ([]byte, error) {
	if s.encoded[o.JSON] == nil {
		var encoded bytes.Buffer
		encoder := yaml.NewEncoder(&encoded)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(nodeOf(s.fields(o))), encoder.Close()); err != nil {
			return nil, fmt.Errorf("%s %s cannot be written as YAML: %w", o.Kind, o.Name, err)
		}
		// Such text is in double quotes, where the escape means the same.
		s.encoded[o.JSON] = commandToCI.ReplaceAll(encoded.Bytes(), []byte(`$1\x5B`))
	}
	return s.encoded[o.JSON], nil
}

var (
	commandToCI = regexp.MustCompile(`(##(?:vso)?)\[`)
	// The encoder quotes what YAML 1.2 would misread, but Kubernetes reads 1.1. It also writes a block that starts with
	// white space wrongly, and a line that starts with :: would be a command in a CI log.
	needsQuotes = regexp.MustCompile(`(?i)^(y|yes|n|no|on|off|<<|=|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?)$|^\s|(^|\n)\s*::|##(vso)?\[`)
)

// nodeOf takes a value of JSON's, with its numbers as they are written.
func nodeOf(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.Content = append(n.Content, nodeOf(key), nodeOf(value[key]))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, entry := range value {
			n.Content = append(n.Content, nodeOf(entry))
		}
	case string:
		if n.Tag, n.Value = "!!str", value; needsQuotes.MatchString(value) {
			n.Style = yaml.DoubleQuotedStyle
		}
	case nil:
		n.Value = "null"
	default:
		n.Value = fmt.Sprint(value)
	}
	return n
}
