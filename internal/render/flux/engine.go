package flux

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// An Engine is Flux as it serves one cluster: the cluster's roots, and all that is under them.
type Engine struct {
	*model.Cluster
	group *model.Group
	// store is nil where neither charts nor other revisions are wanted.
	store *source.Store
	// tree is the repository under check, as it is on disk.
	tree tree
	// stack is zero for a cluster that is none.
	stack fluxroot.Cluster

	roots []root
	// given are in the cluster before anything is applied.
	given []Object
	// published are the variables that a stack offers.
	published map[string]string
	// ownSources has the sources of the roots, which are the repository under check whatever their URLs. Any other with one of
	// ownURLs is too.
	ownSources map[ref]sourceSpec
	ownURLs    []string

	strictGate    string
	oldController bool
	// last is nil if the root's folder is not at hand.
	last *pass
}

// New returns the Flux of one of a group's stacks. layout says where its root's folder is in the checkout.
func New(group *model.Group, c *model.Cluster, layout source.Layout, checkout *source.Repository, store *source.Store) *Engine {
	layout.Repo = checkout
	e := &Engine{Cluster: c, group: group, store: store, tree: tree{Layout: layout}}
	e.useStack(fluxroot.Cluster{
		Metadata: bridge.Metadata{Labels: c.Labels, Annotations: c.AnnotationsWithRepo()}, Catalog: c.Catalog(),
		Name: c.Name, Namespace: group.Clusters[0].Annotations["argocd_namespace"], Spoke: c.Hub != "",
	})
	return e
}

// useStack gives the cluster what Pulumi would.
func (e *Engine) useStack(stack fluxroot.Cluster) {
	named := func(kind, name string) ref { return ref{kind, stack.Namespace, name} }
	place := origin.Place{File: e.File}
	e.stack, e.published, e.ownSources = stack, stack.ConfigMapData(), map[ref]sourceSpec{}
	e.roots = []root{{Object: newObject(kustomizationAPI, named(model.Kustomization, stack.ObjectName(fluxroot.RootName)), stack.Root(), e.tree.Repo.Place(e.tree.Root, 0))}}

	metadata := newObject("v1", named(configMap, stack.ObjectName(bridge.ConfigMapName)), nil, place)
	_ = unstructured.SetNestedStringMap(metadata.Object, e.published, "data") // A field at the top can always be set.
	e.given = []Object{metadata}
	for key, url := range stack.Annotations {
		if repo, ok := strings.CutSuffix(key, "_repo_url"); ok {
			o := newObject(sourceAPI, named(gitRepository, stack.SourceName(repo)), map[string]any{"url": url, "ref": fluxroot.GitRef(stack.Annotations[repo+"_repo_revision"])}, place)
			if e.given = append(e.given, o); repo == bridge.AddonsRepo {
				e.addOwnSource(o)
			}
		}
	}
}

func (e *Engine) addOwnSource(o Object) {
	spec, _ := specOf[sourceSpec](o) // The pass reports that.
	e.ownSources[o.ref()], e.ownURLs = spec, append(e.ownURLs, spec.URL)
}

// NewBare returns the Flux of one of the clusters that FindClusters gave.
func NewBare(group *model.Group, c *model.Cluster, repo *source.Repository, store *source.Store) *Engine {
	b := bootstrapOf(repo, c.RootPaths[0])
	e := &Engine{
		Cluster: c, group: group, store: store, tree: tree{source.Layout{Repo: repo, Root: "."}, b.top},
		roots: []root{b.root}, given: b.given, published: map[string]string{}, ownSources: map[ref]sourceSpec{},
	}
	for _, name := range c.RootPaths[1:] {
		e.roots = append(e.roots, manualRoot(repo, name))
	}
	for _, r := range b.ownSources {
		e.ownSources[r] = sourceSpec{}
	}
	for _, o := range b.given {
		e.addOwnSource(o)
	}
	for _, r := range b.guessed {
		c.NoteUnread(model.FindRoot, model.Assumed, b.root.place, "the %s is taken to be this repository, since the folders that it is asked for are here", r)
	}
	if b.top != "." {
		c.NoteUnread(model.FindRoot, model.Assumed, b.root.place, "the paths of Flux's Kustomizations are taken to start from %s, since they lead nowhere from the repository's top", b.top)
	}
	return e
}

// Parts returns 1, as each Kustomization may need what another applies.
func (e *Engine) Parts() int { return 1 }

// Next returns false: Render goes all the way down.
func (e *Engine) Next() bool { return false }

// Render follows the roots, and makes a unit of each Kustomization and HelmRelease.
func (e *Engine) Render(int) {
	if e.tree.Partial() {
		e.NoteNotGiven(model.Repository, model.Offline, origin.Place{File: e.File}, "what Flux applies, which is built from the root's folder")
		return
	}
	e.ownURLs = append(e.ownURLs, e.tree.Repo.Remotes()...)
	p := e.converge()
	p.reportVariables()
	p.complete()
	if e.store != nil {
		p.installReleases()
	}
	p.reportAbsent()
	p.reportDependencies()
	e.last = p
}

// Finish puts what was rendered into the fleet.
func (e *Engine) Finish(usage *valuefiles.Usage) {
	if e.last == nil {
		return
	}
	for _, u := range e.last.units {
		if u.Kind == model.Root {
			e.Roots = append(e.Roots, u.Unit)
		} else {
			e.group.Units = append(e.group.Units, u.Unit)
		}
	}
	e.Placeholders = slices.Concat(e.Placeholders, []string{encryptedPlaceholder}, slices.Sorted(maps.Keys(e.last.placeholders)))
	for name := range e.last.opened {
		usage.AddFile(name)
	}
	if !e.FromSecret {
		e.finishAddons(usage)
	}
}
