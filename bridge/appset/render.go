package appset

import (
	"errors"
	"io/fs"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/checkout"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A Renderer stands for one Argo CD. Several goroutines may use it at once.
type Renderer struct {
	clusters []clusterParams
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
		r.clusters = append(r.clusters, newClusterParams(cluster))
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
	s, _ := set.statePool.Get().(*renderState)
	if s == nil {
		s = &renderState{set: set, engine: expand.New(set.spec.GoTemplate, set.spec.GoTemplateOptions), templates: map[**argo.Template]*compiledTemplate{}}
	}
	s.engine.Restart()
	s.renderCall = renderCall{
		Renderer: r, reported: map[Problem]bool{}, recorded: map[requirementKey]bool{}, parsedValues: map[string]parsedValue{},
		files: map[gitFile][]byte{}, listed: map[[2]string]bool{},
	}
	s.Matches = make([]Match, len(r.clusters))
	for i, cluster := range r.clusters {
		s.Matches[i].Cluster = cluster.Name
	}
	for i := 0; i < len(set.spec.Generators) && !s.refused; i++ {
		s.renderGenerator(&set.spec.Generators[i], set.at.Key("generators").Index(i))
	}
	if err := s.engine.Refusal(); err != nil {
		s.report(failed(set.Position.Line, err))
	}
	result := s.Result
	// A refusal may have left templates half compiled.
	if !s.refused {
		s.renderCall = renderCall{}
		set.statePool.Put(s)
	}
	return result
}

// A renderState is a set's compiled templates, which serve one call of Render at a time. They are kept because a
// fleet of standalone clusters renders each set once for every cluster. Work is charged as if nothing were kept,
// so that no limit depends on what came before.
type renderState struct {
	set       *Set
	engine    *expand.Engine
	templates map[**argo.Template]*compiledTemplate
	lastPatch patchCache
	renderCall
}

// A renderCall is the state of one call of Render.
type renderCall struct {
	*Renderer
	Result
	// refused says that a limit was passed, after which nothing more is tried.
	refused bool
	// unchecked counts the reports of what is not checked.
	unchecked int

	reported     map[Problem]bool
	recorded     map[requirementKey]bool
	parsedValues map[string]parsedValue
	files        map[gitFile][]byte
	listed       map[[2]string]bool
}

func (s *renderState) position(line int) Position { return Position{s.set.Position.File, line} }

func (s *renderState) report(f *renderError) {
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

// renderGenerator renders an entry of spec.generators, which may hold several kinds. If one fails, all do.
func (s *renderState) renderGenerator(g *argo.Generator, at manifest.Location) {
	kinds := kindsOf(g)
	paramSets := make([][]paramSet, len(kinds))
	if _, f := s.postSelector(g, at); f != nil {
		s.report(f)
		return
	}
	for i, kind := range kinds {
		var f *renderError
		if paramSets[i], f = s.generate(g, g, kind.name, at, true); f != nil {
			if s.report(f); f.kind == Failed {
				return
			}
		}
	}
	for i, kind := range kinds {
		if kind.template != nil {
			s.renderApplications(kind.template, at.Path(kind.name+".template"), paramSets[i])
		}
	}
}

func (s *renderState) renderApplications(override **argo.Template, at manifest.Location, paramSets []paramSet) {
	compiled, f := s.compileTemplate(override, at)
	if f != nil {
		s.report(f)
		return
	}
	if len(paramSets) == 0 {
		// Argo CD will stumble on these once a cluster matches.
		for _, f := range compiled.parseErrors {
			f.kind = Warning
			s.report(f)
		}
	}
	for _, source := range paramSets {
		if s.refused {
			return
		}
		for _, i := range source.clusterIndexes {
			s.Matches[i].Matched = true
		}
		application, f := s.renderApplication(compiled, source)
		if f != nil {
			s.report(f.attributeTo(source.cluster))
			continue
		}
		s.Applications = append(s.Applications, application)
	}
}
