package argocd

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// An Engine renders all that follows from one root, a level at a time: first what the root has, then what those
// Applications deploy, and so on.
type Engine struct {
	root  *Root
	fleet *model.Fleet
	repos *repositories
	// home is the Argo CD that has the root, and namespace is where it runs. spokes are those that it deploys to.
	home      *instance
	namespace string
	spokes    map[*model.Cluster]*instance
	rootUnit  *model.Unit

	// appNodes are all that have been reached, and level those of them that are being rendered.
	appNodes, level []*appNode
	known           map[identity][]*appNode
	applications    atomic.Int64
	// unread is set if there may be Applications or ApplicationSets that were not reached.
	unread bool
	// dryRun is set while roots are being looked for.
	dryRun *dryRun
}

// An appNode is a definition in its place in the chain, and what it makes.
type appNode struct {
	*definition
	argo *instance
	// parent deploys it, and from is the node that makes parent, or nil under the root.
	parent *model.Unit
	from   *appNode
	depth  int
	// base is the folder of the root's file that it follows from.
	base string
	// replaced is set if the definition was applied once, and Git then gives another.
	replaced bool

	made       []*application
	problems   []appset.Problem
	selections map[*model.Cluster]selection
	// mayMakeMore is set if it may make more than was rendered.
	mayMakeMore bool
}

// New returns the Argo CD of one of a fleet's groups. checkout is the work tree, whichever revision the root is of.
func New(fleet *model.Fleet, group *model.Group, root *Root, checkout *source.Repository, store *source.Store) *Engine {
	first := group.Clusters[0]
	named := first.RootRepo()
	repos := &repositories{store: store, checkout: root.Layout, recognised: first.RepoURLs, branch: named.Revision}
	if repos.checkout.Repo = checkout; len(root.paths) == 0 {
		repos.url = cmp.Or(named.URL, inventory.PlaceholderRepoURL)
	}
	e := &Engine{
		root: root, fleet: fleet, repos: repos, home: newInstance(group, repos, false), rootUnit: root.unit(group),
		spokes: map[*model.Cluster]*instance{}, known: map[identity][]*appNode{}, unread: root.incomplete(),
	}
	e.namespace = e.rootUnit.Namespace
	for _, d := range root.definitions {
		e.reach(&appNode{definition: d, argo: e.home, parent: e.rootUnit})
	}
	e.level = e.appNodes
	return e
}

// Parts returns the number of definitions in this level.
func (e *Engine) Parts() int { return len(e.level) }

// Render makes the Applications of one definition, and reads their sources.
func (e *Engine) Render(part int) {
	l := e.level[part]
	if e.applications.Load() > maxApplications {
		return
	}
	generated := []*appset.Application{l.application}
	failing := map[*model.Cluster]bool{}
	if l.set != nil {
		generated = l.generate(failing)
	}
	if e.applications.Add(int64(len(generated))) > maxApplications {
		return
	}
	for _, g := range generated {
		target := l.argo.target(g.Destination)
		owner := cmp.Or(l.argo.byName[g.Cluster], target, l.argo.group.Hub)
		if owner == nil && l.from != nil {
			owner = l.parent.Owner
		}
		if g.Cluster == inventory.AbsentHub || owner == nil && l.set != nil {
			continue
		}
		// A plain Application of a hub that is not at hand may deploy the sets that serve its spokes.
		owner = cmp.Or(owner, e.rootUnit.Owner)
		a := &application{engine: e, appNode: l, generated: g, Unit: &model.Unit{Owner: owner, Target: target, Parent: l.parent, Blocked: len(failing) > 0 && !failing[owner]}}
		a.read()
		l.made = append(l.made, a)
	}
}

// generate renders a set, and notes the clusters for which it fails.
func (l *appNode) generate(failing map[*model.Cluster]bool) []*appset.Application {
	rendered := l.argo.renderer.Render(l.set)
	l.problems = slices.DeleteFunc(slices.Clone(rendered.Problems), func(p appset.Problem) bool { return p.Cluster == inventory.AbsentHub })
	for _, p := range l.problems {
		if c := l.argo.byName[p.Cluster]; c != nil && p.Kind == appset.Failed && l.argo.cause(model.Fails, p.Key, c) == model.Fails {
			failing[c] = true
		}
		l.mayMakeMore = l.mayMakeMore || p.Kind != appset.Warning
	}
	l.selections = make(map[*model.Cluster]selection, len(l.argo.clusters))
	for i, match := range rendered.Matches[:min(len(l.argo.clusters), len(rendered.Matches))] {
		l.selections[l.argo.clusters[i]] = newSelection(match, l.mayMakeMore)
	}
	return rendered.Applications
}
