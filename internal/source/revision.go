package source

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// workTreeOf returns the top of the work tree that has a file or folder, and its path there. Both are empty if none does.
func workTreeOf(name string) (top, prefix string) {
	name = origin.Real(name)
	top, ok := origin.WorkTree(name)
	if !ok {
		return "", ""
	}
	prefix, _ = origin.Within(top, name)
	return top, prefix
}

// Remotes returns the URLs of the checkout's remotes, which may hold credentials.
func (r *Repository) Remotes() []string {
	if r.url != "" {
		return []string{r.url}
	}
	if r.top == "" {
		return nil
	}
	type remotesKey struct{}
	return memo.Get(&r.Cache, remotesKey{}, func() (urls []string) {
		listing, _ := git{dir: r.top}.run(context.Background(), "config", "-z", "--get-regexp", `^remote\..*\.url$`) // It fails if there is none.
		for _, record := range records(listing) {
			_, url, _ := strings.Cut(record, "\n")
			urls = append(urls, url)
		}
		return urls
	})
}

// HasRemote reports whether a URL is that of one of the checkout's remotes.
func (r *Repository) HasRemote(url string) bool {
	return slices.ContainsFunc(r.Remotes(), func(remote string) bool { return SameRepository(remote, url) })
}

// At returns a checkout as it is at a tag, at a commit, or at the highest tag in a range of versions. For a branch, for
// HEAD and for "" it returns repo, whose files stand for what the branch is about to have. For a revision that the
// clone lacks it returns repo too, with ErrNoRevision. What Clone returned is cloned again, at any revision.
func (s *Store) At(repo *Repository, revision string) (*Repository, error) {
	if repo.url != "" {
		return s.Clone(repo.url, revision)
	}
	if revision == "" || revision == "HEAD" || strings.HasPrefix(revision, heads) || repo.streamName != "" {
		return repo, nil
	}
	type atKey struct{ top, prefix, dir, revision string }
	// Not by repo, so that the two sides of a diff share a tag, and what has been read from it.
	pinned, err := memo.Try(&s.opened, atKey{repo.top, repo.prefix, repo.Dir, revision}, func() (*Repository, error) {
		id, err := s.pin(repo.top, revision)
		if id == "" {
			return nil, err
		}
		pinned, err := s.commit(git{dir: repo.top}, id).folder(repo, repo.prefix)
		if err == nil {
			pinned.Revision = revision
		}
		return pinned, err
	})
	if pinned == nil {
		return repo, err
	}
	return pinned, nil
}

// pin returns the commit that a revision is fixed to, or "" for a branch.
func (s *Store) pin(top, revision string) (string, error) {
	var all refs
	g := git{dir: top}
	if top != "" {
		type refsKey string
		all = memo.Get(&s.opened, refsKey(top), func() refs {
			listing, _ := g.run(s.ctx, "show-ref", "--dereference") // It fails if there is none.
			return parseRefs(listing)
		})
	}
	if name := all.find(revision); strings.HasPrefix(name, heads) {
		return "", nil
	} else if name != "" {
		return all[name], nil
	}
	for name := range all {
		if remote, ok := strings.CutPrefix(name, "refs/remotes/"); ok {
			if _, branch, _ := strings.Cut(remote, "/"); branch == revision {
				return "", nil
			}
		}
	}
	if top != "" && isAbbreviation(revision) {
		if id := g.commit(s.ctx, revision); id != "" {
			return id, nil
		}
	}
	// CI checks out one commit, with no branch at all.
	if slices.Contains([]string{"main", "master"}, revision) {
		return "", nil
	}
	return "", ErrNoRevision
}

// A Commit is one of a Git repository.
type Commit struct {
	// ID is empty for a submodule that was none at the time.
	ID    string
	top   string
	store *Store
	tree
}

func (s *Store) commit(g git, id string) *Commit {
	return &Commit{id, g.dir, s, tree{node{treeEntry{id: id, mode: fs.ModeDir | 0o555}, s.database(g), "."}, new(atomic.Pointer[fs.PathError])}}
}

// folder returns one of the commit's folders, under the name of another Repository. One that it lacks is empty.
func (c *Commit) folder(like *Repository, name string) (*Repository, error) {
	root, err := c.find("open", name, true)
	if errors.Is(err, ErrNotInClone) {
		return nil, c.Lacks()
	}
	if err != nil || !root.IsDir() {
		root = emptyFolder
	}
	return &Repository{
		FS: textFS{files: tree{root, c.firstMissing}}, Dir: like.Dir, IsCheckout: like.IsCheckout,
		absolute: like.absolute, top: like.top, prefix: like.prefix, url: like.url,
	}, nil
}

// Prefix returns the folders that the Git work tree has above Dir, with a slash after each.
func (r *Repository) Prefix() string {
	if r.prefix == "" || r.prefix == "." {
		return ""
	}
	return r.prefix + "/"
}
