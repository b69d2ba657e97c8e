package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Findings are what an API server would hold against a value.
type Findings struct {
	// Errors are values of the wrong type.
	Errors []Fault
	// Warnings are fields that are unknown, repeated, or required and absent.
	Warnings []Fault
}

// Decode fills target from a parsed value as an API server with target's schema would: it drops nulls and unknown
// fields, and tells upper case from lower. With errors, target is left as it was.
func Decode(value any, at Location, path string, target any) Findings {
	var f Findings
	f.validate(value, reflect.TypeOf(target), at, path)
	if len(f.Errors) == 0 {
		data, err := json.Marshal(value)
		if err == nil {
			err = json.Unmarshal(data, target)
		}
		if err != nil {
			f.Errors = append(f.Errors, Fault{at.Line(), path + ": " + err.Error()})
		}
	}
	return f
}

// FieldName is the name of a struct's field in JSON.
func FieldName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

const maxFindings = 100

func (f *Findings) validate(value any, want reflect.Type, at Location, path string) {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if want.Kind() == reflect.Interface || reflect.PointerTo(want).Implements(unmarshaler) || len(f.Errors) >= maxFindings {
		return
	}
	if got := kindOf(value); got != want.Kind() && (got != reflect.Map || want.Kind() != reflect.Struct) {
		message := fmt.Sprintf("%s must be %s, but YAML reads it as %s", path, kindNames[want.Kind()], kindNames[got])
		switch text, _ := value.(string); {
		case strings.Contains(text, "{{"):
			message += "; only text can be templated, so set it in templatePatch"
		case want.Kind() == reflect.String && (got == reflect.Int64 || got == reflect.Bool):
			message += "; put it in quotes"
		}
		f.Errors = append(f.Errors, Fault{at.Line(), message})
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			f.validate(item, want.Elem(), at.Index(i), fmt.Sprintf("%s[%d]", path, i))
		}
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, entry any) bool { return entry == nil })
		f.warnDuplicateKeys(at, path)
		if want.Kind() == reflect.Struct {
			f.validateFields(value, want, at, path)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.validate(value[key], want.Elem(), at.Key(key), path+"."+key)
		}
	}
}

func (f *Findings) validateFields(value map[string]any, want reflect.Type, at Location, path string) {
	var known []string
	for field := range want.Fields() {
		name := FieldName(field)
		known = append(known, name)
		if entry, ok := value[name]; ok {
			f.validate(entry, field.Type, at.Key(name), path+"."+name)
		} else if !strings.Contains(field.Tag.Get("json"), ",omit") && field.Tag.Get("optional") == "" {
			f.warn(at.Line(), func() string { return fmt.Sprintf("%s lacks %s, which Argo CD's schema requires", path, name) })
		}
	}
	for _, key := range slices.Sorted(maps.Keys(value)) {
		if !slices.Contains(known, key) {
			delete(value, key)
			f.warn(at.Key(key).Line(), func() string {
				return fmt.Sprintf("%s has no field %.100q, so it is dropped or refused; %s", path, key, bridge.Suggest(key[:min(len(key), 100)], known))
			})
		}
	}
}

func (f *Findings) warnDuplicateKeys(at Location, path string) {
	for _, node := range at.nodes {
		seen := map[string]bool{}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			key := node.Content[i]
			if seen[key.Value] && key.Value != "<<" {
				f.warn(at.source.first+key.Line-1, func() string {
					return fmt.Sprintf("%s has %.100q twice, and only the last counts; remove one", path, key.Value)
				})
			}
			seen[key.Value] = true
		}
	}
}

func (f *Findings) warn(line int, message func() string) {
	if len(f.Warnings) < maxFindings {
		f.Warnings = append(f.Warnings, Fault{line, message()})
	}
}

var kindNames = map[reflect.Kind]string{
	reflect.String: "text", reflect.Bool: "true or false", reflect.Int64: "a number",
	reflect.Slice: "a list", reflect.Map: "a map", reflect.Struct: "a map", reflect.Invalid: "null",
}

func kindOf(value any) reflect.Kind {
	if _, ok := value.(json.Number); ok {
		return reflect.Int64
	}
	return reflect.ValueOf(value).Kind()
}
