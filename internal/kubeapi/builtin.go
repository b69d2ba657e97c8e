package kubeapi

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

//go:generate go test -run ^TestTheFieldsOfEachVersionAreFresh$ . -update

// Validate returns the faults of an object of the kind, which is given as JSON, in any version of Kubernetes.
//
// A decoder would stop at the first wrong type, and could not tell which version brought a field.
func (k Kind) Validate(text string) []Fault {
	object := decode(text)
	if k.goType == nil || object == nil {
		return nil
	}
	var f faults
	f.walk(object, k.goType)
	f.checkName(object)
	return f.sorted()
}

// decode returns an object as an API server takes it on creation: with whole numbers as int64, and no status.
func decode(text string) (object map[string]any) {
	_ = kjson.Unmarshal([]byte(text), &object) // It was encoded from a map.
	delete(object, "status")
	return object
}

// A structure is what the JSON of a Go struct may hold.
type structure struct {
	fields map[string]field
	// decodesItself is set for such as a quantity, whose JSON is not that of its fields.
	decodesItself bool
}

type field struct {
	// goType is nil for one that Newest has lost.
	goType reflect.Type
	span
}

// A span has the first and the last minor version that have a field, or 0 where that is not among the known ones.
type span struct{ since, until int }

var structures sync.Map

func structureOf(t reflect.Type) *structure {
	if known, ok := structures.Load(t); ok {
		return known.(*structure)
	}
	s := &structure{fields: map[string]field{}, decodesItself: reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name == "" && f.Anonymous && f.Type.Kind() == reflect.Struct {
			maps.Copy(s.fields, structureOf(f.Type).fields)
		} else if name != "" && name != "-" {
			s.fields[name] = field{goType: f.Type}
		}
	}
	for name, span := range spans[typeName(t)] {
		s.fields[name] = field{s.fields[name].goType, span}
	}
	structures.Store(t, s)
	return s
}

func typeName(t reflect.Type) string {
	return strings.TrimPrefix(t.PkgPath(), "k8s.io/api/") + "." + t.Name()
}

func (f *faults) walk(value any, t reflect.Type) {
	if value == nil {
		return
	}
	text, isText := value.(string)
	entries, isMap := value.(map[string]any)
	fits, want := false, ""
	switch t.Kind() {
	case reflect.Pointer:
		f.walk(value, t.Elem())
		return
	case reflect.Struct:
		s := structureOf(t)
		if s.decodesItself {
			f.decodeAs(value, t)
			return
		}
		if fits, want = isMap, "a map"; fits {
			f.walkFields(entries, s)
			f.checkMeaning(entries, t)
		}
	case reflect.Map:
		fits, want = isMap, "a map"
		for key, entry := range entries {
			f.walkUnder(key, entry, t.Elem())
		}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			if _, err := base64.StdEncoding.DecodeString(text); err != nil {
				f.add(Fault{Value: text}, "", "must be in base64")
			}
			fits, want = isText, "text in base64"
			break
		}
		items, isList := value.([]any)
		fits, want = isList, "a list"
		for i, item := range items {
			f.walkUnder(i, item, t.Elem())
		}
	case reflect.String:
		fits, want = isText, "text"
		f.checkChoice(text, t)
	case reflect.Bool:
		_, fits = value.(bool)
		want = "true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		number, whole := value.(int64)
		if fits, want = whole, "a whole number"; t.OverflowInt(number) {
			f.add(Fault{}, "", "does not fit in %d bits", t.Bits())
		}
	default:
		return
	}
	if !fits {
		f.add(Fault{Value: text}, "", "must be %s, not %s", want, describe(value))
	}
}

// walkUnder is walk for the value at a key or an index.
func (f *faults) walkUnder(step, value any, t reflect.Type) {
	f.push(step)
	f.walk(value, t)
	f.pop()
}

func (f *faults) walkFields(entries map[string]any, s *structure) {
	for key, entry := range entries {
		field, known := s.fields[key]
		switch {
		case entry == nil: // It asks for nothing, and is never sent.
			continue
		case !known:
			f.unknown(key, slices.Collect(maps.Keys(s.fields)))
		case field.until > 0:
			f.add(Fault{Class: Unknown, Until: field.until}, key, "is a field only up to Kubernetes 1.%d", field.until)
		}
		if field.since > 0 {
			f.add(Fault{Class: Unknown, Since: field.since}, key, "is a field only from Kubernetes 1.%d", field.since)
		}
		if field.goType != nil {
			f.walkUnder(key, entry, field.goType)
		}
	}
}

var wanted = map[reflect.Type]string{
	reflect.TypeFor[resource.Quantity]():  "must be a quantity, such as 250m or 512Mi",
	reflect.TypeFor[intstr.IntOrString](): "must be a whole number or text",
	reflect.TypeFor[metav1.Time]():        "must be a time, such as 2006-01-02T15:04:05Z",
}

func (f *faults) decodeAs(value any, t reflect.Type) {
	encoded, _ := json.Marshal(value) // It was decoded from JSON.
	if err := json.Unmarshal(encoded, reflect.New(t).Interface()); err != nil {
		message, known := wanted[t]
		if !known {
			message = "cannot be read: " + err.Error()
		}
		text, _ := value.(string)
		f.add(Fault{Value: text}, "", "%s", message)
	}
}

func describe(value any) string {
	switch value.(type) {
	case string:
		return "text"
	case bool:
		return "a boolean"
	case float64:
		return "a fraction"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return "a number"
}
