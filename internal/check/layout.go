package check

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing/fstest"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// A layout says where an engine's files are in a Repository.
type layout struct {
	repo *Repository
	// root is the folder of repo.files that the engine syncs.
	root string
	// under is the basepath, if the Repository is that folder and not the whole of the Git repository.
	under string
	// bare is set if the root's folder was not found. A file that is not here may then still be in Git.
	bare bool
}

// rootRepo returns the repository that a group's root syncs. Its URL is empty if the hub names none.
func (g *Group) rootRepo() bridge.Repo {
	annotations := g.Clusters[0].Annotations
	return bridge.Repo{
		URL: annotations["addons_repo_url"], Revision: annotations["addons_repo_revision"],
		Basepath: annotations["addons_repo_basepath"], Path: annotations["addons_repo_path"],
	}.WithDefaults(bridge.AddonsRepo)
}

// Serves reports whether the repository has the folder that one of the fleet's roots syncs.
func (r *Repository) Serves(f *Fleet) bool {
	for _, group := range f.Groups() {
		if l, _ := r.layoutOf(group); !l.bare {
			return true
		}
	}
	return false
}

// layoutOf finds a group's root folder, and says if it is not where the settings put it.
func (r *Repository) layoutOf(group *Group) (layout, []Finding) {
	named := group.rootRepo()
	whole := path.Join(named.Basepath, named.Path)
	l := layout{repo: r, root: ".", bare: true}
	finding := Finding{Rule: RuleRoot, Severity: NotChecked, Stack: group.Clusters[0].Stack, Place: Place{File: group.Clusters[0].File}}
	switch {
	case r.streamName != "":
		return l, []Finding{{Rule: RuleRoot, Severity: NotChecked, Place: r.place("", 0),
			Message: "only ApplicationSets were given, and not the value files and overlays that they name"}}
	case r.hasFolder(whole):
		return layout{repo: r, root: whole}, nil
	case named.Basepath != "" && !r.isCheckout && strings.HasSuffix(r.absolute+"/", "/"+named.Basepath) && r.hasFolder(named.Path):
		return layout{repo: r, root: named.Path, under: named.Basepath}, nil
	case named.Basepath != "" && named.Path != "." && r.hasFolder(named.Path):
		l, finding.Severity = layout{repo: r, root: named.Path, under: named.Basepath}, Warning
		finding.Message = fmt.Sprintf("the root syncs %s, but %s has %s with no %s above it; check gitops.repos.addons.basepath",
			whole, r.dir, named.Path, named.Basepath)
	default:
		finding.Message = fmt.Sprintf("the root syncs %s, which is not in %s, so all that is there was read, and files that are not "+
			"there were not checked; name the repository's top folder, or set gitops.repos.addons.basepath and path", whole, r.dir)
	}
	if r.isCheckout && named.URL != "" && group.Hub != nil {
		finding.Severity = Error
	}
	return l, []Finding{finding}
}

// local returns the name in repo.files of a path from the top of the Git repository, if it could be there.
func (l layout) local(name string) (string, bool) {
	rest, ok := strings.CutPrefix(path.Clean(name)+"/", l.under)
	return path.Clean(rest), ok && l.repo.streamName == ""
}

// Open makes a layout the Git repository from its top, as a Git generator or Flux sees it.
func (l layout) Open(name string) (fs.File, error) {
	if inner, ok := l.local(name); ok && fs.ValidPath(name) {
		return l.repo.files.Open(inner)
	}
	return fstest.MapFS{path.Clean(l.under): {Mode: fs.ModeDir}}.Open(name)
}

// top returns the Git repository from its top, or nil if there are no files. A bare folder may be that top.
func (l layout) top() fs.FS {
	switch {
	case l.repo.streamName != "":
		return nil
	case l.under == "":
		return l.repo.files
	}
	return l
}
