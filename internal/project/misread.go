package project

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

var stackFileKeys = []string{"config", "environment", "secretsprovider", "encryptedkey", "encryptionsalt"}

// misread reports what Pulumi silently reads as something else, or not at all. A running program cannot see
// these faults, since it never gets the file's text. stackLayer is empty for the project's file.
func (s *Stack) misread(path, stackLayer string) bridge.Problems {
	var document yaml.Node
	text, _ := os.ReadFile(path) // Pulumi's own loader has just read and parsed it.
	_ = yaml.Unmarshal(text, &document)
	if len(document.Content) == 0 {
		return nil
	}
	var ps bridge.Problems
	for key, value := range pairs(document.Content[0]) {
		if stackLayer != "" && !slices.Contains(stackFileKeys, key) {
			ps = append(ps, bridge.Problem{Path: key, Layer: stackLayer, Message: "is outside config, where Pulumi ignores it; indent it under config:"})
		}
		if key != "config" {
			continue
		}
		for key, value := range pairs(value) {
			ps = append(ps, s.misreadKey(strings.TrimPrefix(key, s.Config.Project+":"), value, stackLayer)...)
		}
	}
	return ps
}

func (s *Stack) misreadKey(key string, value *yaml.Node, stackLayer string) bridge.Problems {
	for field, inner := range pairs(value) {
		if stackLayer == "" && (field == "value" || field == "default") {
			value = inner
		}
	}
	switch key {
	case "defaults":
		return s.rewritten("", value, key)
	case "environments":
		for name, settings := range pairs(value) {
			if name == s.Spec.Environment {
				return s.rewritten("", settings, key+"."+name)
			}
		}
		return nil
	}
	return s.rewritten(key, value, "Pulumi."+s.Config.Stack+".yaml")
}

// rewritten finds the unquoted scalars, such as 007, 0x1F or 1.50, that took effect as other text than was written.
func (s *Stack) rewritten(path string, n *yaml.Node, layer string) bridge.Problems {
	var ps bridge.Problems
	for key, value := range pairs(n) {
		ps = append(ps, s.rewritten(strings.TrimPrefix(path+"."+key, "."), value, layer)...)
	}
	if n.Kind != yaml.ScalarNode || !slices.Contains([]string{"!!int", "!!float", "!!timestamp"}, n.ShortTag()) || s.Origins[path] != layer {
		return ps
	}
	if got, isText := s.Values()[path].(string); isText && got != n.Value && got != Hidden {
		ps = append(ps, bridge.Problem{Path: path, Layer: layer, Message: fmt.Sprintf("YAML reads %s as %s; quote it: %[1]q", n.Value, got)})
	}
	return ps
}

// pairs ranges over a mapping's keys and values, and over nothing for any other node.
func pairs(n *yaml.Node) func(func(string, *yaml.Node) bool) {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, n.Content[i+1]) {
				return
			}
		}
	}
}
