package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// settingSlips are those that settings invite.
var settingSlips = []yamldoc.Slip{
	{Pattern: regexp.MustCompile("\ufffd"), Says: "is not UTF-8; save the file as that"},
	{Pattern: regexp.MustCompile(`^[^"'#$]*[{\[][^"'#]*\$\{`), Says: "has ${…} inside braces or brackets; put that value in quotes"},
	{Pattern: regexp.MustCompile(`: +\*`), Says: "has a value that starts with *; quote it, unless it is an alias"},
	{Pattern: regexp.MustCompile(`^ *[\w-]+(:[^\s:]+)+\s*$`), Says: "needs a space after the colon that ends its key"},
}

// The parser quotes the text at fault, which may be a credential.
var quotedText = regexp.MustCompile("(anchor) '.*'|(!!\\w+) `.*`")

// unreadable returns the error of a file that does not parse, with the likely cause if there is one.
func unreadable(path string, err error) error {
	said := quotedText.ReplaceAllString(err.Error(), "$1$2")
	text, _ := os.ReadFile(path) // Without the text, the parser's message is all there is.
	if slip := yamldoc.FindSlip(string(text), settingSlips...); slip != "" {
		said = fmt.Sprintf("%s (%s)", slip, said)
	}
	return fmt.Errorf("%s cannot be read: %s", filepath.Base(path), said)
}

var notFinite = regexp.MustCompile(`(?i)^[+-]?\.(inf|nan)$`)

// checkPlain refuses valid YAML that Pulumi drops, or refuses without saying where.
func checkPlain(n *yaml.Node) error {
	switch {
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.ShortTag(), "!!"):
		return fmt.Errorf("line %d has a value that starts with !, which YAML takes for a tag and drops; quote it", n.Line)
	case n.ShortTag() == "!!float" && notFinite.MatchString(n.Value):
		return fmt.Errorf("line %d has %s, which is no number that Pulumi can hold; quote it", n.Line, n.Value)
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && resolveAlias(child).Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d has a map or list as a key; quote a value that starts with {{", child.Line)
		}
		if err := checkPlain(child); err != nil {
			return err
		}
	}
	return nil
}

// checkProject finds the slips in Pulumi.yaml for which Pulumi prints its whole schema, or no line.
func checkProject(top *yaml.Node) error {
	if top == nil {
		return errors.New("is empty; `gitops-bridge init` writes one")
	}
	entries := child(top, "config")
	if entries == nil {
		return nil
	}
	for name, declared := range pairs(entries) {
		for field, value := range pairs(declared) {
			if !slices.Contains([]string{"value", "default", "type", "items", "description", "secret"}, field) {
				return fmt.Errorf("line %d: in a project's file, Pulumi wants the settings of %s one level down; indent them under a key called value", value.Line, name)
			}
		}
	}
	return checkKeysAreText(entries)
}

func checkKeysAreText(n *yaml.Node) error {
	for i, child := range n.Content {
		if tag := child.ShortTag(); n.Kind == yaml.MappingNode && i%2 == 0 && tag != "!!str" && tag != "!!merge" {
			return fmt.Errorf("line %d: the key %s is not text to YAML; quote it", child.Line, child.Value)
		}
		if err := checkKeysAreText(child); err != nil {
			return err
		}
	}
	return nil
}
