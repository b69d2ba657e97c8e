package schema

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/provider"
)

// The kinds of shape. Those that JSON Schema has go by its names.
const (
	kindText     = "string"
	kindInteger  = "integer"
	kindBoolean  = "boolean"
	kindList     = "array"
	kindSection  = "object"
	kindMap      = "map"
	kindEither   = "either"
	kindFree     = "free"
	kindResource = "resource"
)

// A shape is the type of a setting.
type shape struct {
	kind string
	// name is a section's or a resource's, in the plugin's schema.
	name string
	// of holds a list's or map's element, or the alternatives.
	of      []shape
	keys    []key
	choices []any
	// others is the shape of the keys that a section has beyond its own, where it may have any.
	others *shape
}

// A key is one setting of a section.
type key struct {
	shape
	key, doc string
	// fallback is the default, or nil.
	fallback               any
	late, secret, required bool
}

// A resource is one of the plugin's.
type resource struct {
	name, doc       string
	inputs, outputs []key
	// layered says that any input may come from another layer, so that none is required.
	layered bool
}

// reader turns Go types into shapes.
type reader struct{ comments }

func one(kind string, of ...shape) shape { return shape{kind: kind, of: of} }

// settings returns all the keys of a stack.
func (r *reader) settings() []key {
	keys := r.keys(reflect.TypeFor[platform.Spec](), false)
	layer := shape{kind: kindSection, name: "Layer", keys: slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return k.secret })}
	// As JSON text, a layer can bring its nulls through a plugin's inputs.
	layer = one(kindEither, layer, one(kindText))
	return append([]key{
		{key: "defaults", shape: layer, doc: "Settings for every stack: any key but credentials."},
		{key: "environments", shape: one(kindMap, layer), doc: "Settings for the stacks of each environment, over defaults: any key but credentials and environment."},
		{key: "regions", shape: one(kindMap, layer), doc: "Settings for the stacks of each AWS region, over environments: any key but credentials and environment."},
	}, keys...)
}

func (r *reader) resources(settings []key) []resource {
	var all []resource
	for _, c := range provider.Components {
		res := resource{name: c.Name, doc: r.comment(c.Outputs, ""), inputs: r.keys(c.Inputs, false), layered: c.Name == provider.Platform.Name}
		if rest, ok := strings.CutPrefix(res.doc, c.Outputs.Name()+" is "); ok {
			res.doc = capital(rest)
		}
		if res.layered {
			res.inputs = slices.Concat(settings, res.inputs)
		}
		for f := range c.Outputs.Fields() {
			if name := f.Tag.Get("pulumi"); name != "" {
				element := reflect.Zero(f.Type).Interface().(interface{ ElementType() reflect.Type }).ElementType()
				doc := r.comment(c.Outputs, f.Name)
				if rest, ok := strings.CutPrefix(doc, f.Name+" "); ok {
					doc = name + " " + rest
				}
				res.outputs = append(res.outputs, key{key: name, doc: doc, shape: r.shape(element, nil, false)})
			}
		}
		all = append(all, res)
	}
	return all
}

// keys returns the settings of a struct. A late section's keys are late too.
func (r *reader) keys(t reflect.Type, late bool) []key {
	var keys []key
	for _, f := range fields.Of(t) {
		declaredIn := t
		if len(f.Index) > 1 {
			declaredIn = t.FieldByIndex(f.Index[:len(f.Index)-1]).Type
		}
		var choices []any
		for _, choice := range f.Enum {
			choices = append(choices, choice)
		}
		k := key{key: f.Key, doc: r.comment(declaredIn, f.Name), late: late || f.Late.Form != "", secret: f.Secret, required: f.Required}
		k.shape = r.shape(f.Type, choices, k.late)
		k.late = k.late && k.holdsText()
		if f.Also != "" {
			k.shape = one(kindEither, one(f.Also), k.shape)
		}
		if f.Resource != "" {
			k.shape = shape{kind: kindResource, name: f.Resource}
		}
		if f.Default != "" && (k.kind == kindText || json.Unmarshal([]byte(f.Default), &k.fallback) != nil) {
			k.fallback = f.Default
		}
		if f.Required {
			k.doc += " Required."
		}
		if f.ReplacedBy != nil {
			k.doc += " Not with " + strings.Join(f.ReplacedBy, ".") + "."
		}
		keys = append(keys, k)
	}
	return keys
}

func (s shape) holdsText() bool {
	if s.kind == kindList || s.kind == kindMap {
		s = s.of[0]
	}
	return s.kind == kindText || s.kind == kindFree
}

func (r *reader) shape(t reflect.Type, choices []any, late bool) shape {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[addons.Spec]():
		return addonsShape()
	case t == reflect.TypeFor[network.Zones]():
		return one(kindEither, one(kindInteger), one(kindList, one(kindText)))
	case t == reflect.TypeFor[cluster.AutoMode]():
		pools := key{key: "nodePools", doc: "The built-in node pools. The default is both; with an empty list, the NodePools are yours to make.",
			shape: one(kindList, shape{kind: kindText, choices: []any{"general-purpose", "system"}})}
		return one(kindEither, one(kindBoolean), shape{kind: kindSection, name: "ClusterAutoMode", keys: []key{pools}})
	case fields.Opaque(t):
	case kind == reflect.String:
		return shape{kind: kindText, choices: choices}
	case kind == reflect.Int:
		return one(kindInteger)
	case kind == reflect.Bool:
		return one(kindBoolean)
	case kind == reflect.Pointer:
		return r.shape(t.Elem(), choices, late)
	case kind == reflect.Slice:
		return one(kindList, r.shape(t.Elem(), choices, late))
	case kind == reflect.Map && t.Elem().Kind() == reflect.Interface:
		return one(kindFree)
	case kind == reflect.Map:
		return one(kindMap, r.shape(t.Elem(), nil, late))
	case kind == reflect.Struct:
		return shape{kind: kindSection, name: capital(path.Base(t.PkgPath())) + t.Name(), keys: r.keys(t, late)}
	}
	r.errs = append(r.errs, fmt.Errorf("%s: has no known shape; add a case for it", t))
	return one(kindFree)
}

func capital(text string) string {
	return string(unicode.ToUpper(rune(text[0]))) + text[1:]
}
