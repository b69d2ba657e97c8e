package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Limits on a source file, with its aliases written out.
const (
	maxBytes  = 1 << 20
	maxDepth  = 48
	maxFields = 10_000
)

// Source is a YAML or JSON file that is being imported.
type Source struct {
	// Root is the whole document.
	Root *Field

	problems      bridge.Problems
	fields, bytes int
}

// Read parses the one document of a file.
func Read(r io.Reader) (*Source, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, errors.New("the file is larger than the limit of 1 MiB")
	}
	s := &Source{}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && s.Root == nil:
			return nil, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return nil, syntaxError(string(text), err)
		case document.Content[0].ShortTag() == "!!null":
			continue
		case s.Root != nil:
			return nil, fmt.Errorf("line %d starts a second document; put each in a file of its own", document.Line)
		case document.Content[0].Kind != yaml.MappingNode:
			return nil, errors.New("the file is not a YAML or JSON map of keys and values")
		}
		s.Root = &Field{source: s}
		if err := s.expand(s.Root, document.Content[0], 0); err != nil {
			return nil, err
		}
	}
}

var placeholderSlip = yamldoc.Slip{Pattern: regexp.MustCompile(`^[^#]*(\{\{|\{%|[\[,]\s*\$\{)`), Says: "has a template's placeholder; " + fillIn}

func syntaxError(text string, err error) error {
	if slip := yamldoc.FindSlip(text, placeholderSlip); slip != "" {
		return fmt.Errorf("the file cannot be read: %s (%w)", slip, err)
	}
	return fmt.Errorf("the file cannot be read: %w", err)
}

// expand gives f a field for each value under n, so that each use of an anchor has a path and an outcome of its own.
func (s *Source) expand(f *Field, n *yaml.Node, depth int) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	f.node, f.line = n, n.Line
	s.fields, s.bytes = s.fields+1, s.bytes+len(n.Value)+len(f.key)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("line %d is nested more than %d deep; flatten it, or remove the alias that refers to itself", n.Line, maxDepth)
	case s.fields > maxFields || s.bytes > maxBytes:
		return fmt.Errorf("with its aliases written out, the file passes the limit of %d values or 1 MiB", maxFields)
	case !strings.HasPrefix(n.ShortTag(), "!!"):
		return fmt.Errorf("line %d has the tag %s, which only the tool that owns it can resolve; write the value itself", n.Line, n.Tag)
	case n.Kind == yaml.MappingNode:
		return s.expandMap(f, n, depth)
	}
	for i, item := range n.Content {
		child := &Field{source: s, Path: fmt.Sprintf("%s[%d]", f.Path, i)}
		f.children = append(f.children, child)
		if err := s.expand(child, item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) expandMap(f *Field, n *yaml.Node, depth int) error {
	var merged []*yaml.Node
	taken := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d has a key that is not text; if that is a template's {{ placeholder }}, %s", key.Line, fillIn)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case taken[key.Value]:
			return fmt.Errorf("line %d repeats the key %q; keep one", key.Line, key.Value)
		default:
			taken[key.Value] = true
			child := f.child(key.Value)
			f.children = append(f.children, child)
			if err := s.expand(child, value, depth+1); err != nil {
				return err
			}
		}
	}
	for _, other := range merged {
		base := &Field{source: s, Path: f.Path}
		if err := s.expand(base, other, depth+1); err != nil {
			return err
		}
		if base.node.Kind != yaml.MappingNode {
			return fmt.Errorf("line %d merges something that is not a map", other.Line)
		}
		for _, child := range base.children {
			if !taken[child.key] {
				taken[child.key], f.children = true, append(f.children, child)
			}
		}
	}
	return nil
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

func (f *Field) child(key string) *Field {
	path := strings.TrimPrefix(f.Path+"."+key, ".")
	if !plainKey.MatchString(key) {
		path = f.Path + "[" + strconv.Quote(key) + "]"
	}
	return &Field{source: f.source, Path: path, key: key, line: f.line}
}

// Err returns what keeps the file from being imported, as bridge.Problems.
func (s *Source) Err() error { return s.problems.Err() }

// RefuseMisspelt refuses the keys that differ only in case, - or _ from one that was asked for. Dropping such a key
// would lose what its author surely meant.
func (s *Source) RefuseMisspelt() { s.Root.refuseMisspelt() }

var separators = strings.NewReplacer("-", "", "_", "")

func (f *Field) refuseMisspelt() {
	for _, child := range f.children {
		for _, wanted := range f.unset {
			if strings.EqualFold(separators.Replace(strings.TrimSpace(child.key)), wanted.key) {
				child.Refusef("is not a field; write %s", wanted.key)
			}
		}
		child.refuseMisspelt()
	}
}
