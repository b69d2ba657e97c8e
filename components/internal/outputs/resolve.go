package outputs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// MustBeKnown is what is said of a setting that is unknown and may not be.
const MustBeKnown = "is not known until another resource exists, but it decides which resources there are; write the value out"

const notOneValue = "is given a list, but takes one value; use late.String"

// ResolveArgs starts a component's constructor. It returns a copy of args, which may be nil, without tokens, and opts with
// what the tokens add to them.
func ResolveArgs[A any](ctx *pulumi.Context, args *A, opts []pulumi.ResourceOption) (*A, []pulumi.ResourceOption, error) {
	r := &resolver{ctx: ctx.Context()}
	resolved := r.value(setting{}, reflect.ValueOf(*cmp.Or(args, new(A)))).Interface().(A)
	opts = slices.Clone(opts)
	if len(r.dependencies) > 0 {
		opts = append(opts, pulumi.DependsOn(r.dependencies))
	}
	if r.unknown {
		opts = append(opts, pulumi.Transforms([]pulumi.ResourceTransform{markUnknownInputs}))
	}
	return &resolved, opts, r.problems.Err()
}

// Resolve returns a copy of spec without tokens, but for those in lazy maps.
func Resolve[S any](ctx context.Context, spec S) (S, bridge.Problems) {
	r := &resolver{ctx: ctx}
	return r.value(setting{}, reflect.ValueOf(spec)).Interface().(S), r.problems
}

type resolver struct {
	ctx          context.Context
	dependencies []pulumi.Resource
	unknown      bool
	problems     bridge.Problems
}

// A setting is a path in the arguments, with what the tags on the way to it allow.
type setting struct {
	path string
	// form is that of its placeholders, or empty if it is structural.
	form         string
	list, secret bool
}

func (p setting) field(f fields.Field) setting {
	if !f.Anonymous {
		p.path = fields.Join(p.path, cmp.Or(f.Key, f.Name))
	}
	if f.Late.Form != "" {
		p.form, p.list = f.Late.Form, f.Late.List
	}
	p.secret = p.secret || f.Secret
	return p
}

func (p setting) at(path string) setting {
	p.path = path
	return p
}

func (r *resolver) value(p setting, v reflect.Value) reflect.Value {
	t := v.Type()
	if v.IsZero() {
		return v
	}
	out := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case fields.Opaque(t):
		return r.opaque(p, v)
	case kind == reflect.String:
		out.SetString(r.text(p, v.String()))
	case kind == reflect.Pointer:
		out.Set(reflect.New(t.Elem()))
		out.Elem().Set(r.value(p, v.Elem()))
	case kind == reflect.Interface && t.NumMethod() == 0:
		out.Set(r.free(p, v.Elem()))
	case kind == reflect.Slice:
		return r.items(p, v)
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		out.Set(reflect.MakeMap(t))
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			out.SetMapIndex(r.value(p, key), r.value(p.at(fields.Join(p.path, key.String())), v.MapIndex(key)))
		}
	case kind == reflect.Struct:
		out.Set(v)
		for field, value := range out.Fields() {
			f := fields.Read(field)
			// A pointer that is no setting leads to a resource or a catalog.
			wiring := f.Type.Kind() == reflect.Pointer && f.Key == ""
			if f.IsExported() && !wiring && !f.Late.Lazy {
				value.Set(r.value(p.field(f), value))
			}
		}
	default:
		return v
	}
	return out
}

// opaque resolves a type that keeps its fields to itself, by way of its JSON.
func (r *resolver) opaque(p setting, v reflect.Value) reflect.Value {
	encoded, _ := json.Marshal(v.Interface()) // Validation reports what does not encode.
	if r.unknown = r.unknown || IsUnknown(string(encoded)); !HasToken(string(encoded)) {
		return v
	}
	var plain any
	_ = configvalue.Decode(encoded, &plain) // It was just encoded.
	out := reflect.New(v.Type())
	encoded, err := json.Marshal(r.value(p, reflect.ValueOf(plain)).Interface())
	if err == nil {
		err = json.Unmarshal(encoded, out.Interface())
	}
	if err != nil {
		r.problems.Addf(p.path, "%v", err)
	}
	return out.Elem()
}

// free resolves a value of any shape, such as part of a policy. A list that is unknown as a whole becomes one placeholder.
func (r *resolver) free(p setting, v reflect.Value) reflect.Value {
	p.list = true
	out := r.value(p, v)
	if v.Kind() == reflect.Slice && v.Len() == 1 && out.Len() > 0 {
		if token, _ := v.Index(0).Interface().(string); isList(token) && IsUnknown(out.Interface()) {
			return out.Index(0)
		}
	}
	return out
}

func (r *resolver) items(p setting, v reflect.Value) reflect.Value {
	out := reflect.MakeSlice(v.Type(), 0, v.Len())
	for i := range v.Len() {
		token, _ := v.Index(i).Interface().(string)
		if !isList(token) {
			out = reflect.Append(out, r.value(p.at(fmt.Sprintf("%s[%d]", p.path, i)), v.Index(i)))
			continue
		}
		if !p.list {
			p.form = ""
		}
		value, known := r.await(p, token)
		items, _ := value.([]string)
		if !known && p.form != "" { // Two, which is the fewest subnets that EKS takes.
			items = []string{Placeholder(p.form, token+"1"), Placeholder(p.form, token+"2")}
		}
		for _, item := range items {
			out = reflect.Append(out, reflect.ValueOf(item))
		}
	}
	return out
}

func (r *resolver) text(p setting, text string) string {
	r.unknown = r.unknown || IsUnknown(text)
	allKnown, before := true, len(r.problems)
	filled := tokenPattern.ReplaceAllStringFunc(text, func(token string) string {
		value, known := r.await(p, token)
		one, isText := value.(string)
		if allKnown = allKnown && known; known && !isText {
			r.problems.Addf(p.path, notOneValue)
		}
		return one
	})
	if !allKnown {
		return Placeholder(cmp.Or(p.form, TextForm), text)
	}
	// It would read as unset, and a role would quietly go without its permissions boundary.
	if filled == "" && len(r.problems) == before {
		r.problems.Addf(p.path, "is given an Output that turned out empty; give one with a value, or leave the setting out")
	}
	return filled
}

// await returns a token's value, unless that is unknown or refused.
func (r *resolver) await(p setting, token string) (value any, known bool) {
	result, err := internals.UnsafeAwaitOutput(r.ctx, outputOf(token))
	r.dependencies = append(r.dependencies, result.Dependencies...)
	switch {
	case err != nil:
		r.problems.Addf(p.path, "is given an Output that failed: %v", err)
	case result.Secret && !p.secret:
		r.problems.Addf(p.path, "is given a secret, but is used in the open; give a value that is not secret, and keep credentials under credentials")
	case result.Known:
		return result.Value, true
	case p.form == "":
		r.problems.Addf(p.path, MustBeKnown)
	}
	r.unknown = true
	return nil, false
}
