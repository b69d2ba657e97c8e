package project

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

var (
	stackFileKeys = []string{"config", "environment", "secretsprovider", "encryptedkey", "encryptionsalt"}

	curlyQuoted = regexp.MustCompile(`^[“”„‘’].*[“”‘’]$`)
	// Up to 07, base 8 and base 10 agree.
	octal = regexp.MustCompile(`^0+[1-7][0-7]+$`)
)

// A misreadFinder finds what Pulumi silently reads as something else, or not at all. A running program cannot see
// these faults, since it never gets the file's text.
type misreadFinder struct {
	*Stack
	values   map[string]any
	problems bridge.Problems
}

func (s *Stack) misread(projectFile, stackFile *yaml.Node, program *yamlProgram) bridge.Problems {
	r := &misreadFinder{Stack: s, values: s.Values()}
	r.file(projectFile, "Pulumi.yaml", false)
	r.file(stackFile, r.FileLayer(), true)
	if program != nil {
		for key, value := range pairs(program.properties()) {
			r.topLevel(key, value, propertiesLayer)
		}
	}
	return r.problems
}

func (r *misreadFinder) addf(path, layer, format string, args ...any) {
	r.problems = append(r.problems, bridge.Problem{Path: path, Layer: layer, Message: fmt.Sprintf(format, args...)})
}

func (r *misreadFinder) file(top *yaml.Node, name string, ofStack bool) {
	for key, value := range pairs(top) {
		// A project's file may have keys for other tools.
		stray := key == "defaults" || key == "environments" || key == "regions" || strings.HasPrefix(key, r.Config.Project+":")
		if ofStack {
			stray = !slices.Contains(stackFileKeys, key)
		}
		switch {
		case key == "config":
			r.config(value, name, ofStack)
		case ofStack && key == "environment" && value.ShortTag() == "!!str":
			r.addf(key, name, "outside config, is a list of ESC environments; to choose the stack's layer, indent it under config:")
		case stray && !holdsAnchor(value):
			r.addf(key, name, "is outside config, where Pulumi ignores it; indent it under config:")
		}
	}
}

func holdsAnchor(n *yaml.Node) bool {
	return n.Anchor != "" || slices.ContainsFunc(n.Content, holdsAnchor)
}

func (r *misreadFinder) config(entries *yaml.Node, name string, ofStack bool) {
	spellings := map[string]string{}
	for full, value := range pairs(entries) {
		key := strings.TrimPrefix(full, r.Config.Project+":")
		if other, seen := spellings[key]; seen && other != full {
			r.addf(key, name, "is written as both %s and %s, and Pulumi keeps only one; join them", other, full)
		}
		spellings[key] = full
		for field, inner := range pairs(value) {
			if !ofStack && (field == "value" || field == "default") {
				value = inner
			}
		}
		r.topLevel(key, value, r.FileLayer())
	}
}

// topLevel reads a key that is either of layers, or a setting of the given one.
func (r *misreadFinder) topLevel(key string, value *yaml.Node, layer string) {
	switch key {
	case "defaults":
		r.setting("", value, key)
	case "environments":
		r.setting("", child(value, r.Spec.Environment), key+"."+r.Spec.Environment)
	case "regions":
		region := r.Config.Values["aws:region"]
		r.setting("", child(value, region), key+"."+region)
	default:
		r.setting(key, value, layer)
	}
}

// setting goes down to the values that took effect from this layer.
func (r *misreadFinder) setting(path string, n *yaml.Node, layer string) {
	if got := r.values[path]; r.Origins[path] == layer && got != redact.Hidden {
		r.compare(path, layer, n, got)
		return
	}
	for key, value := range pairs(n) {
		r.setting(strings.TrimPrefix(path+"."+key, "."), value, layer)
	}
}

// compare finds the unquoted scalars, such as 007, 0x1F or 1.50, that became something else than was meant.
func (r *misreadFinder) compare(path, layer string, n *yaml.Node, got any) {
	isNumber := slices.Contains([]string{"!!int", "!!float", "!!timestamp"}, n.ShortTag())
	switch got := got.(type) {
	case []any:
		items := n.Content
		if n.Kind != yaml.SequenceNode { // One value stands for a list of it.
			items = []*yaml.Node{n}
		}
		for i, item := range items[:min(len(items), len(got))] {
			r.compare(fmt.Sprintf("%s[%d]", path, i), layer, resolveAlias(item), got[i])
		}
	case map[string]any:
		for key, value := range pairs(n) {
			r.compare(path+"."+key, layer, value, got[key])
		}
	case json.Number:
		if isNumber && octal.MatchString(n.Value) {
			r.addf(path, layer, "YAML reads %s in base 8, as %s; remove the leading 0, or quote it if it is text", n.Value, got)
		}
	case string:
		if isNumber && got != n.Value {
			r.addf(path, layer, "YAML reads %s as %s; quote it: %[1]q", n.Value, got)
		} else if n.Style == 0 && curlyQuoted.MatchString(n.Value) {
			r.addf(path, layer, `%s is in curly quotes, which YAML takes for part of the text; type plain ones (")`, n.Value)
		}
	}
}

// pairs ranges over a mapping's keys and values, with aliases and merges resolved, and over nothing for any other node.
func pairs(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	var keys []string
	values := map[string]*yaml.Node{}
	add := func(key string, value *yaml.Node) {
		if values[key] == nil {
			keys, values[key] = append(keys, key), value
		}
	}
	var merged []*yaml.Node
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		switch key, value := n.Content[i], resolveAlias(n.Content[i+1]); {
		case key.ShortTag() != "!!merge":
			add(key.Value, value)
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, other := range merged {
		for key, value := range pairs(resolveAlias(other)) {
			add(key, value)
		}
	}
	return func(yield func(string, *yaml.Node) bool) {
		for _, key := range keys {
			if !yield(key, values[key]) {
				return
			}
		}
	}
}
