package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// Schemas that each refer twice to the next would otherwise take for ever.
const maxSchemaSteps = 1_000_000

var errSchemaSteps = fmt.Errorf("it takes more than %d steps", maxSchemaSteps)

// A schema is a chart's values.schema.json. Helm's own check compiles it for each release, and fetches what it refers to.
type schema struct {
	compiled *jsonschema.Schema
	err      error
	// partial is set if it refers to another file or a URL, which is taken to allow anything.
	partial bool

	inUse sync.Mutex
	steps int
}

// validate holds values to the schemas of a chart and of its dependencies. under is the key of those values, with its dot.
func (c *Chart) validate(of *chart.Chart, values Values, under string, o *outcome) *Error {
	if len(of.Schema) > 0 {
		s := memo.Get(&c.schemas, &of.Schema[0], func() *schema { return compile(of.Schema) })
		gap := func(format string, args ...any) *Error {
			e := failure(origin.Place{}, "the values schema of the chart %s %s", of.Name(), fmt.Sprintf(format, args...))
			e.Step = model.CheckValues
			return e
		}
		err := cmp.Or(s.err, s.check(values))
		switch refusal, refuses := err.(*jsonschema.ValidationError); { //nolint:errorlint // A fault of the schema itself wraps one.
		case refuses:
			return gap("refuses %s; correct the values", describe(refusal, under))
		case errors.Is(err, errSchemaSteps):
			o.unchecked = "was not applied: " + err.Error()
		case err != nil:
			return gap("is not valid: %s", strings.Join(strings.Fields(err.Error()), " "))
		case s.partial:
			o.unchecked = "refers to another file or a URL, and that part of it was not applied"
		}
	}
	for _, dependency := range of.Dependencies() {
		if own, ok := values[dependency.Name()].(Values); ok {
			if e := c.validate(dependency, own, under+dependency.Name()+".", o); e != nil {
				return e
			}
		}
	}
	return nil
}

func compile(text []byte) *schema {
	const name = "file:///values.schema.json"
	s := &schema{}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	for err == nil {
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default reads files.
		if err = compiler.AddResource(name, document); err == nil {
			s.compiled, err = compiler.Compile(name)
		}
		if s.partial || !errors.As(err, new(*jsonschema.LoadURLError)) {
			break
		}
		s.partial, err = true, nil
		dropOutsideReferences(document)
	}
	if s.err = err; err == nil {
		s.countSteps(reflect.ValueOf(s.compiled), map[*jsonschema.Schema]bool{})
	}
	return s
}

// dropOutsideReferences leaves a schema that allows all that the whole one does.
func dropOutsideReferences(node any) (dropped bool) {
	switch node := node.(type) {
	case []any:
		for _, inner := range node {
			dropped = dropOutsideReferences(inner) || dropped
		}
	case map[string]any:
		for key, inner := range node {
			target, isText := inner.(string)
			switch {
			case isText && (key == "$ref" || key == "$dynamicRef") && !strings.HasPrefix(target, "#"),
				isText && key == "$schema" && !strings.Contains(target, "//json-schema.org/"):
				delete(node, key)
				dropped = true
			case dropOutsideReferences(inner):
				// Under these, to allow more is to refuse more.
				if dropped = true; key == "oneOf" || key == "not" || key == "if" {
					delete(node, key)
				}
			}
		}
	}
	return dropped
}

// countSteps gives each part of a schema a format that counts, since the library has no other hook.
func (s *schema) countSteps(node reflect.Value, seen map[*jsonschema.Schema]bool) {
	switch node.Kind() {
	case reflect.Pointer, reflect.Interface:
		if part, ok := node.Interface().(*jsonschema.Schema); ok && part != nil && node.Kind() == reflect.Pointer {
			if seen[part] {
				return
			}
			seen[part], part.Format = true, s.counting(part.Format)
		}
		s.countSteps(node.Elem(), seen)
	case reflect.Struct:
		for i := range node.NumField() {
			if field := node.Field(i); field.CanInterface() {
				s.countSteps(field, seen)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, inner := range node.Seq2() {
			s.countSteps(inner, seen)
		}
	default:
	}
}

func (s *schema) counting(own *jsonschema.Format) *jsonschema.Format {
	own = cmp.Or(own, &jsonschema.Format{Validate: func(any) error { return nil }})
	return &jsonschema.Format{Name: own.Name, Validate: func(value any) error {
		if s.steps++; s.steps > maxSchemaSteps {
			panic(errSchemaSteps)
		}
		return own.Validate(value)
	}}
}

func (s *schema) check(values Values) (err error) {
	if s.compiled == nil {
		return nil
	}
	s.inUse.Lock()
	defer s.inUse.Unlock()
	defer func() {
		switch cause := recover(); {
		case s.steps > maxSchemaSteps:
			err = errSchemaSteps
		case cause != nil:
			err = fmt.Errorf("%v", cause)
		}
	}()
	s.steps = 0
	return s.compiled.Validate(values)
}

// describe names the first few faults by their keys, and quotes no text of the values.
func describe(refusal *jsonschema.ValidationError, under string) string {
	const shown = 5
	var faults []string
	english := message.NewPrinter(language.English)
	for queue := []*jsonschema.ValidationError{refusal}; len(queue) > 0; queue = queue[1:] {
		fault := queue[0]
		if queue = append(queue, fault.Causes...); len(fault.Causes) > 0 {
			continue
		}
		var reason string
		switch k := fault.ErrorKind.(type) {
		case *kind.Pattern:
			reason = "does not match " + k.Want
		case *kind.Format:
			reason = "is not a valid " + k.Want
		case *kind.AdditionalProperties:
			slices.Sort(k.Properties)
			reason = k.LocalizedString(english)
		default:
			reason = k.LocalizedString(english)
		}
		faults = append(faults, fmt.Sprintf("%s (%s)", cmp.Or(strings.TrimSuffix(under+strings.Join(fault.InstanceLocation, "."), "."), "the values"), reason))
	}
	slices.Sort(faults)
	if faults = slices.Compact(faults); len(faults) > shown {
		faults = append(faults[:shown], fmt.Sprintf("%d more", len(faults)-shown))
	}
	return strings.Join(faults, ", ")
}
