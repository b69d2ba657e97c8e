// Package yamldoc reads YAML that is not trusted, and reports its faults without quoting it.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// MaxSize is twice what Argo CD takes for all the manifests of a folder together.
const MaxSize = 20 << 20

// ErrTooLarge is for input of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("is larger than %d MiB; split it", MaxSize>>20)

// ReadAll reads a stream of up to MaxSize bytes, as UTF-8. The error calls it name.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(content) > MaxSize {
		return nil, fmt.Errorf("%s %w", name, ErrTooLarge)
	}
	return UTF8(content), err
}

// UTF8 returns text without its byte order mark, and decoded as that says. PowerShell's > writes UTF-16.
func UTF8(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // It replaces what it cannot decode.
	return text
}

// nodes ranges over the documents of content, up to the first that has an error.
func nodes(content []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		left := aliasBudget(MaxSize)
		for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
			var node yaml.Node
			err := decoder.Decode(&node)
			if err == nil && !left.spend(&node, 0) {
				err = ErrAliases
			} else if err != nil && !errors.Is(err, io.EOF) {
				err = WithSlip(content, err)
			}
			if errors.Is(err, io.EOF) || !yield(&node, err) || err != nil {
				return
			}
		}
	}
}

// Documents ranges over the documents of content, up to the first that has an error. A repeated key is one, unless T
// is yaml.Node.
func Documents[T any](content []byte) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for node, err := range nodes(content) {
			var document T
			if raw, ok := any(&document).(*yaml.Node); ok {
				*raw = *node
			} else if err == nil {
				err = prepare(node, true).Decode(&document)
			}
			if !yield(document, err) || err != nil {
				return
			}
		}
	}
}

// Each decodes the documents of content in turn, and gives each to use with its first line.
func Each[T any](content []byte, use func(document T, line int)) error {
	for node, err := range nodes(content) {
		if err != nil {
			return err
		}
		var document T
		if err := prepare(node, false).Decode(&document); err != nil {
			return err
		}
		use(document, node.Line)
	}
	return nil
}

// First decodes the first document of content, if it has one.
func First(content []byte, into any) error {
	for node, err := range nodes(content) {
		if err != nil {
			return err
		}
		return prepare(node, false).Decode(into)
	}
	return nil
}

// Fault returns a parser's message without the text that it quotes, which may be a secret. The parsers' errors have no
// fields, so this is the one place that goes by their words.
func Fault(err error) string {
	if known, ok := errors.AsType[slipError](err); ok {
		return known.slip
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	message, _, _ = strings.Cut(strings.TrimPrefix(message, "unmarshal errors:\n"), "\n")
	for _, quote := range []string{" `", " '", ": map[", ": []"} {
		message, _, _ = strings.Cut(message, quote)
	}
	return strings.TrimSpace(message)
}

// FaultLine returns the line of a parser's error, or 0. The parser gives it only as text.
func FaultLine(err error) (line int) {
	_, _ = fmt.Sscanf(Fault(err), "line %d", &line) // Not every message has one.
	return line
}

// FaultAtLine is Fault, for a message whose place has the FaultLine already.
func FaultAtLine(err error) string {
	line := fmt.Sprint("line ", FaultLine(err))
	return strings.Replace(strings.TrimPrefix(Fault(err), line+": "), line+" ", "this line ", 1)
}
