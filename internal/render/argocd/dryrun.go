package argocd

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A dryRun is a rendering of some roots that goes only as far as Applications do, and what it came across. The methods
// that an Engine calls do nothing on a nil one.
type dryRun struct {
	scan  *scan
	roots []string
	// failed is set if the roots themselves could not all be read.
	failed bool
	// hasFailingApp is set if Argo CD could not render one of the Applications.
	hasFailingApp bool
	// deployed has the checkout's folders that Applications deploy, and the files of the definitions and projects that they do.
	deployed map[string]bool
	// names are those of the Applications and ApplicationSets, and nested is set if one deploys another.
	names  map[[2]string]bool
	nested bool
	// parents are the folders of the Applications that do.
	parents []string
	// secrets are those that were deployed.
	secrets []secret
	// asked has, for the URL of each other repository, the paths named in it and whether they must exist.
	asked map[string]map[string]bool
	// usesRemote is set if the checkout was named by one of its remotes.
	usesRemote bool
}

// dryRunRoots renders roots on one Argo CD. urls are known to be the checkout's.
func dryRunRoots(store *source.Store, sc *scan, roots []string, urls map[string]string, secrets []secret) *dryRun {
	s := &dryRun{scan: sc, roots: roots, deployed: map[string]bool{}, names: map[[2]string]bool{}, asked: map[string]map[string]bool{}}
	fleet := model.NewFleet(register(secrets, defaultCluster, roots, urls))
	root := LoadPaths(store, sc.repo, roots, "")
	e := New(fleet, fleet.Groups[0], root, sc.repo, store)
	e.dryRun, e.repos.offline = s, true
	for more := true; more; more = e.Next() {
		for part := range e.Parts() {
			e.Render(part)
		}
	}
	s.failed, s.secrets = root.incomplete(), secretsIn(root.Objects, roots[0])
	for _, l := range e.appNodes {
		if l.argo != e.home {
			continue
		}
		s.names[[2]string{l.kind(), l.name}] = true
		s.noteGenerators(e.repos, l)
		for _, a := range l.made {
			s.names[[2]string{model.Application, a.Name}] = true
			s.hasFailingApp = s.hasFailingApp || a.Has(model.Fails) ||
				slices.ContainsFunc(a.Sources, func(one model.Source) bool { return one.RepoURL == "" || one.Chart != "" && one.Revision == "" })
			for _, o := range a.Objects {
				if isProject(o) {
					s.deployed[s.nameOf(o.Origin)] = true
				}
			}
			for _, one := range a.Sources {
				if one.Local && one.Path != "" && len(a.definitions) > 0 {
					s.parents = append(s.parents, path.Clean(one.Path))
				}
			}
			if a.inCluster {
				s.secrets = append(s.secrets, secretsIn(a.Objects, roots[0])...)
			}
			for _, d := range a.definitions {
				s.nested, s.deployed[s.nameOf(d.place)] = true, true
			}
		}
	}
	return s
}

// nameOf returns the name in the checkout of a place's file.
func (s *dryRun) nameOf(place origin.Place) string {
	name, _ := filepath.Rel(s.scan.repo.Dir, place.File) // It may be in another repository.
	return filepath.ToSlash(name)
}

// skips reports whether an overlay need not be built.
func (s *dryRun) skips(at location) bool { return s != nil && !s.scan.affectsDiscovery(at.folder) }

// wants reports whether a chart must be rendered for its cluster Secrets.
func (s *dryRun) wants(at location) bool { return s != nil && s.scan.mayMakeSecrets[at.folder] }

func (s *dryRun) noteFolder(at location) {
	if s != nil && at.own {
		s.deployed[at.folder] = true
	}
}

func (s *dryRun) notePath(t *tree, name string, required bool) {
	switch {
	case s == nil:
	case t.own:
		s.usesRemote = s.usesRemote || s.scan.repo.HasRemote(t.url)
	case s.asked[t.url] == nil:
		s.asked[t.url] = map[string]bool{path.Clean(name): required}
	default:
		s.asked[t.url][path.Clean(name)] = required
	}
}

type generator struct {
	Git struct {
		RepoURL            string `yaml:"repoURL"`
		Directories, Files []struct{ Path string }
	}
	Matrix, Merge struct{ Generators []generator }
}

// noteGenerators notes the folders that a set's Git generators start from.
func (s *dryRun) noteGenerators(repos *repositories, l *appNode) {
	var set struct {
		Spec struct{ Generators []generator }
	}
	_ = yamldoc.First([]byte(l.text), &set) // Then it names none.
	for ahead := set.Spec.Generators; len(ahead) > 0; ahead = slices.Concat(ahead[1:], ahead[0].Matrix.Generators, ahead[0].Merge.Generators) {
		git := ahead[0].Git
		for _, pattern := range slices.Concat(git.Directories, git.Files) {
			if i := strings.IndexAny(pattern.Path, "*?[{"); i >= 0 {
				pattern.Path = path.Dir(pattern.Path[:i] + "-")
			}
			for _, url := range possibleURLs(git.RepoURL, l.argo.clusters) {
				s.notePath(repos.open(address{url: url}), pattern.Path, false)
			}
		}
	}
}

// possibleURLs returns what a URL may be, which a template may take from an annotation.
func possibleURLs(url string, clusters []*model.Cluster) (urls []string) {
	if !strings.Contains(url, "{{") {
		return []string{url}
	}
	for _, c := range clusters {
		for key, value := range c.Annotations {
			if strings.Contains(url, key) && strings.Contains(value, ":") {
				urls = append(urls, value)
			}
		}
	}
	return urls
}

// covers reports whether one candidate deploys another.
func (s *dryRun) covers(other *dryRun) bool {
	name := other.roots[0]
	if _, isOverlay := s.scan.resources[name]; !isOverlay || !s.nested || s.deployed[name] {
		return s.deployed[name]
	}
	// It may be read as a plain folder. Files that are elsewhere may be a base that it shares.
	return !slices.ContainsFunc(s.scan.definitionFilesOf(name), func(file string) bool { return !s.deployed[file] || !strings.HasPrefix(file, name+"/") })
}

// clashes reports whether two roots make something of the same name, and so are not for one Argo CD.
func (s *dryRun) clashes(other *dryRun) bool {
	for name := range s.names {
		if other.names[name] {
			return true
		}
	}
	return false
}
