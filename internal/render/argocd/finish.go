package argocd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// Finish puts what was rendered into the fleet.
func (e *Engine) Finish(usage *valuefiles.Usage) {
	group := e.home.group
	e.rootUnit.Owner.Roots = append(e.rootUnit.Owner.Roots, e.rootUnit)
	for _, c := range e.home.clusters {
		c.Selection = &model.Selection{
			Selected: map[string]bool{}, NearMisses: map[string]model.Unmatched{}, Partial: e.root.Partial(),
			HowToSelect: func(string) string { return "add an ApplicationSet that does" },
		}
	}
	gone := map[*model.Unit]bool{}
	for _, l := range e.appNodes {
		usage.AddManifest(l.text)
		if l.set != nil && !l.replaced {
			l.argo.group.Sets = append(l.argo.group.Sets, model.Set{Name: l.name, Namespace: l.ownNamespace(), Place: l.place})
			e.noteProblems(l)
			l.noteSelections()
		}
		for _, a := range l.made {
			for gone[a.Parent] {
				a.Parent = a.Parent.Parent
			}
			if gone[a.Unit] = l.replaced; !l.replaced {
				l.argo.group.Units, e.unread = append(l.argo.group.Units, a.Unit), e.unread || a.mayDeployMore
			}
		}
		e.unread = e.unread || l.mayMakeMore
	}
	for _, c := range e.home.clusters {
		c.Selection.Open = e.unread
	}
	for _, c := range group.Clusters {
		if spoke := e.spokes[c]; spoke != nil {
			if e.fleet.Groups = append(e.fleet.Groups, spoke.group); len(spoke.group.Sets) > 0 {
				c.NoteUnread(model.ReadManifest, model.Assumed, spoke.group.Sets[0].Place,
					"this ApplicationSet goes to an Argo CD on the spoke, whose Secret for its own cluster was taken to be like the one on the hub")
			}
		}
	}
	// Nothing says that the values in a bare repository are for Argo CD.
	usage.Unsure = usage.Unsure || e.unread || len(e.root.paths) > 0
	e.repos.noteLacking(&e.fleet.Gaps)
	for url, folder := range e.repos.recognised {
		e.fleet.NoteUnread(model.FindRoot, model.Assumed, e.root.Repo.Place(folder, 0), "this folder is taken for %s, as it has the paths that Applications name there", url)
	}
	e.noteUnreached()
	e.noteNoMatch()
	e.noteNothingRead()
}

func (e *Engine) noteUnreached() {
	const named = 5
	for _, c := range e.home.group.Clusters {
		if names := c.Unreached; len(names) > 0 {
			e.fleet.NoteUnread(model.FindRoot, model.Assumed, origin.Place{},
				"no root leads to the Applications of %s, so they are taken to be turned off; name with --root what is applied by hand", spelling.FirstFew(names, named))
		}
	}
}

// noteNoMatch notes the sets of a bare repository that make nothing, though they depend on no cluster. A pattern may be
// misspelt, or its folder still empty.
func (e *Engine) noteNoMatch() {
	for _, l := range e.appNodes {
		if len(e.root.paths) > 0 && l.set != nil && !l.replaced && !l.mayMakeMore && len(l.made)+len(l.problems) == 0 &&
			gitGenerator.MatchString(l.text) && !clusterGenerator.MatchString(l.text) {
			e.fleet.NoteUnread(model.ReadManifest, model.Assumed, l.place, "ApplicationSet %s makes no Application; if it should, check the paths of its Git generator", l.name)
		}
	}
}

// ownNamespace returns where the definition lives. Under the root, it is empty for Argo CD's own.
func (l *appNode) ownNamespace() string {
	if l.parent.Kind == model.Root {
		return l.namespace
	}
	return cmp.Or(l.namespace, l.parent.Namespace)
}

func (e *Engine) noteProblems(l *appNode) {
	for _, p := range l.problems {
		c, hub := l.argo.byName[p.Cluster], l.argo.group.Hub
		if c == nil && hub != nil && hub.NoSecret && strings.HasPrefix(p.Key, "metadata") {
			c = hub
		}
		switch {
		case c == nil:
			noteProblem(&e.fleet.Gaps, p, l.at(p.Position))
		case p.Key == "":
			noteProblem(&c.Gaps, p, l.at(p.Position))
		default:
			c.MissingKeys = append(c.MissingKeys, model.MissingKey{
				Key: p.Key, Cause: l.argo.cause(causes[p.Kind], p.Key, c), Place: l.at(p.Position), Cluster: c.Cluster, Stops: l.name,
			})
		}
	}
}

func (l *appNode) noteSelections() {
	served := map[*model.Cluster]bool{}
	for _, a := range l.made {
		served[a.Owner] = true
	}
	for c, selected := range l.selections {
		notFound := model.Unmatched{Set: l.name, Place: l.place, Reason: selected.reason, Off: selected.off}
		if !selected.matched && !served[c] {
			c.Unmatched = append(c.Unmatched, notFound)
		}
		for _, label := range selected.labels {
			if selected.matched {
				c.Selection.Selected[label] = true
			} else {
				c.Selection.NearMisses[label] = notFound
			}
		}
	}
}

var (
	clusterGenerator = regexp.MustCompile(`(?m)^[^#\n]*\bclusters["']?\s*:`)
	gitGenerator     = regexp.MustCompile(`(?m)^[^#\n]*\bgit["']?\s*:`)
)

// noteNothingRead keeps a run from passing that has seen next to nothing of what the clusters get.
func (e *Engine) noteNothingRead() {
	group := e.home.group
	var idle []*appNode
	for _, l := range e.appNodes {
		if l.set != nil && len(l.made) == 0 && !l.mayMakeMore && clusterGenerator.MatchString(l.text) {
			idle = append(idle, l)
		}
	}
	const howToGive, notMade = "give the cluster Secrets with --secret", "no Application was made, since what would make them was not checked"
	isHere := func(s model.Source) bool { return s.Local || s.Chart != "" || strings.HasPrefix(s.RepoURL, ociScheme) }
	isRead := func(u *model.Unit) bool { return u.Rendered() || u.Broken || slices.ContainsFunc(u.Sources, isHere) }
	noSecrets, oneOfSeveral := len(e.home.clusters) == 0, len(e.root.paths) > 0 && len(e.fleet.Groups) > 1
	madeNothing := len(idle) == 0 && len(group.Units) == 0 && e.unread && !e.fails() && e.root.Fit != source.Stream
	switch {
	case len(idle) > 0 && noSecrets && len(group.Units) == 0:
		group.Hub.NoteNotGiven(model.ClusterSecrets, model.Fails, idle[0].place,
			"no Application was made: the ApplicationSets select clusters by their labels, and the repository has no cluster Secret; %s", howToGive)
	case len(idle) > 0 && noSecrets:
		group.Hub.NoteNotGiven(model.ClusterSecrets, model.Offline, idle[0].place,
			"the ApplicationSets that select clusters by their labels (%d) made nothing, since the repository has no cluster Secret; %s", len(idle), howToGive)
	case len(idle) > 0 && len(group.Units) == 0 && len(e.root.paths) > 0:
		group.Hub.NoteUnread(model.FindRoot, model.Suspect, idle[0].place, "no Application was made, as no ApplicationSet selects a cluster at hand; %s", howToGive)
	case len(idle) > 0 && e.home.clusters[0].InRepository:
		group.Hub.NoteNotGiven(model.ClusterSecrets, model.Offline, idle[0].place,
			"some ApplicationSets (%d) select none of the clusters whose Secrets are in the repository; if there are more, %s", len(idle), howToGive)
	case oneOfSeveral && madeNothing:
		group.Hub.NoteUnread(model.FindRoot, model.Suspect, origin.Place{}, notMade)
	case oneOfSeveral:
		// The others may have been read.
	case madeNothing && e.root.Has(model.NotFetched):
		e.fleet.NoteUnread(model.FindRoot, model.Fails, e.root.place, "nothing was read, since the root needs a chart or a base that is not at hand; run with --fetch")
	case madeNothing:
		e.fleet.NoteUnread(model.FindRoot, model.Suspect, e.root.place, notMade)
	case len(group.Units) > 0 && len(idle) == 0 && !e.root.Partial() && !slices.ContainsFunc(group.Units, isRead):
		e.fleet.NoteUnread(model.FindRoot, model.Fails, e.root.place,
			"nothing was read, since all that the root deploys is in other repositories; run with --fetch, or name the one to check with --repo")
	}
}

// fails reports whether the root or one of its sets has a fault, which says more than that nothing came of it.
func (e *Engine) fails() bool {
	return e.root.Has(model.Fails) ||
		slices.ContainsFunc(e.appNodes, func(l *appNode) bool {
			return slices.ContainsFunc(l.problems, func(p appset.Problem) bool { return p.Kind == appset.Failed })
		})
}
