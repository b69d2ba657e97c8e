package argocd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A chart can make an Application that installs the chart again under a new name, without end.
const (
	maxDepth        = 20
	maxApplications = 200_000
)

// An identity is what makes two definitions one object.
type identity struct {
	argo                  *instance
	kind, namespace, name string
}

// Next moves on to what the Applications of this level deploy, and reports whether there is any.
func (e *Engine) Next() bool {
	if len(e.level) > 0 && e.applications.Load() > maxApplications {
		// How far the level got depends on timing, so none of it counts.
		e.fleet.NoteUnread(model.ReadManifest, model.Fails, e.root.place,
			"more than %d Applications follow from this root; look for one that deploys itself under new names", maxApplications)
		e.appNodes, e.level, e.unread = e.appNodes[:len(e.appNodes)-len(e.level)], nil, true
		return false
	}
	reached := len(e.appNodes)
	for _, l := range e.level {
		for _, a := range l.made {
			e.follow(a)
		}
	}
	e.level = e.appNodes[reached:]
	return len(e.level) > 0
}

// follow reaches the definitions that an Application deploys.
func (e *Engine) follow(a *application) {
	if len(a.definitions) == 0 {
		return
	}
	argo := a.appNode.argo
	switch {
	case a.appNode.depth == maxDepth:
		a.mayDeployMore = true
		a.NoteUnread(model.ReadManifest, model.Fails, a.Place, "Applications deploy Applications more than %d levels deep; look for one that deploys itself under new names", maxDepth)
		return
	case a.inCluster:
	case a.Target == nil:
		a.mayDeployMore = true
		a.NoteUnread(model.ReadManifest, model.Offline, a.Place, "it deploys Applications or ApplicationSets to a cluster that is not at hand; give its Secret with --secret")
		return
	default:
		if argo = e.spokes[a.Target]; argo == nil {
			argo = newInstance(&model.Group{Name: a.Target.Stack, Hub: a.Target, Clusters: []*model.Cluster{a.Target}}, e.repos, true)
			e.spokes[a.Target] = argo
		}
	}
	for _, d := range a.definitions {
		e.reach(&appNode{definition: d, argo: argo, parent: a.Unit, from: a.appNode, depth: a.appNode.depth + 1, base: a.appNode.base})
	}
}

// reach adds a node to the next level, unless it is one that has been rendered.
func (e *Engine) reach(l *appNode) {
	if l.base == "" && l.file != "" {
		l.base = path.Dir(l.file)
	}
	id := identity{l.argo, l.kind(), cmp.Or(l.namespace, l.parent.Namespace, e.namespace), l.name}
	others := slices.DeleteFunc(slices.Clone(e.known[id]), func(other *appNode) bool { return other.parent == l.parent })
	if i := slices.IndexFunc(others, func(other *appNode) bool { return other.spec == l.spec }); i >= 0 {
		l.noteCycle(others[i])
		return
	}
	for _, other := range others {
		if !other.replaced && (other.from == nil && len(e.root.paths) > 0 || other.from != nil && other.from.replaced) {
			if other.replaced = true; l.from == other {
				l.parent, l.from = other.parent, other.from
			}
		}
	}
	e.known[id], e.appNodes = append(e.known[id], l), append(e.appNodes, l)
}

// noteCycle reports a node that follows from itself. One that deploys itself directly is how Git takes over a root.
func (l *appNode) noteCycle(first *appNode) {
	names := []string{l.name}
	for at := l.from; at != nil; at = at.from {
		if names = append(names, at.name); at == first && at != l.from {
			slices.Reverse(names)
			l.parent.NoteUnread(model.ReadManifest, model.Suspect, l.place,
				"%s is a cycle, in which deleting one waits for itself; take %s out of what %s deploys", strings.Join(names, " -> "), l.name, l.parent.Name)
			return
		}
	}
}
