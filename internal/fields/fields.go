// Package fields reads the struct tags that describe a Spec's settings:
//
//	json:"name"     the setting's key
//	default:"..."   its built-in default: text for a string, JSON otherwise
//	enum:"a,b"      the values that a string, or each string of a list, may take
//	only:"built"    it applies only while its sibling `existing` is unset
//	only:"built:x"  it applies only while `existing` is unset in its sibling x
//	inherit:"built" a lower layer's value applies only while its sibling `existing` is unset
//	secret:"true"   a top-level key that holds credentials and is not layered
//	required:"true" the schemas say so; validation is the Spec's own
//	also:"integer"  text that may be written as a value of this kind too
//	resource:"Name" an input of the plugin that takes the component of this name
//
// The tag late marks the settings that may be unknown in a preview, and all that is under them:
//
//	late:"true"           any text will do as a placeholder
//	late:"vpc-%s"         the placeholder has this form, with digits for %s
//	late:"subnet-%s,list" the length of the list may be unknown too
//	late:"lazy"           a map that the component does not wait for
package fields

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

// Existing is the key that turns a section from building something to using what is there.
const Existing = "existing"

// Field is one setting of a struct.
type Field struct {
	reflect.StructField
	Key, Default     string
	Enum             []string
	Secret, Required bool
	Also, Resource   string
	Late             Late
	// ReplacedBy is the path, from the field's own section, of the `existing` that rules the field out.
	ReplacedBy []string
	// NotInheritedBy is the same for an `existing` that only forgets the layers below its own.
	NotInheritedBy []string
}

// Reading tags again was half the time of loading a stack's settings.
var fieldsOfType memo.Cache

// Of lists the settings of a struct type, in order. The list is shared: do not change it.
func Of(t reflect.Type) []Field {
	return memo.Get(&fieldsOfType, t, func() (all []Field) {
		for _, f := range reflect.VisibleFields(t) {
			if field := Read(f); field.Key != "" && field.Key != "-" {
				all = append(all, field)
			}
		}
		return all
	})
}

// Read returns what the tags of any field say. One that is no setting has no Key.
func Read(f reflect.StructField) Field {
	key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return Field{
		StructField: f,
		Key:         key,
		Default:     f.Tag.Get("default"),
		Enum:        strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
		ReplacedBy:  replacedBy(f.Tag.Get("only")),
		Secret:      f.Tag.Get("secret") == "true",
		Required:    f.Tag.Get("required") == "true",
		Late:        readLate(f.Tag.Get("late")),
		Also:        f.Tag.Get("also"),
		Resource:    f.Tag.Get("resource"),

		NotInheritedBy: replacedBy(f.Tag.Get("inherit")),
	}
}

// Opaque reports whether t decodes its own JSON, so that its fields are not settings.
func Opaque(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// Join appends a key to a setting's path.
func Join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func replacedBy(only string) []string {
	if only == "" {
		return nil
	}
	return append(strings.Split(only, ":")[1:], Existing)
}

// replacedIn reports whether section, the struct that holds f, uses something that exists in f's stead.
func (f Field) replacedIn(section reflect.Value) bool {
	for _, key := range f.ReplacedBy {
		siblings := Of(section.Type())
		section = section.FieldByIndex(siblings[slices.IndexFunc(siblings, func(s Field) bool { return s.Key == key })].Index)
	}
	return f.ReplacedBy != nil && !section.IsZero()
}
