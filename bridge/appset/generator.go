package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// maxRows bounds what one generator yields.
const maxRows = 100_000

// A row is the parameters of one Application, and where they came from.
type row struct {
	params expand.Params
	// cluster is the one cluster that the row is for, if there is one.
	cluster string
	// members are the indexes of all the clusters that went into it.
	members []int
	missing []note
	retyped []Retyped
}

// A kind is one of the generators that an entry holds. There should be just one.
type kind struct {
	name string
	// template is nil for a generator that is not evaluated.
	template **argo.Template
	children []argo.Generator
}

// kindsOf lists them in the order in which Argo CD runs them.
func kindsOf(g *argo.Generator) (kinds []kind) {
	if g.List != nil {
		kinds = append(kinds, kind{name: "list", template: &g.List.Template})
	}
	if g.Clusters != nil {
		kinds = append(kinds, kind{name: "clusters", template: &g.Clusters.Template})
	}
	if g.Git != nil {
		kinds = append(kinds, kind{name: "git", template: &g.Git.Template})
	}
	if g.SCMProvider != nil {
		kinds = append(kinds, kind{name: "scmProvider"})
	}
	if g.ClusterDecisionResource != nil {
		kinds = append(kinds, kind{name: "clusterDecisionResource"})
	}
	if g.PullRequest != nil {
		kinds = append(kinds, kind{name: "pullRequest"})
	}
	if g.Matrix != nil {
		kinds = append(kinds, kind{"matrix", &g.Matrix.Template, g.Matrix.Generators})
	}
	if g.Merge != nil {
		kinds = append(kinds, kind{"merge", &g.Merge.Template, g.Merge.Generators})
	}
	if g.Plugin != nil {
		kinds = append(kinds, kind{name: "plugin"})
	}
	return kinds
}

// generate runs one kind of g. The post-selector is that of written, which is g before a matrix expanded it.
// deciding is false within the overrides of a merge, whose selectors keep no cluster out.
func (s *rendering) generate(written, g *argo.Generator, kind string, at manifest.Place, deciding bool) ([]row, *fault) {
	selector, f := s.postSelector(written, at)
	if f != nil {
		return nil, f
	}
	var rows []row
	switch at := at.Key(kind); kind {
	case "list":
		rows, f = s.list(g.List, at)
	case "clusters":
		rows, f = s.selectClusters(g.Clusters, at, deciding)
	case "git":
		rows, f = s.fromGit(g.Git, at)
	case "matrix":
		rows, f = s.matrix(g.Matrix, at, deciding)
	case "merge":
		rows, f = s.merge(g.Merge, at, deciding)
	default:
		f = notCheckedf(at.Line(), "the %s generator asks a server, so its Applications are not known", kind)
	}
	if f == nil {
		f = s.admit(len(rows), 0, at)
	}
	if f != nil {
		return nil, f
	}
	return s.filter(rows, selector, at, deciding)
}

// child runs a generator within a matrix or a merge.
func (s *rendering) child(written, g *argo.Generator, at manifest.Place, deciding bool) ([]row, *fault) {
	kinds := kindsOf(g)
	if len(kinds) != 1 {
		return nil, failf(at.Line(), "each entry of a matrix or a merge needs exactly one generator, and this has %d", len(kinds))
	}
	return s.generate(written, g, kinds[0].name, at, deciding)
}

// admit refuses too many rows, and charges for the parameters of a new one.
func (s *rendering) admit(rows, parameters int, at manifest.Place) *fault {
	if rows > maxRows {
		return failf(at.Line(), "the generator is %w of %d sets of parameters; narrow it or split the set", manifest.ErrLimit, maxRows)
	}
	return failed(at.Line(), s.engine.Hold(parameters))
}

func (s *rendering) list(g *argo.List, at manifest.Place) ([]row, *fault) {
	var rows []row
	for i, element := range g.Elements {
		at := at.Key("elements").Index(i)
		var params expand.Params
		if err := json.Unmarshal(element.Raw, &params); err != nil {
			return nil, failf(at.Line(), "a list element must be a map")
		}
		if err := s.engine.SpendOnSet(parsing * len(element.Raw)); err != nil {
			return nil, failed(at.Line(), err)
		}
		if !s.set.spec.GoTemplate {
			var f *fault
			if params, f = textOnly(params, at); f != nil {
				return nil, f
			}
		}
		rows = append(rows, row{params: params})
	}
	if g.ElementsYAML != "" {
		var elements []expand.Params
		if err := s.parseYAML(g.ElementsYAML, &elements); err != nil {
			return nil, failf(at.Key("elementsYaml").Line(), "elementsYaml must be a list of maps: %w", err)
		}
		for _, params := range elements {
			rows = append(rows, row{params: params})
		}
	}
	return rows, nil
}

func (s *rendering) parseYAML(text string, target any) error {
	if err := s.engine.SpendOnSet(parsing * len(text)); err != nil {
		return err
	}
	bytes, err := manifest.Measure(text)
	if err == nil {
		err = s.engine.SpendOnSet(parsing * bytes)
	}
	if err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), target)
}

// textOnly makes the old syntax's parameters of a list element.
func textOnly(element expand.Params, at manifest.Place) (expand.Params, *fault) {
	const advice = "must be text without goTemplate; put it in quotes, or set goTemplate: true"
	params := expand.Params{}
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if key != "values" {
			if _, ok := element[key].(string); !ok {
				return nil, failf(at.Key(key).Line(), "%s %s", key, advice)
			}
			params[key] = element[key]
			continue
		}
		values, ok := element[key].(expand.Params)
		if !ok {
			return nil, failf(at.Key(key).Line(), "values must be a map")
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, ok := values[name].(string); !ok {
				return nil, failf(at.Key(key).Key(name).Line(), "values.%s %s", name, advice)
			}
			params["values."+name] = values[name]
		}
	}
	return params, nil
}

// valuesOf returns the function that adds a generator's values to a row. No value sees another.
func (s *rendering) valuesOf(values map[string]string, at manifest.Place) func(*row) *fault {
	if len(values) == 0 {
		return func(*row) *fault { return nil }
	}
	c := compiler{rendering: s}
	names := slices.Sorted(maps.Keys(values))
	keys, texts := make([]string, len(names)), make([]func(*trace) (string, *fault), len(names))
	for i, name := range names {
		keys[i] = "values." + name
		texts[i] = c.text(values[name], at.Key("values").Key(name), keys[i])
	}
	expanded := make([]string, len(names))
	return func(r *row) (f *fault) {
		s.engine.Begin()
		if f = failed(at.Line(), s.engine.CheckOptions()); f != nil {
			return f
		}
		t := trace{params: r.params, cluster: r.cluster}
		for i, text := range texts {
			if expanded[i], f = text(&t); f != nil {
				return f.from(row{cluster: r.cluster})
			}
		}
		var err error
		if r.params, err = s.engine.Detach(r.params); err != nil {
			return failed(at.Line(), err)
		}
		r.missing = t.missing
		if s.set.spec.GoTemplate {
			nested := make(map[string]string, len(names))
			for i, name := range names {
				nested[name] = expanded[i]
			}
			r.params["values"] = nested
		} else {
			for i, key := range keys {
				r.params[key] = expanded[i]
			}
		}
		return s.admit(0, len(names), at)
	}
}

// flatten gives each leaf of some parameters a key with dots, and its value as text. As in Argo CD, a cluster's
// labels, its annotations and a generator's values are one leaf each under goTemplate.
func (s *rendering) flatten(params expand.Params, add func(key, value string)) error {
	var walk func(key string, value any) error
	walk = func(key string, value any) error {
		if err := s.engine.SpendOnSet(len(key) + parsing); err != nil {
			return err
		}
		switch value := value.(type) {
		case expand.Params:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				if err := walk(key+"."+name, value[name]); err != nil {
					return err
				}
			}
		case []any:
			for i, item := range value {
				if err := walk(fmt.Sprintf("%s.%d", key, i), item); err != nil {
					return err
				}
			}
		default:
			text := asText(value)
			add(key[1:], text)
			return s.engine.SpendOnSet(len(text) + parsing*len(key))
		}
		return nil
	}
	return walk("", params)
}

func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint(value)
}
