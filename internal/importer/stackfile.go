package importer

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// Draft is a stack that has not been checked yet.
type Draft struct {
	Source *Source
	// Region is the field that gives aws:region.
	Region   *Field
	Settings *Setting
	// Describes lists the settings that the source speaks for even by leaving them out, so that no layer may add to them.
	Describes []string
	// Remedies mend the settings, once, if the loader refuses the one at that path. They spare a format the loader's rules.
	Remedies map[string]func()
	// Remarks head the stack file, and come first among the next steps.
	Remarks []string
	// Adopts has the keys of the live cluster Secret that the stack takes over, if it does.
	Adopts *bridge.Metadata
}

var innerIndex = regexp.MustCompile(`\[\d+\]\.`)

// encode returns the stack file, with its settings in a project's namespace.
func (d *Draft) encode(namespace string) ([]byte, error) {
	config := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(regionKey), textNode(d.Region.Raw())}}
	for _, s := range d.Settings.written() {
		value, err := s.node()
		if err != nil {
			return nil, err
		}
		config.Content = append(config.Content, s.keyNode(namespace+":"+s.key), value)
	}
	var dropped []string
	for _, path := range d.report().lost {
		if path = innerIndex.ReplaceAllString(path, "[]."); !slices.Contains(dropped, path) {
			dropped = append(dropped, path)
		}
	}
	head := slices.Clone(d.Remarks)
	if len(dropped) > 0 {
		head = append(head, "Not carried over:\n  "+strings.Join(dropped, "\n  "))
	}
	top := textNode("config")
	top.HeadComment = strings.Join(head, "\n")
	text := bytes.NewBufferString(project.Modeline)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{top, config}})
	return text.Bytes(), err
}

func (s *Setting) keyNode(key string) *yaml.Node {
	n := textNode(key)
	if len(s.written()) > 0 {
		n.HeadComment = s.comment
	}
	return n
}

func (s *Setting) node() (*yaml.Node, error) {
	children := s.written()
	if len(children) == 0 {
		n := &yaml.Node{}
		if text, ok := s.value.(string); ok {
			n = textNode(text)
		} else if err := n.Encode(s.value); err != nil {
			return nil, err
		}
		if n.LineComment = s.comment; n.Kind == yaml.SequenceNode {
			n.Style = yaml.FlowStyle
		}
		return n, nil
	}
	const oneLine = 60
	n, width := &yaml.Node{Kind: yaml.MappingNode}, 0
	for _, child := range children {
		value, err := child.node()
		if err != nil {
			return nil, err
		}
		if !s.isList {
			n.Content = append(n.Content, child.keyNode(child.key))
		}
		n.Content = append(n.Content, value)
		if width += len(child.key) + len(value.Value) + 2; value.Kind != yaml.ScalarNode || child.comment != "" || strings.ContainsAny(value.Value, ":\n") {
			width += oneLine
		}
	}
	if s.isList {
		n.Kind = yaml.SequenceNode
	}
	if width < oneLine && (s.isList || s.parent.isList) {
		n.Style = yaml.FlowStyle
	}
	return n, nil
}

var (
	// Text that starts with a letter is a number or a date to no version of YAML.
	plainText = regexp.MustCompile(`^[A-Za-z][\w./:@*=+-]*$`)
	// The encoder's block form loses white space at the start of a text.
	blockText = regexp.MustCompile(`^[!-~].*\n`)
)

func textNode(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
	if _, isBool := booleans[strings.ToLower(text)]; plainText.MatchString(text) && !isBool {
		n.Style = 0
	} else if blockText.MatchString(text) {
		n.Style = yaml.LiteralStyle
	}
	return n
}
