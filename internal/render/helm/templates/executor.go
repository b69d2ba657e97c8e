package templates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// An executor has the template functions, and renders one release at a time.
type executor struct {
	state
	// base has the functions and no template.
	base *template.Template
	// Releases mostly give tpl and toYaml the same arguments.
	inline boundedCache[parsed]
	yaml   boundedCache[string]
	// written has the output so far of each template that is running, the innermost last.
	written []byte
}

// state is that of one release.
type state struct {
	budget
	// set has the templates that include sees.
	set   map[string]*template.Template
	depth int
	asked []string
	// file is the template being rendered, and randomCalls counts its calls of each random function.
	file        string
	randomCalls map[string]int
	// cause is the innermost fault.
	cause error
}

func newExecutor() *executor {
	m := &executor{}
	functions := helmFunctions()
	helmYAML := functions["toYaml"].(func(any) string)
	maps.Copy(functions, templatefunc.Overrides)
	maps.Copy(functions, m.repeatable(functions))
	maps.Copy(functions, template.FuncMap{
		"include": m.include, "tpl": m.tpl, "required": m.required, "fail": m.fail,
		"toYaml":        func(value any) string { return m.toYAML(value, helmYAML) },
		"getHostByName": func(string) string { return "" },
	})
	for name, function := range functions {
		functions[name] = m.limit(name, function)
	}
	functions[printable], functions[noteAPI] = m.printable, m.noteAPI
	m.base = template.New("gotpl").Option("missingkey=zero").Funcs(functions)
	return m
}

// define does what AddParseTree would, without a copy of all the functions for each release. Only include looks a template up.
func (m *executor) define(trees parsed) {
	for _, tree := range trees {
		if m.set[tree.Name] == nil || !parse.IsEmptyTree(tree.Root) {
			m.set[tree.Name] = m.template(tree)
		}
	}
}

func (m *executor) template(tree *parse.Tree) *template.Template {
	t := m.base.New(tree.Name)
	t.Tree = tree
	return t
}

func (m *executor) runFile(name string, scope any) (string, error) {
	m.file, m.randomCalls = name, nil
	text, err := m.include(name, scope)
	if m.output += len(text); m.output > maxOutput {
		m.refusal = cmp.Or(m.refusal, errOutput)
	}
	return strings.ReplaceAll(text, "<no value>", ""), cmp.Or(m.refusal, m.cause, err)
}

// errInner stands for state.cause, since each level would otherwise repeat the messages of all below it.
var errInner = errors.New("an included template failed")

func (m *executor) run(t *template.Template, data any) (string, error) {
	if m.depth++; m.depth > maxIncludes {
		m.refusal = cmp.Or(m.refusal, errIncludes)
		return "", errInner
	}
	out := writer{&m.budget, &m.written, len(m.written)}
	defer func() { m.written = m.written[:out.start] }()
	err := t.Execute(&out, data)
	if m.depth--; err != nil {
		m.cause = cmp.Or(m.cause, err)
		return "", errInner
	}
	return string(m.written[out.start:]), nil
}

func (m *executor) include(name string, data any) (string, error) {
	t := m.set[name]
	if t == nil {
		return "", fmt.Errorf("no template is named %q", name)
	}
	return m.run(t, data)
}

func (m *executor) tpl(text string, data any) (_ string, err error) {
	if strings.Contains(text, "{{") {
		text, err = m.runText(text, data)
	}
	return strings.ReplaceAll(text, "<no value>", ""), err
}

func (m *executor) runText(text string, data any) (string, error) {
	const name = "tpl"
	trees, ok := m.inline.known[text]
	if !ok {
		m.must(m.spend(64*step + 64*len(text)))
		var err error
		if trees, err = m.parse(name, text); err != nil {
			return "", err
		}
		m.inline.keep(text, trees)
	}
	if len(trees) > 1 {
		// What the text defines is seen only from inside it.
		outer := m.set
		defer func() { m.set = outer }()
		m.must(m.spend(len(outer) * step))
		m.set = maps.Clone(outer)
		m.define(trees)
	}
	return m.run(m.template(trees[slices.IndexFunc(trees, func(tree *parse.Tree) bool { return tree.Name == name })]), data)
}

func (m *executor) required(message string, value any) (any, error) {
	if text, isText := value.(string); value == nil || isText && text == "" {
		return m.fail(message)
	}
	return value, nil
}

// fail gives the chart's own words alone.
func (m *executor) fail(message string) (string, error) {
	m.cause = errors.New(message)
	return "", m.cause
}

// toYAML goes by the value's JSON, which is all that Helm's function looks at.
func (m *executor) toYAML(value any, helmYAML func(any) string) string {
	key, err := json.Marshal(value)
	if err != nil {
		return helmYAML(value)
	}
	text, ok := m.yaml.known[string(key)]
	if !ok {
		text = helmYAML(value)
		m.yaml.keep(string(key), text)
	}
	return text
}

func (m *executor) noteAPI(argument reflect.Value) reflect.Value {
	if argument.IsValid() {
		if api, ok := argument.Interface().(string); ok && len(m.asked) < maxAsked && !slices.Contains(m.asked, api) {
			m.asked = append(m.asked, api)
		}
	}
	return argument
}

// A boundedCache starts again when it is full.
type boundedCache[T any] struct {
	known map[string]T
	bytes int
}

func (m *boundedCache[T]) keep(key string, value T) {
	const capacity, perEntry = 4 << 20, 256
	if m.bytes += len(key) + perEntry; m.known == nil || m.bytes > capacity {
		m.known, m.bytes = map[string]T{}, len(key)
	}
	m.known[key] = value
}
