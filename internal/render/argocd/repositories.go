package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// repositories finds the files that a URL and a revision name. It is safe for concurrent use.
type repositories struct {
	store *source.Store
	// checkout is the repository under check, as its work tree. url and branch are what a root that is synced names, and
	// recognised is as inventory.Cluster.RepoURLs.
	checkout    source.Layout
	url, branch string
	recognised  map[string]string
	// offline keeps other repositories from being cloned.
	offline bool
	opened  memo.Cache
	// lacking has the revisions for which the work tree stands because the clone does not have them.
	lacking sync.Map
}

// An address is how a manifest names a repository. base is the folder that idpbuilder's cnoe:// URLs start from.
type address struct{ url, revision, base string }

// A tree is a Git repository at one revision.
type tree struct {
	source.Layout
	// own is set for the repository under check, and top is the folder of it that stands for the whole.
	own bool
	top string
	// otherBranch is set if the work tree stands for a revision that may well differ from it.
	otherBranch string
	// err says why the tree is not at hand. It reads on from the repository's URL.
	err error
	url string
}

// idpbuilder pushes the folder that such a URL names, from its Application's file, as a repository of its own.
const idpbuilderScheme = "cnoe://"

func (r *repositories) open(at address) *tree {
	if !strings.HasPrefix(at.url, idpbuilderScheme) {
		at.base = ""
	}
	return memo.Get(&r.opened, at, func() *tree { return r.find(at) })
}

func (r *repositories) find(at address) *tree {
	t := &tree{Layout: r.checkout, url: at.url, top: "."}
	switch folder, pushed := strings.CutPrefix(at.url, idpbuilderScheme); {
	case pushed && at.base != "":
		t.own, t.top, t.Under = true, path.Join(at.base, folder), ""
		return t
	case r.url != "" && source.SameRepository(r.url, at.url):
	case r.recognised[at.url] != "":
		t.top = r.recognised[at.url]
	case r.checkout.Repo.HasRemote(at.url):
		t.Under = r.checkout.Repo.Prefix()
	case r.offline:
		t.err = source.ErrNotFetched
		return t
	default:
		t.Layout = source.Layout{Root: "."}
		t.Repo, t.err = r.store.Clone(at.url, at.revision)
		return t
	}
	t.own = true
	t.Repo, t.err = r.store.At(r.checkout.Repo, at.revision)
	if errors.Is(t.err, source.ErrNoRevision) {
		r.lacking.Store(at.revision, true)
		t.err = nil
	}
	if t.Repo == r.checkout.Repo && !slices.Contains([]string{"", "HEAD", "main", "master", r.branch}, at.revision) {
		t.otherBranch = at.revision
	}
	return t
}

// isGit reports a URL that is plainly a Git repository's, without opening it.
func (r *repositories) isGit(url string) bool {
	return strings.HasSuffix(url, ".git") || strings.HasPrefix(url, "git@") || r.recognised[url] != "" || source.SameRepository(r.url, url) || r.checkout.Repo.HasRemote(url)
}

// forGenerator returns what a Git generator sees.
func (r *repositories) forGenerator(url, revision string) fs.FS {
	t := r.open(address{url: url, revision: revision})
	if t.err != nil {
		return unreadable{fmt.Errorf("%s %w", url, t.err)}
	}
	if t.top == "." {
		return t.Top()
	}
	folder, _ := fs.Sub(t.Repo.FS, t.top) // It was found there.
	return folder
}

type unreadable struct{ err error }

func (u unreadable) Open(string) (fs.File, error) { return nil, u.err }

// noteLacking says which revisions the work tree stood for.
func (r *repositories) noteLacking(gaps *model.Gaps) {
	var revisions []string
	for revision := range r.lacking.Range {
		revisions = append(revisions, revision.(string))
	}
	if len(revisions) > 0 {
		gaps.NoteNoRevision(r.checkout.Repo.Place(".", 0), strings.Join(slices.Sorted(slices.Values(revisions)), " or "))
	}
}

// A notFound is why a file or folder was not found. Its text reads on from the name.
type notFound struct {
	cause model.Cause
	text  string
	// absent is set if it is plainly not there.
	absent bool
}

// locate finds a file or folder by its path from the top of the tree, and returns its name in Repo.
func (t *tree) locate(name string, c *inventory.Cluster) (string, *notFound) {
	outside := &notFound{cause: model.Offline, text: "is outside what was given as --repo"}
	if name = path.Clean(name); !fs.ValidPath(name) {
		return "", &notFound{cause: model.Fails, text: "leads out of the repository"}
	}
	if t.err != nil {
		return "", t.unavailable(c)
	}
	local, ok := t.Local(path.Join(t.top, name))
	if !ok || !fs.ValidPath(local) {
		return "", outside
	}
	switch err := t.Repo.Find(local); {
	case err == nil:
		return local, nil
	case errors.Is(err, source.ErrNotInClone):
		return "", &notFound{cause: model.Offline, text: source.ErrNotInClone.Error()}
	case !errors.Is(err, fs.ErrNotExist):
		return "", &notFound{cause: model.Fails, text: fmt.Sprintf("cannot be read (%v)", errors.Unwrap(err))}
	case t.Partial():
		return "", outside
	case c.HoldsPlaceholder(name):
		return "", &notFound{cause: model.Offline, text: "has a stand-in in its path"}
	case t.otherBranch != "" && t.otherBranch != c.Annotations["addons_repo_revision"]:
		return "", &notFound{cause: model.Offline, text: "is not in this checkout, but may be at " + t.otherBranch}
	case !t.own:
		return "", &notFound{cause: model.Fails, absent: true, text: "is not in " + t.Repo.Dir}
	case t.Repo.Revision != "":
		return "", &notFound{cause: model.Fails, absent: true, text: "is not in the repository at " + t.Repo.Revision}
	}
	return "", &notFound{cause: model.Fails, absent: true, text: "is not in the repository"}
}

func (t *tree) unavailable(c *inventory.Cluster) *notFound {
	switch {
	case t.own:
		return &notFound{cause: model.Offline, text: fmt.Sprintf("is at a revision that cannot be read: %v", t.err)}
	case errors.Is(t.err, source.ErrNoRevision):
		return &notFound{cause: model.Fails, text: fmt.Sprintf("is in %s, which has %v; correct targetRevision", t.url, source.ErrNoRevision)}
	case c.RootRepo().URL == "" && !c.FromSecret:
		return &notFound{cause: model.Offline, text: fmt.Sprintf("is in %s, which is taken for another repository until gitops.repos.addons names it", t.url)}
	case errors.Is(t.err, source.ErrBadURL):
		return &notFound{cause: model.Offline, text: fmt.Sprintf("is in another repository, and %q %v", t.url, t.err)}
	}
	return &notFound{cause: model.NotFetched, text: fmt.Sprintf("is in another repository, %s, which %v", t.url, t.err)}
}
