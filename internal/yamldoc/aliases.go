package yamldoc

import (
	"bytes"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// ErrAliases is for YAML whose aliases stand for more than MaxSize bytes, or for themselves.
var ErrAliases = fmt.Errorf("has YAML aliases that expand to more than %d MiB; write it with fewer", MaxSize>>20)

// CheckAliases returns ErrAliases or nil. It is for text that another parser will read, such as Helm's or Kustomize's,
// which expand aliases with no limit on their bytes. Text with no alias costs no parse.
func CheckAliases(content []byte) error {
	if content = UTF8(content); !mayHaveAlias(content) {
		return nil
	}
	var err error
	for _, err = range nodes(content) {
		if errors.Is(err, ErrAliases) {
			return err
		}
	}
	if err == nil {
		return nil
	}
	// Those parsers split a file by its text, and so read on past a document that does not parse.
	left := aliasBudget(MaxSize)
	for part := range bytes.SplitSeq(content, []byte("\n---")) {
		var document yaml.Node
		if yaml.Unmarshal(part, &document) == nil && !left.spend(&document, 0) {
			return ErrAliases
		}
	}
	return nil
}

// mayHaveAlias reports whether some name comes both after a & and after a *.
func mayHaveAlias(content []byte) bool {
	signs := map[string]byte{}
	for {
		i := bytes.IndexAny(content, "&*")
		if i < 0 {
			return false
		}
		sign, rest := content[i], content[i+1:]
		content = bytes.TrimLeftFunc(rest, func(r rune) bool {
			return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		})
		name := string(rest[:len(rest)-len(content)])
		if earlier := signs[name]; name != "" && earlier != 0 && earlier != sign {
			return true
		}
		signs[name] = sign
	}
}

// An aliasBudget is the number of bytes that aliases may still stand for.
type aliasBudget int

// spend charges for the aliases under a node that is itself under some.
func (b *aliasBudget) spend(n *yaml.Node, aliases int) bool {
	const perNode, deepest = 16, 1000
	if aliases > 0 {
		*b -= aliasBudget(perNode + len(n.Value))
	}
	if *b < 0 || aliases > deepest {
		return false
	}
	if n.Alias != nil {
		return b.spend(n.Alias, aliases+1)
	}
	for _, child := range n.Content {
		if !b.spend(child, aliases) {
			return false
		}
	}
	return true
}
