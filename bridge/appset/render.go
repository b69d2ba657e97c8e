package appset

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"dario.cat/mergo"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/checkout"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A Renderer stands for one Argo CD. Several goroutines may use it at once.
type Renderer struct {
	clusters []registered
	git      func(repoURL, revision string) fs.FS

	mu    sync.Mutex // guards trees
	trees map[[2]string]*checkout.Tree
}

// NewRenderer returns a renderer for the clusters that are registered with one Argo CD.
//
// For a Git generator it asks git for the root of that repository. Where git is nil or returns nil, the generator
// is not checked.
func NewRenderer(clusters []Cluster, git func(repoURL, revision string) fs.FS) *Renderer {
	r := &Renderer{git: git, trees: map[[2]string]*checkout.Tree{}}
	for _, cluster := range clusters {
		r.clusters = append(r.clusters, register(cluster))
	}
	return r
}

// A Result is what one set generates.
type Result struct {
	// Applications are those that could be rendered. Argo CD applies none of them while a problem is [Failed].
	Applications []*Application
	// Matches has an entry for each cluster, in the order given.
	Matches  []Match
	Problems []Problem
}

// Render generates a set's Applications. Where Argo CD's order is random, this one's is fixed.
func (r *Renderer) Render(set *Set) Result {
	s := &rendering{
		Renderer: r, set: set, engine: expand.New(set.spec.GoTemplate, set.spec.GoTemplateOptions),
		reported: map[Problem]bool{}, judged: map[judgement]bool{}, readings: map[string]reading{},
		files: map[gitFile][]byte{}, listed: map[[2]string]bool{},
	}
	s.Matches = make([]Match, len(r.clusters))
	for i, cluster := range r.clusters {
		s.Matches[i].Cluster = cluster.Name
	}
	for i := 0; i < len(set.spec.Generators) && !s.refused; i++ {
		s.generator(&set.spec.Generators[i], set.at.Key("generators").Index(i))
	}
	return s.Result
}

// A rendering is the state of one call of Render.
type rendering struct {
	*Renderer
	Result
	set    *Set
	engine *expand.Engine
	// refused says that a limit was passed, after which nothing more is tried.
	refused bool
	// unchecked counts the reports of what is not checked.
	unchecked int

	reported map[Problem]bool
	judged   map[judgement]bool
	readings map[string]reading
	files    map[gitFile][]byte
	listed   map[[2]string]bool
	patched  patchMemo
}

func (s *rendering) position(line int) Position { return Position{s.set.Position.File, line} }

func (s *rendering) report(f *fault) {
	problem := Problem{Kind: f.kind, Position: s.position(f.line), Set: s.set.Name, Cluster: f.cluster, Key: f.key, Message: f.err.Error()}
	if errors.Is(f.err, manifest.ErrLimit) {
		if s.refused {
			return
		}
		s.refused, problem.Kind, problem.Key = true, Failed, ""
	}
	if f.kind == NotChecked {
		s.unchecked++
	}
	if !s.reported[problem] {
		s.reported[problem] = true
		s.Problems = append(s.Problems, problem)
	}
}

// generator renders an entry of spec.generators, which may hold several kinds. If one fails, all do.
func (s *rendering) generator(g *argo.Generator, at manifest.Place) {
	kinds := kindsOf(g)
	rows := make([][]row, len(kinds))
	if _, f := s.postSelector(g, at); f != nil {
		s.report(f)
		return
	}
	for i, kind := range kinds {
		var f *fault
		if rows[i], f = s.generate(g, g, kind.name, at, true); f != nil {
			if s.report(f); f.kind == Failed {
				return
			}
		}
	}
	for i, kind := range kinds {
		if kind.template != nil {
			s.applications(*kind.template, at.Path(kind.name+".template"), rows[i])
		}
	}
}

func (s *rendering) applications(override *argo.Template, at manifest.Place, rows []row) {
	template := s.set.spec.Template
	at = at.Over(s.set.at.Key("template"))
	if override != nil {
		var err error
		if template, err = overlay(override, template); err != nil {
			s.report(failf(at.Line(), "merging the generator's template: %w", err))
			return
		}
	}
	b := &blueprint{template: template, at: at}
	c := compiler{rendering: s, inspect: true}
	b.fill = compileAs(&c, template, at)
	b.bytes = c.bytes
	if f := failed(at.Line(), s.engine.SpendOnSet(expand.Step*c.values)); f != nil {
		s.report(f)
	}
	if patch := s.set.spec.TemplatePatch; patch != nil {
		b.patch = c.text(*patch, s.set.at.Key("templatePatch"), patchField)
	}
	if len(rows) == 0 {
		// Argo CD will stumble on these once a cluster matches.
		for _, f := range c.faults {
			f.kind = Warning
			s.report(f)
		}
	}
	for _, source := range rows {
		if s.refused {
			return
		}
		for _, i := range source.members {
			s.Matches[i].Matched = true
		}
		application, f := s.application(b, source)
		if f != nil {
			s.report(f.from(row{cluster: source.cluster}))
			continue
		}
		s.Applications = append(s.Applications, application)
	}
}

// overlay fills in what a generator's template leaves empty.
func overlay(override *argo.Template, base argo.Template) (merged argo.Template, err error) {
	// The merge writes into its first argument, which must not be the set's own.
	data, err := json.Marshal(override)
	if err != nil {
		return merged, err
	}
	if err := json.Unmarshal(data, &merged); err != nil {
		return merged, err
	}
	err = mergo.Merge(&merged, base)
	return merged, err
}

// A blueprint is a compiled template.
type blueprint struct {
	template argo.Template
	at       manifest.Place
	// bytes is the size of the template, of which each Application is a copy.
	bytes int
	fill  func(*trace) (argo.Template, *fault)
	patch func(*trace) (string, *fault)
}

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// About how much memory an Application takes beyond its text, and each of its findings.
const (
	applicationBytes = 1024
	noteBytes        = 256
)

func (s *rendering) application(b *blueprint, source row) (*Application, *fault) {
	s.engine.Begin()
	t := &trace{params: source.params, cluster: source.cluster, missing: slices.Clone(source.missing), retyped: slices.Clip(source.retyped)}
	template := b.template
	var f *fault
	// Without parameters Argo CD takes the template as it is.
	if len(source.params) > 0 {
		if f = failed(b.at.Line(), s.engine.CheckOptions()); f != nil {
			return nil, f
		}
		if template, f = b.fill(t); f != nil {
			return nil, f
		}
		if len(template.Metadata.Finalizers) == 0 && !s.set.spec.SyncPolicy.PreserveResourcesOnDeletion {
			template.Metadata.Finalizers = []string{resourcesFinalizer}
		}
	}
	a := &Application{Set: s.set, Cluster: source.cluster, at: b.at}
	object := &a.object
	meta := template.Metadata
	object.Metadata.Name, object.Metadata.Labels, object.Metadata.Annotations = meta.Name, meta.Labels, meta.Annotations
	object.Metadata.Finalizers, object.Spec = meta.Finalizers, template.Spec
	if b.patch != nil {
		line := s.set.at.Key("templatePatch").Line()
		if f = failed(line, s.engine.CheckOptions()); f != nil {
			return nil, f
		}
		patch, f := b.patch(t)
		if f != nil {
			return nil, f
		}
		if err := s.applyPatch(object, patch); err != nil {
			return nil, failf(line, "templatePatch cannot be applied: %w", err).from(row{missing: t.missing})
		}
	}
	object.APIVersion, object.Kind, object.Metadata.Namespace = apiVersion, "Application", s.set.Namespace
	notes := len(t.missing) + len(t.retyped)
	if err := cmp.Or(s.engine.Keep(applicationBytes+b.bytes+noteBytes*notes), s.engine.SpendOnSet(notes*notes), a.summarise(), t.conclude(a)); err != nil {
		return nil, failed(b.at.Line(), err)
	}
	return a, nil
}
