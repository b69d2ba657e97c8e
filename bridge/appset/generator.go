package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// maxParamSets bounds what one generator yields, and parameterBytes is what a parameter counts as in the set's output.
const maxParamSets, parameterBytes = 100_000, 24

// A paramSet is the parameters of one Application, and where they came from.
type paramSet struct {
	params expand.Params
	// cluster is the one cluster that the parameter set is for, if there is one.
	cluster string
	// clusterIndexes has all the clusters that went into it.
	clusterIndexes []int
	missing        []missingRead
	retyped        []Retyped
}

// A generatorKind is one of the generators that an entry holds. There should be just one.
type generatorKind struct {
	name string
	// template is nil for a generator that is not evaluated.
	template **argo.Template
	children []argo.Generator
}

// kindsOf lists them in the order in which Argo CD runs them.
func kindsOf(g *argo.Generator) (kinds []generatorKind) {
	if g.List != nil {
		kinds = append(kinds, generatorKind{name: "list", template: &g.List.Template})
	}
	if g.Clusters != nil {
		kinds = append(kinds, generatorKind{name: "clusters", template: &g.Clusters.Template})
	}
	if g.Git != nil {
		kinds = append(kinds, generatorKind{name: "git", template: &g.Git.Template})
	}
	if g.SCMProvider != nil {
		kinds = append(kinds, generatorKind{name: "scmProvider"})
	}
	if g.ClusterDecisionResource != nil {
		kinds = append(kinds, generatorKind{name: "clusterDecisionResource"})
	}
	if g.PullRequest != nil {
		kinds = append(kinds, generatorKind{name: "pullRequest"})
	}
	if g.Matrix != nil {
		kinds = append(kinds, generatorKind{"matrix", &g.Matrix.Template, g.Matrix.Generators})
	}
	if g.Merge != nil {
		kinds = append(kinds, generatorKind{"merge", &g.Merge.Template, g.Merge.Generators})
	}
	if g.Plugin != nil {
		kinds = append(kinds, generatorKind{name: "plugin"})
	}
	return kinds
}

// generate runs one kind of g. The post-selector is that of written, which is g before a matrix expanded it.
// deciding is false within the overrides of a merge, whose selectors keep no cluster out.
func (s *renderState) generate(written, g *argo.Generator, kind string, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	selector, f := s.postSelector(written, at)
	if f != nil {
		return nil, f
	}
	var paramSets []paramSet
	switch at := at.Key(kind); kind {
	case "list":
		paramSets, f = s.fromList(g.List, at)
	case "clusters":
		paramSets, f = s.selectClusters(g.Clusters, at, deciding)
	case "git":
		paramSets, f = s.fromGit(g.Git, at)
	case "matrix":
		paramSets, f = s.matrix(g.Matrix, at, deciding)
	case "merge":
		paramSets, f = s.merge(g.Merge, at, deciding)
	default:
		f = notCheckedf(at.Line(), "the %s generator asks a server, so its Applications are not known", kind)
	}
	if f == nil {
		f = s.chargeParams(len(paramSets), 0, at)
	}
	if f != nil {
		return nil, f
	}
	return s.applyPostSelector(paramSets, selector, at, deciding)
}

// generateChild runs a generator within a matrix or a merge.
func (s *renderState) generateChild(written, g *argo.Generator, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	kinds := kindsOf(g)
	if len(kinds) != 1 {
		return nil, failf(at.Line(), "each entry of a matrix or a merge needs exactly one generator, and this has %d", len(kinds))
	}
	return s.generate(written, g, kinds[0].name, at, deciding)
}

// chargeParams refuses too many parameter sets, and charges for the parameters of a new one.
func (s *renderState) chargeParams(paramSets, parameters int, at manifest.Location) *renderError {
	if paramSets > maxParamSets {
		return failf(at.Line(), "the generator is %w of %d sets of parameters; narrow it or split the set", manifest.ErrLimit, maxParamSets)
	}
	return failed(at.Line(), cmp.Or(s.engine.Keep(parameterBytes*parameters), s.engine.SpendOnSet(expand.Step)))
}

func (s *renderState) fromList(g *argo.List, at manifest.Location) ([]paramSet, *renderError) {
	var paramSets []paramSet
	for i, element := range g.Elements {
		at := at.Key("elements").Index(i)
		var params expand.Params
		if err := json.Unmarshal(element.Raw, &params); err != nil {
			return nil, failf(at.Line(), "a list element must be a map")
		}
		if err := s.engine.SpendOnSet(parseWorkPerByte * len(element.Raw)); err != nil {
			return nil, failed(at.Line(), err)
		}
		if !s.set.spec.GoTemplate {
			var f *renderError
			if params, f = stringParams(params, at); f != nil {
				return nil, f
			}
		}
		paramSets = append(paramSets, paramSet{params: params})
	}
	if g.ElementsYAML != "" {
		var elements []expand.Params
		if err := s.parseYAML(g.ElementsYAML, &elements); err != nil {
			return nil, failf(at.Key("elementsYaml").Line(), "elementsYaml must be a list of maps: %w", err)
		}
		for _, params := range elements {
			paramSets = append(paramSets, paramSet{params: params})
		}
	}
	return paramSets, nil
}

func (s *renderState) parseYAML(text string, target any) error {
	if err := s.engine.SpendOnSet(parseWorkPerByte * len(text)); err != nil {
		return err
	}
	bytes, err := manifest.Measure(text)
	if err == nil {
		err = s.engine.SpendOnSet(parseWorkPerByte * bytes)
	}
	if err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), target)
}

// stringParams makes the old syntax's parameters of a list element.
func stringParams(element expand.Params, at manifest.Location) (expand.Params, *renderError) {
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

// addValues adds a generator's values to each of its parameter sets. No value sees another.
func (s *renderState) addValues(paramSets []paramSet, values map[string]string, at manifest.Location) *renderError {
	if len(values) == 0 {
		return nil
	}
	c := compiler{renderState: s}
	names := slices.Sorted(maps.Keys(values))
	keys, texts := make([]string, len(names)), make([]func(*trace) (string, *renderError), len(names))
	for i, name := range names {
		keys[i] = "values." + name
		texts[i] = c.text(values[name], fieldRef{Location: at.Key("values").Key(name), path: keys[i]})
	}
	for i := range paramSets {
		r := &paramSets[i]
		s.engine.Begin()
		f := failed(at.Line(), s.engine.CheckOptions())
		if f != nil {
			return f
		}
		t, expanded := trace{params: r.params, cluster: r.cluster}, make(map[string]string, len(names))
		for i, name := range names {
			if expanded[name], f = texts[i](&t); f != nil {
				return f.attributeTo(r.cluster)
			}
		}
		var err error
		if r.params, err = s.engine.Detach(r.params); err != nil {
			return failed(at.Line(), err)
		}
		r.missing = t.missing
		if s.set.spec.GoTemplate {
			r.params["values"] = expanded
		} else {
			for i, name := range names {
				r.params[keys[i]] = expanded[name]
			}
		}
		if f := s.chargeParams(0, len(names), at); f != nil {
			return f
		}
	}
	return nil
}

// flatten gives each leaf of some parameters a key with dots, and its value as text. As in Argo CD, a cluster's
// labels, its annotations and a generator's values are one leaf each under goTemplate.
func (s *renderState) flatten(params expand.Params, add func(key, value string)) error {
	var walk func(key string, value any) error
	walk = func(key string, value any) error {
		if err := s.engine.SpendOnSet(len(key) + parseWorkPerByte); err != nil {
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
			text := stringOf(value)
			add(key[1:], text)
			return s.engine.SpendOnSet(len(text) + parseWorkPerByte*len(key))
		}
		return nil
	}
	return walk("", params)
}

func stringOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint(value)
}
