package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
)

// An Option is one thing that a user can set on an add-on.
type Option struct {
	// Name is the option's key in the settings, and its variable in policy.yaml.
	Name string `json:"name"`
	// Summary says in a line what the option does.
	Summary string `json:"summary"`
	// Type is text, integer, boolean or object, or one of the kinds of text that are checked further: arn,
	// policyArn, bucket, domain, folder, instanceProfile, logGroup, namespace, queue, serviceAccount and zoneId.
	Type string `json:"type"`
	// List is set when the option takes a list of values of Type.
	List bool `json:"list,omitempty"`
	// Fields are the options of an object. They are neither lists nor objects.
	Fields []Option `json:"fields,omitempty"`
	// Pattern is a regular expression that each value must match.
	Pattern string `json:"pattern,omitempty"`
	// Choices are the only values allowed, if there are any.
	Choices []any `json:"choices,omitempty"`
	// Required is set when the add-on cannot work without the option.
	Required bool `json:"required,omitempty"`
	// Default is the value when the user gives none. Its text may hold ${cluster}, ${partition}, ${region} and
	// ${account}.
	Default any `json:"default,omitempty"`
	// Example is a valid value, for the partition aws.
	Example any `json:"example"`
	// Annotation is the key under which the value is published, when it has one. A list, and a field of a list of
	// objects, is published as a JSON array, which is also YAML.
	Annotation string `json:"annotation,omitempty"`
}

const typeObject = "object"

// Late reports whether the option's value may be unknown in a preview, since it does not decide which resources exist.
func (o Option) Late() bool {
	return len(o.Choices) == 0 && !slices.Contains([]string{"integer", "boolean", "namespace", "serviceAccount", typeObject}, o.Type)
}

// values are checked options in their canonical text, by name. A field's name is option.field.
type values map[string][]string

func (v values) first(name string) string {
	if len(v[name]) == 0 {
		return ""
	}
	return v[name][0]
}

// An optionReader checks what a user wrote against an add-on's options.
type optionReader struct {
	// partition is the one that ARNs must be in, or empty when that is not known.
	partition string
	values    values
	problems  bridge.Problems
}

// object reads the options or fields in given. Their values are kept under prefix and their name.
func (r *optionReader) object(path, prefix string, options []Option, given map[string]any) {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case slices.Contains(names, name):
		case prefix == "" && strings.HasPrefix(strings.ToLower(name), "enable"):
			r.problems.Addf(path+"."+name, "no such option; set the add-on itself to true or false, or give only its options")
		default:
			r.problems.Addf(path+"."+name, "no such option; %s", bridge.Suggest(name, names))
		}
	}
	for _, option := range options {
		r.option(path+"."+option.Name, prefix+option.Name, option, given[option.Name])
	}
}

func (r *optionReader) option(path, name string, option Option, given any) {
	if option.List || option.Type == typeObject {
		given = configvalue.Parsed(given)
	}
	items, isList := given.([]any)
	switch {
	case option.Required && (given == nil || isList && len(items) == 0):
		r.problems.Addf(path, "is required (%s); for example: %s", option.Summary, show(option.Example))
	case given == nil:
	case isList && option.List && len(items) == 0:
		r.values[name] = []string{} // It overrides a default.
	case isList && option.List:
		for i, item := range items {
			r.item(fmt.Sprintf("%s[%d]", path, i), name, option, item)
		}
	default:
		r.item(path, name, option, given)
	}
}

func (r *optionReader) item(path, name string, option Option, given any) {
	if option.Type == typeObject {
		fields, ok := configvalue.Parsed(given).(map[string]any)
		if !ok {
			r.problems.Addf(path, "%s is not an object; for example: %s", show(given), option.exampleItem())
			return
		}
		r.object(path, name+".", option.Fields, fields)
		return
	}
	text, err := option.canonical(given, r.partition)
	if err != nil {
		r.problems.Addf(path, "%v", err)
	} else if !slices.Contains(r.values[name], text) {
		r.values[name] = append(r.values[name], text)
	}
}

// canonical checks one value and returns it in the one spelling that we publish.
func (o Option) canonical(given any, partition string) (string, error) {
	text, err := scalar(given)
	if err == nil {
		text, err = kinds[o.Type](text)
	}
	if err == nil && o.Pattern != "" && !regexp.MustCompile(o.Pattern).MatchString(text) {
		err = fmt.Errorf("does not match %s", o.Pattern)
	}
	if err != nil {
		return "", fmt.Errorf("%s %w; for example: %s", show(given), err, o.exampleItem())
	}
	if o.Type == typeARN || o.Type == typePolicyARN {
		if got := strings.Split(text, ":")[1]; partition != "" && got != partition {
			return "", fmt.Errorf("%s is in partition %s, but the cluster is in %s; give an ARN that starts with arn:%[3]s", text, got, partition)
		}
	}
	if len(o.Choices) == 0 {
		return text, nil
	}
	choices := texts(o.Choices)
	for _, choice := range choices {
		if strings.EqualFold(choice, text) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%s is not allowed; use one of %s", show(given), strings.Join(choices, ", "))
}

func (o Option) exampleItem() string {
	if items, ok := o.Example.([]any); ok && len(items) > 0 {
		return show(items[0])
	}
	return show(o.Example)
}

// leaves calls visit with every option and field that holds text, under its name in values.
func leaves(options []Option, visit func(name string, option Option)) {
	for _, option := range options {
		if option.Type != typeObject {
			visit(option.Name, option)
		}
		for _, field := range option.Fields {
			field.List = option.List
			field.Required = field.Required && option.Required
			visit(option.Name+"."+field.Name, field)
		}
	}
}

// texts returns an entry's own value, or list of values, as text.
func texts(value any) []string {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	out := make([]string, len(items))
	for i, item := range items {
		if number, ok := item.(float64); ok {
			item = strconv.FormatFloat(number, 'f', -1, 64)
		}
		out[i] = fmt.Sprint(item)
	}
	return out
}

// show returns a value as a user would write it.
func show(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}
