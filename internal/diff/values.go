package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// values are the leaves of a document, by path.
type values map[string]any

func flatten(document any) values {
	v := values{}
	v.add("", document)
	return v
}

func (v values) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			v.add(strings.TrimPrefix(path+"."+key, "."), entry)
		}
		if len(value) > 0 || path == "" {
			return
		}
	case []any:
		if slices.ContainsFunc(value, isMap) {
			for i, label := range labels(value) {
				v.add(path+"["+label+"]", value[i])
			}
			return
		}
	case string:
		// IAM policies, Helm values and patches are documents inside text.
		var inner any
		if (strings.HasPrefix(value, "{") || strings.Contains(value, "\n")) && yaml.Unmarshal([]byte(value), &inner) == nil {
			if list, _ := inner.([]any); isMap(inner) || slices.ContainsFunc(list, isMap) {
				v.add(path, inner)
				return
			}
		}
	}
	v[path] = value
}

func isMap(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// labels tells a list's entries apart by name where it can, so that one more entry does not change all that follow.
func labels(list []any) []string {
	all := make([]string, len(list))
	for i, entry := range list {
		entries, _ := entry.(map[string]any)
		name := cmp.Or(text(entries["name"]), text(entries["Sid"]))
		if all[i] = name; name == "" || slices.Contains(all[:i], name) {
			all[i] = name + fmt.Sprint(i)
		}
	}
	return all
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// compareFields is compareValues with a changed list told by the entries that go and come, if any do.
func compareFields(before, after values) []Field {
	fields := []Field{}
	for _, f := range compareValues(before, after) {
		was, wasList := before[f.Path].([]any)
		is, isList := after[f.Path].([]any)
		var entries []Field
		if wasList && isList {
			for _, entry := range without(was, is) {
				entries = append(entries, Field{Path: f.Path + "[]", Change: Removed, Before: show(f.Path, entry)})
			}
			for _, entry := range without(is, was) {
				entries = append(entries, Field{Path: f.Path + "[]", Change: Added, After: show(f.Path, entry)})
			}
		}
		if len(entries) == 0 {
			entries = []Field{f}
		}
		fields = append(fields, entries...)
	}
	return fields
}

func without(list, others []any) []any {
	return slices.DeleteFunc(slices.Clone(list), func(entry any) bool {
		return slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(entry, other) })
	})
}

// compareValues returns the values that differ: the removed, the changed, then the added.
func compareValues(before, after values) []Field {
	fields := []Field{}
	for path, was := range before {
		if is, kept := after[path]; !kept {
			fields = append(fields, Field{Path: path, Change: Removed, Before: show(path, was)})
		} else if !reflect.DeepEqual(was, is) {
			f := Field{Path: path, Change: Changed, Before: show(path, was), After: show(path, is)}
			if reflect.TypeOf(was) != reflect.TypeOf(is) && f.Before == f.After && f.Before != redact.Hidden {
				f.Before, f.After = encode(was), encode(is)
			}
			fields = append(fields, f)
		}
	}
	for path, is := range after {
		if _, existed := before[path]; !existed {
			fields = append(fields, Field{Path: path, Change: Added, After: show(path, is)})
		}
	}
	slices.SortFunc(fields, func(a, b Field) int { return cmp.Or(cmp.Compare(b.Change, a.Change), cmp.Compare(a.Path, b.Path)) })
	return fields
}

func encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(encoded.String())
}

// show returns a value as text, unless it or any key above it looks like a credential.
func show(path string, value any) string {
	shown := text(value)
	if shown == "" {
		shown = encode(value)
	}
	for _, key := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if redact.Names(key) && shown != "true" && shown != "false" {
			return redact.Hidden
		}
	}
	return redact.Text(shown)
}
