package argocd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// A Root is what was first applied to a cluster where Argo CD runs. Several engines may share one.
type Root struct {
	// Layout has the root's files, at the revision that it syncs.
	source.Layout
	// paths are set if it was applied once, and is not synced.
	paths []string
	place origin.Place
	manifests
}

// Load reads the folder that a root Application syncs, as the one that a stack installs does.
func Load(l source.Layout) *Root {
	r := &Root{Layout: l, place: l.Repo.Place(l.Root, 0)}
	synced, skip := directory{Recurse: true, Exclude: "exclude/*"}, func(string) bool { return false }
	if l.Partial() {
		// The root's folder may be any of these, but is no chart.
		skip = func(folder string) bool { return path.Base(folder) == "exclude" || l.Repo.IsChart(folder) }
	}
	synced.walk(l.Repo, l.Root, &r.manifests, skip, func(name string) {
		m := readFile(l.Repo, name)
		if l.Fit == source.Missing {
			m = m.onlyArgoCDObjects()
		}
		r.add(m)
	})
	if len(r.definitions) == 0 && !r.incomplete() {
		r.NoteUnread(model.FindRoot, model.Fails, r.place, "there is no ApplicationSet or Application here; check the folder's name, or the command that made the input")
	}
	return r
}

// onlyArgoCDObjects leaves out what may be some Application's to deploy, or no manifest at all.
func (m manifests) onlyArgoCDObjects() manifests {
	own := manifests{definitions: m.definitions}
	own.Objects = slices.DeleteFunc(slices.Clone(m.Objects), func(o model.Object) bool { return !isDefinition(o) && !isProject(o) && !isMisspelt(o) })
	own.Unread = slices.DeleteFunc(slices.Clone(m.Unread), func(u model.Unread) bool { return u.Step != model.ReadManifest })
	return own
}

func isProject(o model.Object) bool { return o.Kind == "AppProject" && o.Group() == "argoproj.io" }

// isMisspelt reports an object that was meant for Argo CD, which a rule then says.
func isMisspelt(o model.Object) bool {
	group, _, slip := o.Meant()
	return slip && group == "argoproj.io"
}

// isValueFile reports whether a root is one in a chart's folder. It stands for the chart, installed with those values.
func isValueFile(repo *source.Repository, name string) bool {
	if !source.IsManifest(name) || !repo.IsChart(path.Dir(name)) {
		return false
	}
	m := readFile(repo, name)
	return len(m.Objects)+len(m.definitions) == 0
}

// LoadPaths reads the files, folders, overlays and charts that were applied to a cluster of some Kubernetes version.
func LoadPaths(store *source.Store, repo *source.Repository, paths []string, version string) *Root {
	r := &Root{Layout: source.Layout{Repo: repo, Root: "."}, paths: paths, place: repo.Place(paths[0], 0)}
	isBuilt := func(folder string) bool { return repo.IsChart(folder) || kustomize.Has(repo.FS, folder) }
	seen := map[string]bool{}
	visit := func(name string) {
		// Nobody applied the values that lie in a root's folder.
		if m := readFile(repo, name); !seen[name] && !m.isValues {
			seen[name] = true
			r.add(m)
		}
	}
	for _, name := range paths {
		if kustomize.Has(repo.FS, path.Dir(name)) && strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization") || path.Base(name) == "Chart.yaml" {
			name = path.Dir(name)
		}
		switch {
		case isValueFile(repo, name):
			r.add(installRoot(store, repo, path.Dir(name), name, version))
		case !repo.HasFolder(name):
			visit(name)
		case kustomize.Has(repo.FS, name):
			m, err := overlay{folder: name, version: version}.build(store, repo)
			if r.add(m); err != nil {
				cause, reason := describeUnbuilt(err, r.Layout)
				r.NoteUnread(model.BuildOverlay, cause, repo.Place(name, 0), "the overlay %s%s", name, reason)
			}
		case repo.IsChart(name):
			r.add(installRoot(store, repo, name, "", version))
		default:
			skip := func(folder string) bool { return strings.HasPrefix(path.Base(folder), ".") || isBuilt(folder) }
			directory{Recurse: true}.walk(repo, name, &r.manifests, skip, visit)
		}
	}
	if len(r.Objects)+len(r.definitions) == 0 && !r.incomplete() {
		r.NoteUnread(model.FindRoot, model.Fails, r.place, "there is no manifest here; name the file or folder that was first applied to the cluster")
	}
	return r
}

// namespace returns Argo CD's, which is where a root's objects go if they name none.
func (r *Root) namespace(c *model.Cluster) string {
	named := ""
	if len(r.paths) > 0 && len(r.definitions) > 0 {
		named = r.definitions[0].namespace
	}
	return cmp.Or(c.Annotations["argocd_namespace"], named, "argocd")
}

// unit returns the root as one of the hub's or, if that is not at hand, of the first spoke's.
func (r *Root) unit(group *model.Group) *model.Unit {
	c := group.Clusters[0]
	u := &model.Unit{Kind: model.Root, Name: "(root)", Place: r.place, Namespace: r.namespace(c), Owner: c, Target: group.Hub, Incomplete: r.incomplete()}
	for _, name := range r.paths {
		u.Sources = append(u.Sources, model.Source{Path: name, Local: true})
	}
	// The gaps of a root that is synced are the repository's, since most clusters share it.
	if len(r.paths) > 0 {
		u.Unread = slices.Clone(r.Unread)
	}
	u.Add(r.Contents, r.place)
	return u
}
