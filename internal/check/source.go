package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/overlay"
)

// source checks one source of an Application, and notes the service accounts and images in it.
func (in *inspection) source(s appset.Source) Source {
	described := Source{RepoURL: withoutCredentials(s.RepoURL), Chart: s.Chart, Path: s.Path, Revision: s.TargetRevision}
	described.Local = sameRepository(s.RepoURL, in.argoCD.url)
	folder, here := "", false
	if s.Chart == "" && s.Path != "" {
		folder, here = in.folder(s)
	}
	files := in.argoCD.repo.files
	isChart := false
	if here && s.Kustomize == nil {
		err := in.argoCD.stat(path.Join(folder, "Chart.yaml"))
		isChart = err == nil
	}
	switch {
	case s.Helm != nil || s.Chart != "" || isChart:
		if !isChart {
			folder = ""
		}
		described.ValueFiles = in.helm(s, folder)
	case here && in.broken:
	case here && (s.Kustomize != nil || overlay.Has(files, folder)):
		in.kustomize(s, folder)
	case here:
		in.plain(s, folder)
	}
	return described
}

// locate finds a file or folder that a source names by its path from the top of its repository. For Unknown the error
// says why, and with another state it is a fault.
func (in *inspection) locate(s appset.Source, name string) (local string, state FileState, err error) {
	a := in.argoCD
	if name = path.Clean(name); name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) {
		return "", Absent, errors.New("leads out of the repository")
	}
	if !sameRepository(s.RepoURL, a.url) && a.url == standInURL {
		return "", Unknown, fmt.Errorf("is in %s, which is taken for another repository until gitops.repos.addons names it", s.RepoURL)
	} else if !sameRepository(s.RepoURL, a.url) {
		return "", Unknown, fmt.Errorf("is in another repository, %s", s.RepoURL)
	}
	local, ok := a.local(name)
	if !ok {
		return "", Unknown, errors.New("is outside what was given as --repo")
	}
	switch err = a.stat(local); {
	case err == nil:
		return local, Found, nil
	case !errors.Is(err, fs.ErrNotExist):
		return "", Absent, fmt.Errorf("cannot be read (%w)", errors.Unwrap(err))
	case a.bare:
		return "", Unknown, errors.New("is outside what was given as --repo")
	case in.owner.madeUp(name):
		return "", Unknown, errors.New("has a stand-in in its path")
	case !slices.Contains([]string{"", "HEAD", "main", "master", a.group.rootRepo().Revision, in.owner.Annotations["addons_repo_revision"]}, s.TargetRevision):
		return "", Unknown, fmt.Errorf("is not in this checkout, but may be at %s", s.TargetRevision)
	}
	return "", Absent, nil
}

// stat looks at a file's folders first, since most clusters have no folder of values and one answer serves for all in it.
func (a *argoCD) stat(name string) error {
	if name != "." {
		if err := a.stat(path.Dir(name)); err != nil {
			return err
		}
	}
	type statKey string
	_, err := cached(a.files, statKey(name), func() (fs.FileInfo, error) { return fs.Stat(a.repo.files, name) })
	return err
}

// folder finds the folder that a source deploys.
func (in *inspection) folder(s appset.Source) (string, bool) {
	local, state, err := in.locate(s, s.Path)
	if state == Found {
		return local, true
	}
	in.incomplete = true
	place := in.at(s.Field + ".path")
	switch {
	case state == Unknown:
		in.report(RuleSource, NotChecked, place, "the folder %s %v", s.Path, err)
	case err == nil && strings.Contains(string(in.Object), `"allowEmpty":true`):
		in.report(RuleSource, Warning, place, "the folder %s is not in the repository; add it, with a .keep file if it is to be empty", s.Path)
	default:
		in.report(RuleSource, Error, place, "the folder %s %v; add it, or correct the path", s.Path, cmp.Or(err, errors.New("is not in the repository")))
	}
	return "", false
}

// absorb notes what a source was found to deploy.
func (in *inspection) absorb(c contents, place Place) {
	in.add(c, place)
	if c.makesMore {
		in.makesMore = true
		in.report(RuleManifest, NotChecked, place, "it deploys further Applications or ApplicationSets; only those in the root's folder are checked")
	}
}
