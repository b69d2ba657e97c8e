package render

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"k8s.io/client-go/util/workqueue"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// Options say where the GitOps repository is.
type Options struct {
	// Repo is a folder or a file. If it is empty, Dir is used, if that has a root's folder.
	Repo, Dir string
	// Only names a stack. The clusters that do not share its engine then get no units, which saves their time.
	Only string
	// Store has other revisions, other repositories and charts.
	Store *source.Store
	// Lazy leaves charts to be rendered by Complete.
	Lazy bool
	// Open opens Repo or Dir in place of source.Open, such as at a revision. It may be nil.
	Open func(name string) (*source.Repository, error)
}

// Fleet returns what some clusters will run. The error is for a repository that cannot be opened.
func Fleet(clusters []*inventory.Cluster, o Options) (fleet *model.Fleet, err error) {
	if o.Open == nil {
		o.Open = source.Open
	}
	repo, err := o.Open(cmp.Or(o.Repo, o.Dir))
	if err != nil {
		return nil, err
	}
	if o.Store == nil {
		o.Store = source.NewStore(context.Background(), source.Options{})
		defer func() { _ = o.Store.Close() }() // It only stops processes.
	}
	fleet = model.NewFleet(clusters)
	if o.Repo != "" || slices.ContainsFunc(fleet.Groups, func(g *model.Group) bool { return !repo.Layout(g.Clusters[0].RootRepo()).Partial() }) {
		(&renderer{fleet: fleet, repo: repo, store: o.Store, usage: valuefiles.New(), roots: map[source.Layout]*argocd.Root{}}).run(o.Only)
		if !o.Lazy {
			var units []*model.Unit
			for _, c := range fleet.Clusters {
				units = append(units, c.AllUnits()...)
			}
			Complete(units)
		}
	} else {
		fleet.NoteNotGiven(model.Repository, model.Offline, origin.Place{}, "the contract with the GitOps repository; name a checkout of it with --repo")
	}
	return fleet, repo.Close()
}

// An engine renders what one root syncs.
type engine interface {
	// Parts is the number of things to render, which can be done in parallel.
	Parts() int
	Render(part int)
	// Next moves on to the parts that follow from those, and reports whether there are any.
	Next() bool
	// Finish gives its group the units, and its clusters their gaps and selections. Engines finish one at a time.
	Finish(*valuefiles.Usage)
}

type renderer struct {
	fleet *model.Fleet
	repo  *source.Repository
	store *source.Store
	usage *valuefiles.Usage
	// roots are Argo CD's, which most of a fleet's groups share.
	roots map[source.Layout]*argocd.Root
}

func (r *renderer) run(only string) {
	var engines []engine
	for _, group := range r.groups(only) {
		engines = append(engines, r.engines(group)...)
	}
	for active := slices.Clone(engines); len(active) > 0; {
		renderParts(active)
		active = slices.DeleteFunc(active, func(e engine) bool { return !e.Next() })
	}
	for _, e := range engines {
		e.Finish(r.usage)
	}
	for _, group := range r.fleet.Groups {
		for _, u := range group.Units {
			if u.Owner.Units = append(u.Owner.Units, u); u.Target != nil {
				u.Target.Deployed = append(u.Target.Deployed, u)
			}
		}
		for _, c := range group.Clusters {
			slices.SortStableFunc(c.Units, func(a, b *model.Unit) int { return cmp.Compare(a.Name, b.Name) })
		}
	}
	r.usage.Finish(r.fleet, r.repo)
}

func renderParts(engines []engine) {
	parts := 0
	for _, e := range engines {
		parts = max(parts, e.Parts())
	}
	// Part by part, since the engines mostly have the same sets, and a set is quicker to render again at once.
	inParallel(parts*len(engines), func(i int) {
		if e, part := engines[i%len(engines)], i/len(engines); part < e.Parts() {
			e.Render(part)
		}
	})
}

func inParallel(n int, do func(int)) {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), n, do)
}

// groups returns the group of a stack or, if it is in none, all.
func (r *renderer) groups(stack string) []*model.Group {
	for _, own := range r.fleet.Groups {
		if slices.ContainsFunc(own.Clusters, func(c *model.Cluster) bool { return c.Stack == stack }) {
			// What the others read follows from the ApplicationSets' text only if they have the same ones.
			r.usage.Unsure = slices.ContainsFunc(r.fleet.Groups, func(g *model.Group) bool {
				a, b := g.Clusters[0].RootRepo(), own.Clusters[0].RootRepo()
				return g != own && (g.Clusters[0].Engine == inventory.Flux || a.Basepath+a.Path != b.Basepath+b.Path)
			})
			return []*model.Group{own}
		}
	}
	return r.fleet.Groups
}

func (r *renderer) engines(group *model.Group) (engines []engine) {
	if group.Clusters[0].Engine == inventory.Flux {
		for _, c := range group.Clusters {
			if len(c.RootPaths) > 0 {
				r.fleet.GivenDir, r.fleet.RepoDir = r.repo.Dir, r.repo.Dir
				engines = append(engines, flux.NewBare(group, c, r.repo, r.store))
			} else {
				engines = append(engines, flux.New(group, c, r.findRoot(c), r.repo, r.store))
			}
		}
		return engines
	}
	return []engine{argocd.New(r.fleet, group, r.argoCDRoot(group.Clusters[0]), r.repo, r.store)}
}

func (r *renderer) argoCDRoot(c *model.Cluster) *argocd.Root {
	if len(c.RootPaths) > 0 {
		r.fleet.GivenDir, r.fleet.RepoDir = r.repo.Dir, r.repo.Dir
		return argocd.LoadPaths(r.store, r.repo, c.RootPaths, c.Version)
	}
	l := r.findRoot(c)
	if r.roots[l] == nil {
		r.roots[l] = argocd.Load(l)
		r.fleet.Unread = append(r.fleet.Unread, r.roots[l].Unread...)
	}
	return r.roots[l]
}

// findRoot finds the folder that a cluster's root syncs, at the revision that it does, and notes if it is not where the settings put it.
func (r *renderer) findRoot(c *model.Cluster) source.Layout {
	named := c.RootRepo()
	repo, err := r.store.At(r.repo, named.Revision)
	l, whole, place, where := repo.Layout(named), path.Join(named.Basepath, named.Path), origin.Place{File: c.File}, repo.Place(".", 0).Where()
	switch {
	case errors.Is(err, source.ErrNoRevision):
		r.fleet.NoteNoRevision(r.repo.Place(".", 0), named.Revision)
	case err != nil:
		c.NoteUnread(model.FindRoot, model.Offline, place, "the work tree was read in the place of %s: %v", named.Revision, err)
	}
	// A tag cannot say which of the work tree's value files will be read.
	if repo == r.repo {
		r.usage.AddRoot(l, named.Basepath)
	}
	// Only a whole checkout shows that the engine would not find it either.
	cause := func(otherwise model.Cause) model.Cause {
		if r.repo.IsCheckout && named.URL != "" && c.HasRoot() {
			return model.Fails
		}
		return otherwise
	}
	switch l.Fit {
	case source.Stream:
		r.fleet.NoteNotGiven(model.Repository, model.Offline, r.repo.Place("", 0), "only ApplicationSets were given, and not the value files and overlays that they name")
		return l
	case source.NoBasepath:
		c.NoteUnread(model.FindRoot, cause(model.Suspect), place,
			"the root syncs %s, but %s has %s with no %s above it; check gitops.repos.addons.basepath", whole, where, named.Path, named.Basepath)
	case source.Missing:
		c.NoteNotGiven(model.Repository, cause(model.Offline), place, "the root syncs %s, which is not in %s, so all that is there was read, and files that are not "+
			"there were not checked; name the repository's top folder, or set gitops.repos.addons.basepath and path", whole, where)
	}
	r.fleet.GivenDir, r.fleet.RepoDir = r.repo.Dir, filepath.Join(r.repo.Dir, strings.Repeat("../", strings.Count(l.Under, "/")))
	return l
}
