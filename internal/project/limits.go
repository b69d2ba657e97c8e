package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Limits on Pulumi.yaml and on each stack file. All of the argo-cd chart's values, with their comments, fit several times.
const (
	maxBytes  = 1 << 20
	maxDepth  = 64
	maxValues = 20_000
)

// parse returns the top node of a file, which is nil if it is empty. Pulumi's loader expands aliases and has no
// limits of its own, so this comes first.
func parse(path string) (*yaml.Node, error) {
	name := filepath.Base(path)
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file; replace it with one", name)
	case info.Size() > maxBytes:
		return nil, fmt.Errorf("%s has %d bytes, and the limit is 1 MiB; move large values to the GitOps repository", name, info.Size())
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var top *yaml.Node
	documents := 0
	for document, err := range yamldoc.Documents[yaml.Node](text) {
		switch documents++; {
		case err != nil && !errors.Is(err, yamldoc.ErrAliases): // The limits below are tighter, and name the line.
			return nil, unreadable(path, err)
		case document.Content[0].ShortTag() == "!!null":
			continue
		case documents > 1:
			return nil, fmt.Errorf("%s: line %d starts a second YAML document, which Pulumi ignores; remove the ---", name, document.Line)
		}
		top = document.Content[0]
		if top.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("%s is not a map of keys and values; write the settings under a key called config", name)
		}
		if err = new(size).add(top, 0); err == nil {
			err = checkPlain(top)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return top, nil
}

// size is that of a document with its aliases written out.
type size struct{ values, bytes int }

// add stops at the first limit, so neither an alias of itself nor aliases of aliases take long.
func (s *size) add(n *yaml.Node, depth int) error {
	n = resolveAlias(n)
	s.values, s.bytes = s.values+1, s.bytes+len(n.Value)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("line %d is nested more than %d deep; flatten it, or remove the alias that refers to itself", n.Line, maxDepth)
	case s.values > maxValues:
		return fmt.Errorf("has more than %d keys and values, with its aliases written out; use fewer", maxValues)
	case s.bytes > maxBytes:
		return errors.New("has more than 1 MiB of text, with its aliases written out; use fewer")
	}
	for _, child := range n.Content {
		if err := s.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// resolveAlias returns what an alias stands for, and any other node as it is.
func resolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
