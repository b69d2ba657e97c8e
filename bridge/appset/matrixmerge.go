package appset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

func (s *renderState) matrix(g *argo.Matrix, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	if len(g.Generators) != 2 {
		return nil, failf(at.Line(), "a matrix needs exactly two generators, and this has %d", len(g.Generators))
	}
	first, second := &g.Generators[0], &g.Generators[1]
	firsts, f := s.generateChild(first, first, at.Key("generators").Index(0), deciding)
	if f != nil {
		return nil, f
	}
	secondAt := at.Key("generators").Index(1)
	c := compiler{renderState: s}
	fill := compileAs(&c, second, secondAt)
	if f := failed(at.Line(), s.engine.SpendOnSet(expand.Step*c.values)); f != nil {
		return nil, f
	}

	var paramSets []paramSet
	for _, a := range firsts {
		seconds, f := s.runSecondGenerator(&a, second, fill, c.bytes, secondAt, deciding)
		switch {
		case f != nil && f.kind == NotChecked:
			// Another cluster may name a repository that is here.
			s.report(f)
			continue
		case f != nil:
			return nil, f
		}
		if f := s.chargeParams(len(paramSets)+len(seconds), 0, at); f != nil {
			return nil, f
		}
		for _, b := range seconds {
			params, err := s.combineParams(a.params, b.params)
			if err != nil {
				return nil, failed(at.Line(), err).attributeTo(cmp.Or(a.cluster, b.cluster))
			}
			if f := s.chargeParams(0, len(params)+len(a.clusterIndexes)+len(b.clusterIndexes)+missingReadWeight*(len(a.missing)+len(b.missing)), at); f != nil {
				return nil, f
			}
			paramSets = append(paramSets, joinParamSets(a, b, params))
		}
	}
	return paramSets, nil
}

// missingReadWeight is the memory of a missingRead, in parameters.
const missingReadWeight = 4

// runSecondGenerator runs a matrix's second generator, expanded with one parameter set of the first.
func (s *renderState) runSecondGenerator(a *paramSet, written *argo.Generator, fill func(*trace) (*argo.Generator, *renderError), bytes int, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	g := written
	t := trace{params: a.params, cluster: a.cluster}
	if len(a.params) > 0 {
		s.engine.Begin()
		f := failed(at.Line(), cmp.Or(s.engine.CheckOptions(), s.engine.SpendOnSet(bytes)))
		if f == nil {
			g, f = fill(&t)
		}
		if f != nil {
			return nil, f.attributeTo(a.cluster)
		}
		var err error
		if a.params, err = s.engine.Detach(a.params); err != nil {
			return nil, failed(at.Line(), err)
		}
	}
	paramSets, f := s.generateChild(written, g, at, deciding)
	if f != nil {
		return nil, f.attributeTo(a.cluster, t.missing...)
	}
	a.missing, a.retyped = slices.Concat(a.missing, t.missing), slices.Concat(a.retyped, t.retyped)
	for _, missing := range t.missing {
		// No Application will carry this finding.
		if len(paramSets) == 0 && missing.printed && missing.via == "" && isMetadataKey(missing.Key) {
			err := fmt.Errorf("the generator reads %s, which is absent, and then yields nothing", missing.Key)
			s.report(&renderError{kind: Warning, line: missing.Position.Line, cluster: a.cluster, key: missing.Key, err: err})
		}
	}
	return paramSets, nil
}

func joinParamSets(a, b paramSet, params expand.Params) paramSet {
	return paramSet{
		params: params, cluster: cmp.Or(a.cluster, b.cluster), clusterIndexes: slices.Concat(a.clusterIndexes, b.clusterIndexes),
		missing: slices.Concat(a.missing, b.missing), retyped: slices.Concat(a.retyped, b.retyped),
	}
}

// combineParams joins the parameters of a matrix's halves. With goTemplate the first wins; without, they must agree.
func (s *renderState) combineParams(a, b expand.Params) (expand.Params, error) {
	both := make(expand.Params, len(a)+len(b))
	if s.set.spec.GoTemplate {
		return both, cmp.Or(s.mergeNested(&both, b), s.mergeNested(&both, a))
	}
	var clashes []string
	for _, half := range []expand.Params{a, b} {
		for key, value := range half {
			if _, ok := value.(string); !ok {
				text := stringOf(value)
				if err := s.engine.Keep(len(text)); err != nil {
					return nil, err
				}
				value = text
			}
			if earlier, ok := both[key]; ok && earlier != value {
				clashes = append(clashes, key)
			}
			both[key] = value
		}
	}
	if len(clashes) > 0 {
		key := slices.Min(clashes)
		return nil, fmt.Errorf("both generators of the matrix set %s, to %.100q and %.100q; rename one", key, stringOf(a[key]), stringOf(b[key]))
	}
	return both, nil
}

// mergeNested uses Argo CD's own library on maps of the same types, and so shares its oddities.
func (s *renderState) mergeNested(into *expand.Params, from expand.Params) error {
	if err := s.engine.SpendOnSet(expand.Step * countEntries(from)); err != nil {
		return err
	}
	if err := catchPanic(func() error { return mergo.Merge(into, from, mergo.WithOverride) }); err != nil {
		return fmt.Errorf("the generators' parameters cannot be merged (do a list and another generator both set values?): %w", err)
	}
	return nil
}

// countEntries counts what a merge may visit.
func countEntries(params expand.Params) int {
	count := len(params)
	for _, value := range params {
		switch value := value.(type) {
		case expand.Params:
			count += countEntries(value)
		case map[string]string:
			count += len(value) / 4
		}
	}
	return count
}

func (s *renderState) merge(g *argo.Merge, at manifest.Location, deciding bool) ([]paramSet, *renderError) {
	if len(g.Generators) < 2 {
		return nil, failf(at.Line(), "a merge needs two or more generators, and this has %d", len(g.Generators))
	}
	if len(g.MergeKeys) == 0 {
		return nil, failf(at.Key("mergeKeys").Line(), "a merge needs mergeKeys")
	}
	var base []paramSet
	var index map[string]int
	for i := range g.Generators {
		child, at := &g.Generators[i], at.Key("generators").Index(i)
		unchecked := s.unchecked
		paramSets, f := s.generateChild(child, child, at, deciding && i == 0)
		if f == nil && i > 0 && s.unchecked > unchecked {
			f = notCheckedf(at.Line(), "part of this generator is not known, and so neither is the merge")
		}
		if f != nil {
			return nil, f
		}
		byKey, keys, f := s.byMergeKey(paramSets, g.MergeKeys, at)
		if f != nil {
			return nil, f
		}
		if i == 0 {
			base, index = paramSets, byKey
			continue
		}
		for j, override := range paramSets {
			if k, ok := index[keys[j]]; ok {
				if f := s.override(&base[k], override, at); f != nil {
					return nil, f
				}
			}
		}
	}
	return base, nil
}

func (s *renderState) override(base *paramSet, override paramSet, at manifest.Location) *renderError {
	var err error
	if s.set.spec.GoTemplate {
		err = s.mergeNested(&base.params, override.params)
	} else {
		err = catchPanic(func() error { maps.Copy(base.params, override.params); return nil })
	}
	if err != nil {
		return failed(at.Line(), err).attributeTo(base.cluster)
	}
	// The override's name replaces the base's, so the parameter set is now that cluster's.
	cluster := cmp.Or(override.cluster, base.cluster)
	*base = joinParamSets(*base, override, base.params)
	base.cluster = cluster
	return s.chargeParams(0, len(base.clusterIndexes)+missingReadWeight*len(base.missing), at)
}

func (s *renderState) byMergeKey(paramSets []paramSet, mergeKeys []string, at manifest.Location) (index map[string]int, keys []string, _ *renderError) {
	index = make(map[string]int, len(paramSets))
	values := expand.Params{}
	for i, r := range paramSets {
		for _, name := range mergeKeys {
			values[name] = r.params[name]
		}
		key, err := json.Marshal(values)
		if err = cmp.Or(err, s.engine.Keep(len(key)+len(mergeKeys))); err != nil {
			return nil, nil, failed(at.Line(), err)
		}
		if earlier, ok := index[string(key)]; ok {
			who := "two sets of parameters"
			if other := paramSets[earlier].cluster; other != "" && r.cluster != "" && other != r.cluster {
				who = fmt.Sprintf("the clusters %s and %s", other, r.cluster)
			}
			return nil, nil, failf(at.Line(), "%s have the same merge key %.200s; mergeKeys must tell them apart, and name parameters of the top level", who, key)
		}
		index[string(key)] = i
		keys = append(keys, string(key))
	}
	return index, keys, nil
}
