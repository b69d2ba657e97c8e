package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// unknown is a value that only a deployment knows, such as a resource's output. Its text says where it comes from.
type unknown string

// secret is a value that Pulumi would mark as one.
type secret struct{ value any }

// An evaluator works out the expressions of a Pulumi YAML program, as far as the project's files decide them. It reads
// no other file, and calls no provider.
type evaluator struct {
	program *yamlProgram
	// declared is the config section of the project's file.
	declared *yaml.Node
	config   stackconfig.Config
	size     size
	// err is the first fault. Once it is set, everything evaluates to nil.
	err error
}

const tooMuchText = "makes more than 1 MiB of text; use less"

func (e *evaluator) failf(n *yaml.Node, format string, args ...any) any {
	e.err = cmp.Or(e.err, fmt.Errorf("line %d "+format, append([]any{n.Line}, args...)...))
	return nil
}

func (e *evaluator) evaluate(n *yaml.Node, depth int) any {
	if n == nil || e.err != nil {
		return nil
	}
	n = resolveAlias(n)
	if e.size.values, e.size.bytes = e.size.values+1, e.size.bytes+len(n.Value); depth > maxDepth {
		return e.failf(n, "has a variable that refers to itself, or is nested more than %d deep; write the value out", maxDepth)
	} else if e.size.values > maxValues || e.size.bytes > maxBytes {
		return e.failf(n, "passes the limit of %d values or 1 MiB, with the variables written out; use fewer", maxValues)
	}
	switch n.Kind {
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Content {
			items = append(items, e.evaluate(item, depth+1))
		}
		return items
	case yaml.MappingNode:
		entries := map[string]any{}
		for key, value := range pairs(n) {
			if function, ok := strings.CutPrefix(strings.ToLower(key), "fn::"); ok && len(n.Content) == 2 {
				return e.call(function, value, depth+1)
			}
			name, known := e.interpolate(n, key, depth+1).(string)
			if !known {
				return unknown("unknown-keys")
			}
			entries[name] = e.evaluate(value, depth+1)
		}
		return entries
	}
	var value any
	if tag := n.ShortTag(); tag == "!!str" || tag == "!!timestamp" || n.Decode(&value) != nil {
		return e.interpolate(n, n.Value, depth)
	}
	return value
}

func (e *evaluator) call(function string, argument *yaml.Node, depth int) any {
	switch function {
	case "secret":
		return secret{e.evaluate(argument, depth)}
	case "tojson":
		if value := e.evaluate(argument, depth); isPlain(value) {
			encoded, _ := json.Marshal(value) // The file has no number that JSON lacks.
			if e.size.bytes += len(encoded); e.size.bytes > maxBytes {
				return e.failf(argument, tooMuchText)
			}
			return string(encoded)
		}
	case "join":
		if both, _ := e.evaluate(argument, depth).([]any); len(both) == 2 {
			if items, ok := both[1].([]any); ok {
				var parts []any
				for _, item := range items {
					parts = append(parts, both[0], item)
				}
				return e.concatenate(argument, parts[min(1, len(parts)):])
			}
		}
	}
	return unknownFrom(function)
}

func isPlain(value any) bool {
	switch value := value.(type) {
	case unknown, secret:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isPlain(item) })
	case map[string]any:
		for _, entry := range value {
			if !isPlain(entry) {
				return false
			}
		}
	}
	return true
}

var (
	interpolation = regexp.MustCompile(`\$\$|\$\{[^}]*\}`)
	notInLabel    = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// unknownFrom returns an unknown whose text is a legal label.
func unknownFrom(source string) unknown {
	const longest = 40
	source = strings.TrimLeft(notInLabel.ReplaceAllString(source, "-"), "-")
	return unknown(strings.TrimRight("unknown-"+source[:min(len(source), longest)], "-"))
}

func (e *evaluator) interpolate(n *yaml.Node, text string, depth int) any {
	var parts []any
	done := 0
	for _, at := range interpolation.FindAllStringIndex(text, -1) {
		var value any = "$"
		if found := text[at[0]:at[1]]; found != "$$" {
			if value = e.lookUp(n, found, depth); found == text {
				return value
			}
		}
		parts, done = append(parts, text[done:at[0]], value), at[1]
	}
	return e.concatenate(n, append(parts, text[done:]))
}

// concatenate joins values as text, which is unknown or secret if one of them is.
func (e *evaluator) concatenate(n *yaml.Node, parts []any) any {
	var text strings.Builder
	var isUnknown, isSecret bool
	for _, part := range parts {
		for hidden, ok := part.(secret); ok; hidden, ok = part.(secret) {
			part, isSecret = hidden.value, true
		}
		_, unknownPart := part.(unknown)
		if isUnknown = isUnknown || unknownPart; text.Len() > maxBytes {
			return e.failf(n, tooMuchText)
		}
		fmt.Fprint(&text, part)
	}
	if len(parts) > 1 {
		e.size.bytes += text.Len()
	}
	if e.size.bytes > maxBytes {
		return e.failf(n, tooMuchText)
	}
	var value any = text.String()
	if isUnknown {
		value = unknown(text.String())
	}
	if isSecret {
		return secret{value}
	}
	return value
}

// lookUp returns the value of ${name.property}.
func (e *evaluator) lookUp(n *yaml.Node, expression string, depth int) any {
	path, err := resource.ParsePropertyPath(expression[2 : len(expression)-1])
	if err != nil || len(path) == 0 {
		return e.failf(n, "has a ${…} that Pulumi cannot read; write $${ for a plain ${")
	}
	name, top := fmt.Sprint(path[0]), e.program.top
	full := name
	if !strings.Contains(name, ":") {
		full = e.config.Project + ":" + name
	}
	declaration := cmp.Or(child(e.declared, name), child(top, "config", name), child(top, "configuration", name))
	var value any
	switch text, set := e.config.Values[full]; {
	case name == "pulumi":
		value = map[string]any{"stack": e.config.Stack, "project": e.config.Project}
	case child(top, "variables", name) != nil:
		value = e.evaluate(child(top, "variables", name), depth+1)
	case child(top, "resources", name) != nil:
	case slices.Contains(e.config.Secret, full):
		return secret{unknownFrom(expression)}
	case set:
		e.size.bytes += len(text)
		if value = text; e.size.bytes > maxBytes {
			return e.failf(n, "passes the limit of 1 MiB, with the config written out; use less")
		} else if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			_ = decoder.Decode(&value) // Otherwise it is text.
		}
	case declaration != nil: // With no default, it comes from ESC or from whoever runs the program.
		value = e.evaluate(child(declaration, "default"), depth+1)
	case name == "stack":
		return e.failf(n, "has %s, which Pulumi YAML would fill in itself; write $%s", expression, expression)
	default:
		return e.failf(n, "refers to %s, which is no resource, variable or config key; write $${ for a plain ${", name)
	}
	for _, step := range path[1:] {
		entries, _ := value.(map[string]any)
		items, _ := value.([]any)
		if i, isIndex := step.(int); isIndex && i >= 0 && i < len(items) {
			value = items[i]
		} else {
			value = entries[fmt.Sprint(step)]
		}
	}
	if value == nil {
		return unknownFrom(expression)
	}
	return value
}

// providerRegion returns the region of an AWS provider that the Platform is given, or nothing.
func (e *evaluator) providerRegion() string {
	resources := child(e.program.top, "resources")
	options := child(resources, e.program.name, "options")
	references := []*yaml.Node{child(options, "provider")}
	if list := child(options, "providers"); list != nil {
		references = append(references, list.Content...) // A map's keys are no references, and find nothing.
	}
	for _, reference := range references {
		if reference == nil {
			continue
		}
		provider := child(resources, strings.TrimSuffix(strings.TrimPrefix(resolveAlias(reference).Value, "${"), "}"))
		if typeOf(provider) == "pulumi:providers:aws" {
			region, _ := e.evaluate(child(provider, "properties", "region"), 0).(string)
			return region
		}
	}
	return ""
}
