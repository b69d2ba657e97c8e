package appset

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// Retyped is a parameter that was pasted without quotes, as a whole value, and is then read as something other than
// its text: in Helm values, a Kustomize patch, templatePatch or elementsYaml, or as a Helm parameter.
type Retyped struct {
	Position Position `json:"position"`
	// Key and Field are as in [MissingKey].
	Key   string `json:"key"`
	Field string `json:"field"`
	Value string `json:"value"`
	// Type is number, boolean, null, list, map, text (other text than Value) or invalid (it is not YAML).
	Type string `json:"type"`
	// Read is what it is read as, in JSON.
	Read string `json:"read"`
}

// A valueParser is what parses a string after it is expanded.
type valueParser int

const (
	noParser valueParser = iota
	yamlParser
	helmSetParser
)

var yamlField = regexp.MustCompile(`^spec\.source(s\[\d+\])?\.(helm\.values|kustomize\.patches\[\d+\]\.patch)$|^templatePatch$|\blist\.elementsYaml$`)

func parserOf(at fieldRef) valueParser {
	switch {
	case at.typedByHelm:
		return helmSetParser
	case yamlField.MatchString(at.path):
		return yamlParser
	default:
		return noParser
	}
}

// A parsedValue is what becomes of a value. It is zero if the value stays as it is.
type parsedValue struct{ kind, json string }

// parseWorkPerByte is the work of parsing a byte of YAML.
const parseWorkPerByte = expand.Step / 8

func (s *templateString) recordRetyped(t *trace, expanded string, read expand.Read) error {
	if s.parser == noParser || len(t.retyped) >= maxFindings || expanded[read.Start:read.End] != read.Value || !read.Text || read.End == 0 {
		return nil
	}
	var r parsedValue
	switch {
	case s.parser == helmSetParser && expanded == read.Value:
		r = readAsHelm(read.Value)
	case s.parser == yamlParser && !plainText(read.Value) && standsAlone(expanded, read):
		var known bool
		if r, known = s.parsedValues[read.Value]; !known {
			r = readAsYAML(read.Value)
			s.parsedValues[read.Value] = r
		}
		if r.kind == "" {
			return s.engine.Spend(parseWorkPerByte * len(read.Value))
		}
		if err := s.engine.Spend(parseWorkPerByte * len(expanded)); err != nil || !isBareValue(expanded, read) {
			return err
		}
	}
	if r.kind != "" {
		found := Retyped{s.position(s.line(read.Action)), read.Key, s.field, read.Value, r.kind, r.json}
		if !slices.Contains(t.retyped, found) {
			t.retyped = append(t.retyped, found)
		}
	}
	return nil
}

// plainText spares most values the parser: no word of six characters or more that begins with a letter is special.
func plainText(value string) bool {
	return len(value) > len("false") && 'a' <= value[0]|0x20 && value[0]|0x20 <= 'z' &&
		!strings.ContainsAny(value, " \t\n") && !strings.HasSuffix(value, ":")
}

// standsAlone spares the parser a value that touches a quote or more text.
func standsAlone(expanded string, read expand.Read) bool {
	return (read.Start == 0 || strings.ContainsAny(expanded[read.Start-1:read.Start], " \t\n[,")) &&
		(read.End == len(expanded) || strings.ContainsAny(expanded[read.End:read.End+1], " \t\n]},"))
}

func readAsYAML(value string) parsedValue {
	text := "value: " + value
	var parsed map[string]json.RawMessage
	if manifest.Check(text) != nil {
		return parsedValue{kind: "invalid"}
	}
	if data, err := kubeyaml.YAMLToJSON([]byte(text)); err != nil || json.Unmarshal(data, &parsed) != nil {
		return parsedValue{kind: "invalid"}
	}
	read := parsed["value"]
	var same string
	if len(read) == 0 || read[0] == '"' && json.Unmarshal(read, &same) == nil && same == value {
		return parsedValue{}
	}
	kinds := map[byte]string{'"': "text", 't': "boolean", 'f': "boolean", 'n': "null", '[': "list", '{': "map"}
	if kind, ok := kinds[read[0]]; ok {
		return parsedValue{kind, string(read)}
	}
	return parsedValue{"number", string(read)}
}

// readAsHelm follows Helm's --set, which takes neither floats nor a number with a leading zero.
func readAsHelm(value string) parsedValue {
	switch lower := strings.ToLower(value); lower {
	case "true", "false":
		return parsedValue{"boolean", lower}
	case "null":
		return parsedValue{"null", lower}
	}
	if number, err := strconv.ParseInt(value, 10, 64); err == nil && (value == "0" || value[0] != '0') {
		return parsedValue{"number", strconv.FormatInt(number, 10)}
	}
	return parsedValue{}
}

// isBareValue puts a word in the place of what was pasted, to see whether YAML has a whole unquoted value there.
func isBareValue(expanded string, read expand.Read) bool {
	const word = "pasted-value-goes-here"
	var find func(node *yaml.Node) bool
	find = func(node *yaml.Node) bool {
		return node.Value == word && node.Style == 0 || slices.ContainsFunc(node.Content, find)
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(expanded[:read.Start]+word+expanded[read.End:]), &root) != nil {
		// Something else breaks the document, so the line must speak for itself.
		line := expanded[strings.LastIndexByte(expanded[:read.Start], '\n')+1 : read.Start]
		rest, _, _ := strings.Cut(expanded[read.End:], "\n")
		if yaml.Unmarshal([]byte(line+word+rest), &root) != nil {
			return false
		}
	}
	// A parameter that is the whole document is meant as YAML.
	return len(root.Content) > 0 && root.Content[0].Kind != yaml.ScalarNode && find(&root)
}
