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

func (s *rendering) matrix(g *argo.Matrix, at manifest.Place, deciding bool) ([]row, *fault) {
	if len(g.Generators) != 2 {
		return nil, failf(at.Line(), "a matrix needs exactly two generators, and this has %d", len(g.Generators))
	}
	first, second := &g.Generators[0], &g.Generators[1]
	firsts, f := s.child(first, first, at.Key("generators").Index(0), deciding)
	if f != nil {
		return nil, f
	}
	secondAt := at.Key("generators").Index(1)
	c := compiler{rendering: s}
	fill := compileAs(&c, second, secondAt)
	if f := failed(at.Line(), s.engine.SpendOnSet(expand.Step*c.values)); f != nil {
		return nil, f
	}

	var rows []row
	for _, a := range firsts {
		seconds, f := s.secondHalf(&a, second, fill, c.bytes, secondAt, deciding)
		switch {
		case f != nil && f.kind == NotChecked:
			// Another cluster may name a repository that is here.
			s.report(f)
			continue
		case f != nil:
			return nil, f
		}
		if f := s.admit(len(rows)+len(seconds), 0, at); f != nil {
			return nil, f
		}
		for _, b := range seconds {
			params, err := s.pair(a.params, b.params)
			if err != nil {
				return nil, failed(at.Line(), err).from(row{cluster: cmp.Or(a.cluster, b.cluster)})
			}
			if f := s.admit(0, len(params)+len(a.members)+len(b.members)+noteWeight*(len(a.missing)+len(b.missing)), at); f != nil {
				return nil, f
			}
			rows = append(rows, joined(a, b, params))
		}
	}
	return rows, nil
}

// noteWeight is the memory of a note, in parameters.
const noteWeight = 4

// secondHalf runs a matrix's second generator, expanded with one row of the first.
func (s *rendering) secondHalf(a *row, written *argo.Generator, fill func(*trace) (*argo.Generator, *fault), bytes int, at manifest.Place, deciding bool) ([]row, *fault) {
	g := written
	t := trace{params: a.params, cluster: a.cluster}
	if len(a.params) > 0 {
		s.engine.Begin()
		f := failed(at.Line(), cmp.Or(s.engine.CheckOptions(), s.engine.SpendOnSet(bytes)))
		if f == nil {
			g, f = fill(&t)
		}
		if f != nil {
			return nil, f.from(row{cluster: a.cluster})
		}
		var err error
		if a.params, err = s.engine.Detach(a.params); err != nil {
			return nil, failed(at.Line(), err)
		}
	}
	rows, f := s.child(written, g, at, deciding)
	if f != nil {
		return nil, f.from(row{cluster: a.cluster, missing: t.missing})
	}
	a.missing, a.retyped = slices.Concat(a.missing, t.missing), slices.Concat(a.retyped, t.retyped)
	for _, n := range t.missing {
		// No Application will carry this note.
		if len(rows) == 0 && n.printed && n.via == "" && isPublished(n.Key) {
			err := fmt.Errorf("the generator reads %s, which is absent, and then yields nothing", n.Key)
			s.report(&fault{kind: Warning, line: n.Position.Line, cluster: a.cluster, key: n.Key, err: err})
		}
	}
	return rows, nil
}

func joined(a, b row, params expand.Params) row {
	return row{
		params: params, cluster: cmp.Or(a.cluster, b.cluster), members: slices.Concat(a.members, b.members),
		missing: slices.Concat(a.missing, b.missing), retyped: slices.Concat(a.retyped, b.retyped),
	}
}

// pair joins the parameters of a matrix's halves. With goTemplate the first wins; without, they must agree.
func (s *rendering) pair(a, b expand.Params) (expand.Params, error) {
	both := make(expand.Params, len(a)+len(b))
	if s.set.spec.GoTemplate {
		return both, cmp.Or(s.mergeNested(&both, b), s.mergeNested(&both, a))
	}
	var clashes []string
	for _, half := range []expand.Params{a, b} {
		for key, value := range half {
			if _, ok := value.(string); !ok {
				text := asText(value)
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
		return nil, fmt.Errorf("both generators of the matrix set %s, to %.100q and %.100q; rename one", key, asText(a[key]), asText(b[key]))
	}
	return both, nil
}

// mergeNested uses Argo CD's own library on maps of the same types, and so shares its oddities.
func (s *rendering) mergeNested(into *expand.Params, from expand.Params) error {
	if err := s.engine.SpendOnSet(expand.Step * entries(from)); err != nil {
		return err
	}
	if err := recovering(func() error { return mergo.Merge(into, from, mergo.WithOverride) }); err != nil {
		return fmt.Errorf("the generators' parameters cannot be merged (do a list and another generator both set values?): %w", err)
	}
	return nil
}

// entries counts what a merge may visit.
func entries(params expand.Params) int {
	count := len(params)
	for _, value := range params {
		switch value := value.(type) {
		case expand.Params:
			count += entries(value)
		case map[string]string:
			count += len(value) / 4
		}
	}
	return count
}

func (s *rendering) merge(g *argo.Merge, at manifest.Place, deciding bool) ([]row, *fault) {
	if len(g.Generators) < 2 {
		return nil, failf(at.Line(), "a merge needs two or more generators, and this has %d", len(g.Generators))
	}
	if len(g.MergeKeys) == 0 {
		return nil, failf(at.Key("mergeKeys").Line(), "a merge needs mergeKeys")
	}
	var base []row
	var index map[string]int
	for i := range g.Generators {
		child, at := &g.Generators[i], at.Key("generators").Index(i)
		unchecked := s.unchecked
		rows, f := s.child(child, child, at, deciding && i == 0)
		if f == nil && i > 0 && s.unchecked > unchecked {
			f = notCheckedf(at.Line(), "part of this generator is not known, and so neither is the merge")
		}
		if f != nil {
			return nil, f
		}
		byKey, keys, f := s.byMergeKey(rows, g.MergeKeys, at)
		if f != nil {
			return nil, f
		}
		if i == 0 {
			base, index = rows, byKey
			continue
		}
		for j, override := range rows {
			if k, ok := index[keys[j]]; ok {
				if f := s.override(&base[k], override, at); f != nil {
					return nil, f
				}
			}
		}
	}
	return base, nil
}

func (s *rendering) override(base *row, override row, at manifest.Place) *fault {
	var err error
	if s.set.spec.GoTemplate {
		err = s.mergeNested(&base.params, override.params)
	} else {
		err = recovering(func() error { maps.Copy(base.params, override.params); return nil })
	}
	if err != nil {
		return failed(at.Line(), err).from(row{cluster: base.cluster})
	}
	// The override's name replaces the base's, so the row is now that cluster's.
	cluster := cmp.Or(override.cluster, base.cluster)
	*base = joined(*base, override, base.params)
	base.cluster = cluster
	return s.admit(0, len(base.members)+noteWeight*len(base.missing), at)
}

func (s *rendering) byMergeKey(rows []row, mergeKeys []string, at manifest.Place) (index map[string]int, keys []string, _ *fault) {
	index = make(map[string]int, len(rows))
	values := expand.Params{}
	for i, r := range rows {
		for _, name := range mergeKeys {
			values[name] = r.params[name]
		}
		key, err := json.Marshal(values)
		if err = cmp.Or(err, s.engine.Keep(len(key)+len(mergeKeys))); err != nil {
			return nil, nil, failed(at.Line(), err)
		}
		if earlier, ok := index[string(key)]; ok {
			who := "two sets of parameters"
			if other := rows[earlier].cluster; other != "" && r.cluster != "" && other != r.cluster {
				who = fmt.Sprintf("the clusters %s and %s", other, r.cluster)
			}
			return nil, nil, failf(at.Line(), "%s have the same merge key %.200s; mergeKeys must tell them apart, and name parameters of the top level", who, key)
		}
		index[string(key)] = i
		keys = append(keys, string(key))
	}
	return index, keys, nil
}
