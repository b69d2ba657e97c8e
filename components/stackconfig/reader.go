package stackconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// reader fits the values of one layer to their types. What does not fit is reported, and read as nil.
type reader struct {
	layer    layer
	problems *bridge.Problems
	// secret keeps values out of messages.
	secret bool
	// late lets values be unknown.
	late bool
}

func (r reader) problemf(path, format string, args ...any) *node {
	*r.problems = append(*r.problems, bridge.Problem{Path: path, Layer: r.layer.name, Message: fmt.Sprintf(format, args...)})
	return nil
}

func (r reader) leaf(value any) *node { return &node{layer: r.layer, value: value} }

// top reads a whole layer, whose keys have rules of their own.
func (r reader) top(t reflect.Type, raw any) *node {
	if _, unknown := asUnknown(raw); unknown {
		return r.problemf(r.layer.name, outputs.MustBeKnown)
	}
	entries, ok := asMap(raw)
	if !ok {
		return r.problemf(r.layer.name, "must be a map of settings")
	}
	var known []fields.Field
	for _, f := range fields.Of(t) {
		if _, set := entries[f.Key]; set && f.Secret && r.layer.rank != stackRank {
			r.problemf(f.Key, "is not layered, since it holds secrets; set it on each stack, with --secret")
			delete(entries, f.Key)
		}
		if f.Key != environmentKey {
			known = append(known, f)
		}
	}
	if _, set := entries[environmentKey]; set && (r.layer.rank == environmentRank || r.layer.rank == regionRank) {
		r.problemf(environmentKey, "chooses the environment, so it cannot be set inside one, or inside a region; set it on the stack")
		delete(entries, environmentKey)
	}
	known = append(known, fields.Field{Key: environmentKey, StructField: reflect.StructField{Type: reflect.TypeFor[string]()}})
	if r.layer.rank == stackRank { // Only to be suggested: Decode has taken them out.
		known = append(known, fields.Field{Key: defaultsKey}, fields.Field{Key: environmentsKey}, fields.Field{Key: regionsKey})
	}
	return r.section("", known, entries)
}

func (r reader) read(path string, t reflect.Type, enum []string, raw any) *node {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if token, ok := asUnknown(raw); ok {
		switch {
		case !r.late || !holdsText(t):
			return r.problemf(path, outputs.MustBeKnown)
		case t.Kind() == reflect.Map:
			raw = map[string]any{token: token}
		}
	}
	if fields.Opaque(t) || t.Kind() == reflect.Interface {
		if fault := freeFault(configvalue.Parsed(raw), 0); fault != "" {
			return r.problemf(path, "%s", fault)
		}
	}
	switch {
	case raw == nil:
		return r.leaf(nil)
	case fields.Opaque(t):
		return r.opaque(path, t, raw)
	case t.Kind() == reflect.Interface:
		return r.free(path, raw)
	case t.Kind() == reflect.Slice:
		return r.list(path, t.Elem(), enum, raw)
	case t.Kind() != reflect.Struct && t.Kind() != reflect.Map:
		return r.scalar(path, t.Kind(), enum, raw)
	}
	entries, ok := asMap(raw)
	if !ok {
		return r.problemf(path, "is %s; write it as a map of keys and values%s", r.describe(raw), jsonFault(raw))
	}
	if t.Kind() == reflect.Struct {
		return r.section(path, fields.Of(t), entries)
	}
	return r.entries(path, entries, func(path string, raw any) *node { return r.read(path, t.Elem(), nil, raw) })
}

// freeFault says what is wrong with a value whose shape is not ours to know, or nothing.
func freeFault(raw any, depth int) string {
	if depth > maxDepth {
		return fmt.Sprintf("is nested more than %d deep; flatten it", maxDepth)
	}
	var inner []any
	switch value := raw.(type) {
	case json.Number:
		if _, err := value.Float64(); err != nil {
			return "holds a number that is too large; quote it"
		}
	case []any:
		inner = value
	case map[string]any:
		inner = slices.Collect(maps.Values(value))
	}
	worst := ""
	for _, value := range inner {
		worst = max(worst, freeFault(value, depth+1))
	}
	return worst
}

// asUnknown returns raw if it is a token. Only the plugin passes those, and only for what a preview does not know.
func asUnknown(raw any) (string, bool) {
	text, _ := configvalue.Parsed(raw).(string)
	return text, outputs.HasToken(text)
}

// holdsText reports whether t is text, or a list or map of text.
func holdsText(t reflect.Type) bool {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	return t.Kind() == reflect.String || t.Kind() == reflect.Interface
}

func (r reader) entries(path string, entries map[string]any, read func(path string, raw any) *node) *node {
	n := &node{layer: r.layer, fields: map[string]*node{}}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		// In {token:abc}, the value is part of the key.
		if head, _, joined := strings.Cut(key, ":"); joined && r.secret {
			r.problemf(fields.Join(path, head), "needs a space after its colon")
		} else if entry := read(fields.Join(path, key), entries[key]); entry != nil {
			n.fields[key] = entry
		}
	}
	return n
}

func (r reader) section(path string, known []fields.Field, entries map[string]any) *node {
	var keys []string
	for _, f := range known {
		keys = append(keys, f.Key)
	}
	return r.entries(path, entries, func(at string, raw any) *node {
		key := strings.TrimPrefix(at, fields.Join(path, ""))
		i := slices.Index(keys, key)
		if head, _, dotted := strings.Cut(key, "."); dotted && slices.Contains(keys, head) {
			return r.problemf(at, "is one key with a dot in it; nest it under %s, or use `pulumi config set --path`", head)
		} else if i < 0 {
			return r.problemf(at, "no such setting; %s", bridge.Suggest(key, keys))
		}
		return r.setting(at, known[i], raw)
	})
}

func (r reader) setting(path string, f fields.Field, raw any) *node {
	r.secret, r.late = r.secret || f.Secret, r.late || f.Late.Form != ""
	if text, ok := raw.(string); ok && !r.secret {
		raw = strings.TrimSpace(text)
	}
	n := r.read(path, f.Type, f.Enum, raw)
	if n == nil {
		return nil
	}
	// In Go, these fields take zero to mean unset. Written out, it must not turn into the default unnoticed.
	if f.Default != "" && f.Type.Kind() != reflect.Pointer && (n.value == "" || n.value == 0) {
		return r.problemf(path, "cannot be %s; give another value, or null for the default, %s", r.describe(raw), f.Default)
	}
	if n.secret, n.replacedBy = r.secret, f.ReplacedBy; n.replacedBy == nil {
		n.replacedBy = f.NotInheritedBy
	}
	return n
}

// list reads a list, or one value that stands for a list of it.
func (r reader) list(path string, t reflect.Type, enum []string, raw any) *node {
	items, ok := configvalue.Parsed(raw).([]any)
	if !ok {
		items = []any{raw}
	}
	before, values := len(*r.problems), []any{}
	for i, item := range items {
		at := fmt.Sprintf("%s[%d]", path, i)
		if text, ok := item.(string); ok {
			item = strings.TrimSpace(text)
		}
		if item == nil || item == "" {
			r.problemf(at, "is empty; fill it in or remove it")
		} else if n := r.read(at, t, enum, item); n != nil {
			values = append(values, merge(nil, n).plain())
		}
	}
	if len(values) < len(items) && len(*r.problems) > before { // With an entry missing, later paths would be off.
		return nil
	}
	return r.leaf(values)
}

// free reads a value whose shape is not ours to know, such as Helm values.
func (r reader) free(path string, raw any) *node {
	if entries, ok := raw.(map[string]any); ok {
		return r.entries(path, entries, r.free)
	}
	return r.leaf(raw)
}

// opaque reads a value for a type that decodes itself.
func (r reader) opaque(path string, t reflect.Type, raw any) *node {
	raw = configvalue.Parsed(raw)
	encoded, err := json.Marshal(raw)
	if err == nil {
		err = json.Unmarshal(encoded, reflect.New(t).Interface())
	}
	if err != nil {
		return r.problemf(path, "%v", err)
	}
	n := r.free(path, raw)
	n.toggle = true
	return n
}
