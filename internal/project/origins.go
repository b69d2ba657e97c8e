package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// describe fills in Settings and Origins.
func (s *Stack) describe(layers stackconfig.Result) error {
	encoded, err := json.Marshal(s.Spec)
	if err != nil {
		return err
	}
	if err := configvalue.Decode(encoded, &s.Settings); err != nil {
		return err
	}
	s.Origins, s.Variables, s.Templates = map[string]string{}, layers.Variables, map[string]any{}
	gitOps, _ := s.Settings["gitops"].(map[string]any)
	for _, engine := range []string{"argocd", "flux"} {
		if section, _ := gitOps[engine].(map[string]any); section["values"] != nil {
			section["values"] = HideCredentials(section["values"])
		}
	}
	walk("", s.Settings, func(path string, value any) any {
		s.Origins[path] = s.layerName(path, layers.Layer(path))
		if written, ok := layers.Templates[path]; ok && !strings.Contains(fmt.Sprint(value), redact.Hidden) {
			s.Templates[path] = written
		}
		if strings.HasPrefix(path, "credentials.") {
			return redact.Hidden
		}
		return value
	})
	return nil
}

// layerName tells a YAML program's properties from the stack's own keys, which are one layer to the plugin.
func (s *Stack) layerName(path, layer string) string {
	if key := path[:strings.IndexAny(path+".", ".[")]; layer == s.FileLayer() && s.fromProperties[key] {
		return propertiesLayer
	}
	return layer
}

// FileLayer returns the layer of the stack's own keys.
func (s *Stack) FileLayer() string { return "Pulumi." + s.Config.Stack + ".yaml" }

// Values returns the values of Settings by their paths. A list is one value.
func (s *Stack) Values() map[string]any {
	values := map[string]any{}
	walk("", s.Settings, func(path string, value any) any {
		values[path] = value
		return value
	})
	return values
}

// walk replaces each value under entries, other than a map with something in it, with what visit returns.
func walk(prefix string, entries map[string]any, visit func(path string, value any) any) {
	for key, value := range entries {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 {
			walk(prefix+key+".", inner, visit)
		} else {
			entries[key] = visit(prefix+key, value)
		}
	}
}

// LayerOf returns the layer of a setting, or of the first thing that is set in a section.
func (s *Stack) LayerOf(setting string) string {
	setting, _, _ = strings.Cut(setting, "[")
	for _, path := range slices.Sorted(maps.Keys(s.Origins)) {
		if layer := s.Origins[path]; layer != stackconfig.BuiltIn && strings.HasPrefix(path+".", setting+".") {
			return layer
		}
	}
	return ""
}

// IsInherited reports whether a layer is one that stacks share.
func IsInherited(layer string) bool {
	return layer == "defaults" || layer == propertiesLayer || strings.HasPrefix(layer, "environments.") || strings.HasPrefix(layer, "regions.")
}

// Locate returns where a layer has one of a stack's settings, or else the nearest section, or else the stack's file.
func (p *Project) Locate(stack, layer, setting string) origin.Place {
	setting, _, _ = strings.Cut(setting, "[")
	if IsInherited(layer) && layer != propertiesLayer && layer != setting {
		setting = layer + "." + setting
	}
	if program, _ := p.program(); program != nil && IsInherited(layer) {
		if line, depth := lineOf(program.properties(), setting); depth > 0 {
			return origin.Place{File: program.file, Line: line}
		}
	}
	// A stack's file may set any key, layers too, and hides the project's.
	own, _ := parse(p.StackFiles[stack]) // One that cannot be read has no line.
	if line, depth := lineOf(own, "config."+setting); depth > 1 {
		return origin.Place{File: p.StackFiles[stack], Line: line}
	}
	if line, depth := lineOf(p.text, "config."+setting); depth > 1 {
		return origin.Place{File: p.File, Line: line}
	}
	return origin.Place{File: p.StackFiles[stack]}
}

// lineOf follows a dotted path as far as it leads, and returns the last key's line and the number of keys.
func lineOf(node *yaml.Node, path string) (line, depth int) {
	for i := 0; node != nil && node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		_, unqualified, _ := strings.Cut(key.Value, ":")
		for _, name := range []string{key.Value, unqualified} {
			if rest, ok := strings.CutPrefix(path+".", name+"."); ok && name != "" {
				if line, depth = lineOf(value, strings.TrimSuffix(rest, ".")); depth == 0 {
					line = key.Line
				}
				return line, depth + 1
			}
		}
		// A project's file wraps each value.
		if key.Value == "value" || key.Value == "default" {
			if line, depth = lineOf(value, path); depth > 0 {
				return line, depth
			}
		}
	}
	return 0, 0
}
