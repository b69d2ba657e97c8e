package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// propertiesLayer is the layer of a setting that is a property of a YAML program's Platform.
const propertiesLayer = "properties"

// A yamlProgram is a Pulumi YAML program that has the plugin's Platform.
type yamlProgram struct {
	file string
	top  *yaml.Node
	// name is the Platform's, among the resources.
	name string
}

func child(n *yaml.Node, keys ...string) *yaml.Node {
	for _, wanted := range keys {
		parent := n
		n = nil
		for key, value := range pairs(parent) {
			if key == wanted {
				n = value
			}
		}
	}
	return n
}

func typeOf(resource *yaml.Node) string {
	if n := child(resource, "type"); n != nil {
		return strings.Replace(n.Value, ":index:", ":", 1)
	}
	return ""
}

func (y *yamlProgram) properties() *yaml.Node { return child(y.top, "resources", y.name, "properties") }

// hasOwnResources reports whether the program declares more than the Platform and providers.
func (y *yamlProgram) hasOwnResources() bool {
	for name, resource := range pairs(child(y.top, "resources")) {
		if name != y.name && !strings.HasPrefix(typeOf(resource), "pulumi:providers:") {
			return true
		}
	}
	return false
}

// programFile returns the file in which Pulumi would look for a YAML program.
func (p *Project) programFile() string {
	for _, name := range []string{"Main.json", "Main.yaml", "Pulumi.yaml"} {
		path := filepath.Join(p.dir, p.parsed.Main, name)
		if _, err := os.Lstat(path); err == nil && p.parsed.Runtime.Name() == "yaml" {
			return path
		}
	}
	return p.File
}

// findYAMLProgram returns nil for a project that does not use the plugin from YAML.
func (p *Project) findYAMLProgram() (_ *yamlProgram, err error) {
	if p.parsed.Runtime.Name() != "yaml" {
		return nil, nil
	}
	y := &yamlProgram{file: p.programFile(), top: p.text}
	if y.file != p.File {
		if y.top, err = parse(y.file); err != nil {
			return nil, err
		}
	}
	var platforms, parts []string
	for name, resource := range pairs(child(y.top, "resources")) {
		if kind, ours := strings.CutPrefix(typeOf(resource), "gitops-bridge:"); ours && kind == "Platform" {
			platforms = append(platforms, name)
		} else if ours {
			parts = append(parts, name)
		}
	}
	switch file := filepath.Base(y.file); {
	case len(platforms) == 1:
		y.name = platforms[0]
		return y, nil
	case len(platforms) > 1:
		return nil, fmt.Errorf("%s has the Platforms %s, and these commands take a stack for one cluster; give each a stack of its own, "+
			"or check the live clusters with --secret", file, strings.Join(platforms, " and "))
	case len(parts) > 0:
		return nil, fmt.Errorf("%s puts a cluster together from the smaller components, and these commands read only a Platform; "+
			"use that, or check the live cluster with --secret", file)
	}
	return nil, nil
}

// readProperties replaces the stack's config with what the plugin would make of that and the Platform's properties.
func (s *Stack) readProperties(p *Project, y *yamlProgram) error {
	e := &evaluator{program: y, declared: child(p.text, "config"), config: s.Config}
	properties, _ := e.evaluate(y.properties(), 0).(map[string]any)
	region := e.providerRegion()
	if e.err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(y.file), e.err)
	}
	prefix := s.Config.Project + ":"
	s.Config.Values, s.fromProperties = maps.Clone(s.Config.Values), map[string]bool{}
	if s.IgnoresConfig = fmt.Sprint(properties["stackConfig"]) != "true"; s.IgnoresConfig {
		maps.DeleteFunc(s.Config.Values, func(key, _ string) bool { return !strings.HasPrefix(key, "aws:") })
		s.Config.Secret = slices.DeleteFunc(slices.Clone(s.Config.Secret), func(key string) bool { return !strings.HasPrefix(key, "aws:") })
	}
	if region != "" {
		s.Config.Values["aws:region"] = region
	}
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if key == "stackConfig" || key == "providerRole" {
			continue
		}
		if _, twice := s.Config.Values[prefix+key]; twice {
			return fmt.Errorf("%s: is set both in the stack's config and as a property; remove one, or move the property under defaults", key)
		}
		value := s.replaceUnknowns([]string{key}, properties[key])
		text, isText := value.(string)
		if !isText {
			encoded, err := json.Marshal(value)
			if text = string(encoded); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
		s.Config.Values[prefix+key], s.fromProperties[key] = text, true
	}
	return nil
}

// replaceUnknowns returns an evaluated property with a placeholder for each value that only a deployment knows. Where the setting
// can have none it is left out, as is a null, which Pulumi drops before the plugin sees it.
func (s *Stack) replaceUnknowns(keys []string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		entries := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if entry := s.replaceUnknowns(append(slices.Clip(keys), key), value[key]); entry != nil {
				entries[key] = entry
			}
		}
		return entries
	case []any:
		items := []any{}
		for i, item := range value {
			if item = s.replaceUnknowns(append(slices.Clip(keys), fmt.Sprint(i)), item); item != nil {
				items = append(items, item)
			}
		}
		return items
	case secret:
		s.Config.Secret = append(s.Config.Secret, s.Config.Project+":"+keys[0])
		return s.replaceUnknowns(keys, value.value)
	case unknown:
		if keys[0] == "credentials" && credentialPlaceholders[keys[len(keys)-1]] != nil {
			return credentialPlaceholders[keys[len(keys)-1]]
		}
		if n := len(keys); n >= 4 && keys[n-4] == "gitops" && keys[n-3] == "repos" && keys[n-1] == "url" {
			return s.placeholderURL(keys[n-2], string(value))
		}
		if placeholder := s.placeholder(keys, string(value)); placeholder != nil {
			return placeholder
		}
		s.NotChecked = append(s.NotChecked, strings.Join(keys, ".")+", whose value only a deployment knows")
		return nil
	}
	return value
}

// placeholderURL returns a URL that suits the repository's credential. It is not marked as unknown, since it goes into a
// Secret, and Pulumi's mocks cannot take a secret that is unknown.
func (s *Stack) placeholderURL(repo, text string) string {
	var credentials platform.Credentials
	_ = json.Unmarshal([]byte(s.Config.Values[s.Config.Project+":credentials"]), &credentials) // Loading reports its faults.
	switch {
	case strings.Contains(text, ":"): // Only a part of it is unknown.
	case credentials.Repos[repo].SSHPrivateKey != "":
		text = "ssh://git@example.com/" + text
	default:
		text = "https://example.com/" + text
	}
	s.Placeholders = append(s.Placeholders, text)
	return text
}

// placeholder returns what the tag late of the setting at keys allows in place of its value, or nil.
func (s *Stack) placeholder(keys []string, text string) any {
	layer := map[string]int{"defaults": 1, "environments": 2, "regions": 2}[keys[0]]
	t, late := reflect.TypeFor[platform.Spec](), fields.Late{}
	for _, key := range keys[min(layer, len(keys)):] {
		switch {
		case fields.Opaque(t) || t.Kind() == reflect.Interface:
			t = reflect.TypeFor[any]()
		case t.Kind() == reflect.Map || t.Kind() == reflect.Slice:
			t = t.Elem()
		case t.Kind() == reflect.Struct:
			i := slices.IndexFunc(fields.Of(t), func(f fields.Field) bool { return f.Key == key })
			if i < 0 {
				return text // It is reported as no setting.
			}
			f := fields.Of(t)[i]
			if t = f.Type; f.Late.Form != "" {
				late = f.Late
			}
		}
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	made := func(seed string) string {
		if !late.Lazy { // A label's or an annotation's reads better as it is.
			seed = fields.Placeholder(late.Form, seed)
		}
		s.Placeholders = append(s.Placeholders, seed)
		return seed
	}
	switch {
	case late.Form == "":
	case t.Kind() == reflect.String || t.Kind() == reflect.Interface:
		return made(text)
	case late.List && t.Kind() == reflect.Slice: // Two, which is the fewest subnets that EKS takes.
		return []any{made(text + "1"), made(text + "2")}
	}
	return nil
}
