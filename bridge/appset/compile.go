package appset

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A compiler prepares a value for having all its strings expanded many times. Only the parts that hold templates
// are copied each time; the rest is shared.
type compiler struct {
	*renderState
	// forApplication is for an Application's template, as opposed to a generator.
	forApplication bool
	// parseErrors are the strings that do not parse.
	parseErrors []*renderError
	// values and bytes measure what was compiled.
	values, bytes int
}

// A filler is given a shallow copy of a value, and expands it in place. It is nil where there is nothing to expand.
type filler func(t *trace, value reflect.Value) *renderError

// A fieldRef is a field of what is compiled.
type fieldRef struct {
	manifest.Location
	// path is the like of spec.sources[1].helm.values.
	path string
	// typedByHelm is set for the value of a Helm parameter that lacks forceString.
	typedByHelm bool
}

func (at fieldRef) key(name string) fieldRef {
	const longest = 200
	if len(at.path) <= longest {
		at.path = strings.TrimPrefix(at.path+"."+name[:min(len(name), longest)], ".")
	}
	return fieldRef{Location: at.Key(name), path: at.path}
}

func (at fieldRef) index(i int) fieldRef {
	return fieldRef{Location: at.Index(i), path: at.path + "[" + strconv.Itoa(i) + "]"}
}

func compileAs[T any](c *compiler, value T, at manifest.Location) func(*trace) (T, *renderError) {
	fill := c.value(reflect.ValueOf(value), fieldRef{Location: at})
	return func(t *trace) (T, *renderError) {
		filled := value
		if fill == nil {
			return filled, nil
		}
		f := fill(t, reflect.ValueOf(&filled).Elem())
		return filled, f
	}
}

func (c *compiler) value(v reflect.Value, at fieldRef) filler {
	c.values++
	c.bytes += 8
	switch v.Kind() {
	case reflect.String:
		c.bytes += v.Len()
		if !strings.Contains(v.String(), "{{") {
			return nil
		}
		text := c.text(v.String(), at)
		return func(t *trace, v reflect.Value) *renderError {
			expanded, f := text(t)
			v.SetString(expanded)
			return f
		}
	case reflect.Pointer, reflect.Interface:
		return c.indirect(v, at)
	case reflect.Struct:
		if raw, ok := reflect.TypeAssert[runtime.RawExtension](v); ok {
			return c.raw(raw.Raw, at)
		}
		return c.fields(v, at)
	case reflect.Slice:
		return c.items(v, at)
	case reflect.Map:
		return c.entries(v, at)
	default:
		return nil
	}
}

func shallowCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (c *compiler) indirect(v reflect.Value, at fieldRef) filler {
	if v.IsNil() {
		return nil
	}
	fill := c.value(v.Elem(), at)
	if fill == nil {
		return nil
	}
	return func(t *trace, v reflect.Value) *renderError {
		target := shallowCopy(v.Elem())
		f := fill(t, target)
		if v.Kind() == reflect.Pointer {
			target = target.Addr()
		}
		v.Set(target)
		return f
	}
}

type part struct {
	index int
	fill  filler
}

func fillParts(parts []part, t *trace, get func(int) reflect.Value) *renderError {
	for _, p := range parts {
		if f := p.fill(t, get(p.index)); f != nil {
			return f
		}
	}
	return nil
}

func (c *compiler) fields(v reflect.Value, at fieldRef) filler {
	var parts []part
	for i := range v.NumField() {
		if v.Field(i).IsZero() {
			continue
		}
		name := manifest.FieldName(v.Type().Field(i))
		inner, forced := at.key(name), v.FieldByName("ForceString")
		inner.typedByHelm = name == "value" && forced.IsValid() && !forced.Bool()
		if fill := c.value(v.Field(i), inner); fill != nil {
			parts = append(parts, part{i, fill})
		}
	}
	if parts == nil {
		return nil
	}
	return func(t *trace, v reflect.Value) *renderError { return fillParts(parts, t, v.Field) }
}

func (c *compiler) items(v reflect.Value, at fieldRef) filler {
	var parts []part
	for i := range v.Len() {
		if fill := c.value(v.Index(i), at.index(i)); fill != nil {
			parts = append(parts, part{i, fill})
		}
	}
	if parts == nil {
		return nil
	}
	return func(t *trace, v reflect.Value) *renderError {
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(copied, v)
		v.Set(copied)
		return fillParts(parts, t, copied.Index)
	}
}

// entries expands keys as well as values, and drops nulls, as Argo CD does.
func (c *compiler) entries(v reflect.Value, at fieldRef) filler {
	type entry struct {
		key, value         reflect.Value
		fillKey, fillValue filler
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	var entries []entry
	constant := true
	for _, key := range keys {
		e := entry{key: key, value: v.MapIndex(key)}
		if e.value.Kind() == reflect.Interface && e.value.IsNil() {
			constant = false
			continue
		}
		at := at.key(key.String())
		e.fillKey, e.fillValue = c.value(key, at), c.value(e.value, at)
		constant = constant && e.fillKey == nil && e.fillValue == nil
		entries = append(entries, e)
	}
	if constant {
		return nil
	}
	return func(t *trace, v reflect.Value) (f *renderError) {
		v.Set(reflect.MakeMapWithSize(v.Type(), len(entries)))
		for _, e := range entries {
			if e.fillValue != nil {
				e.value = shallowCopy(e.value)
				f = e.fillValue(t, e.value)
			}
			if e.fillKey != nil && f == nil {
				e.key = shallowCopy(e.key)
				f = e.fillKey(t, e.key)
			}
			if f != nil {
				return f
			}
			if v.MapIndex(e.key).IsValid() {
				err := fmt.Errorf("two keys both become %.100q, and Argo CD keeps either; remove one", e.key.String())
				c.report(&renderError{kind: Warning, line: at.Line(), cluster: t.cluster, err: err})
			}
			v.SetMapIndex(e.key, e.value)
		}
		return nil
	}
}

// raw expands free-form JSON, whose numbers become floats on the way, as in Argo CD.
func (c *compiler) raw(data []byte, at fieldRef) filler {
	var parsed any
	err := json.Unmarshal(data, &parsed)
	fill := c.value(reflect.ValueOf(&parsed).Elem(), at)
	var constant []byte
	if err == nil && fill == nil {
		constant, err = json.Marshal(parsed)
	}
	return func(t *trace, v reflect.Value) *renderError {
		data, err := constant, err
		if fill != nil {
			filled := parsed
			if f := fill(t, reflect.ValueOf(&filled).Elem()); f != nil {
				return f
			}
			data, err = json.Marshal(filled)
		}
		v.Addr().Interface().(*runtime.RawExtension).Raw = data
		return failed(at.Line(), err)
	}
}

// text compiles one string.
func (c *compiler) text(source string, at fieldRef) func(*trace) (string, *renderError) {
	compiled := c.engine.Compile(source)
	if compiled == nil {
		return func(*trace) (string, *renderError) { return source, nil }
	}
	site := c.newTemplateString(source, at)
	failure := func(err *expand.Error) *renderError {
		f := failed(site.line(err.Action), err)
		f.key = err.Key
		return f
	}
	if compiled.Err != nil {
		c.parseErrors = append(c.parseErrors, failure(compiled.Err))
	}
	return func(t *trace) (string, *renderError) {
		expanded, reads, err := compiled.Expand(t.params)
		if err != nil {
			return "", failure(err)
		}
		return expanded, failed(at.Line(), site.recordReads(t, expanded, reads))
	}
}
