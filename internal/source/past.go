package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// Resolve returns the commit that a user's revision names, in the work tree that has a file or folder.
func (s *Store) Resolve(name, revision string) (*Commit, error) {
	top, _ := workTreeOf(name)
	if top == "" {
		return nil, fmt.Errorf("%s must be in a Git work tree to be compared with a revision", name)
	}
	g := git{dir: top}
	if id := g.commit(s.ctx, revision); id != "" {
		return s.commit(g, id), nil
	}
	if _, err := g.run(s.ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	return nil, ErrNoRevision
}

// For returns the commit that says what a file or folder was: c, or the one that c records for the submodule that has it.
// It returns nil for what is in neither.
func (c *Commit) For(name string) *Commit {
	top, _ := workTreeOf(name)
	inside, ok := origin.Within(c.top, top)
	switch {
	case top == c.top:
		return c
	case !ok:
		return nil
	}
	root, err := c.find("open", inside, false)
	if err == nil && root.isSubmodule {
		root, _ = root.enter() // It fails only in the cache.
		return &Commit{root.id, top, c.store, tree{root, c.firstMissing}}
	}
	if outer, _ := (git{dir: top}).run(c.store.ctx, "rev-parse", "--show-superproject-working-tree"); outer == "" {
		return nil // It is a clone of its own, which only lies in this folder.
	}
	if err != nil || !root.IsDir() {
		root = emptyFolder
	}
	return &Commit{"", top, c.store, tree{root, c.firstMissing}}
}

// Path returns the slash-separated path of a file or folder from the top of the commit's work tree.
func (c *Commit) Path(name string) string {
	inside, _ := origin.Within(c.top, origin.Real(name))
	return inside
}

// Open is the package's Open, for the files as the commit has them. What it lacks is empty.
func (c *Commit) Open(name string) (*Repository, error) {
	inside := c.Path(name)
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		content, err := fs.ReadFile(c.tree, inside)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return Read(name, bytes.NewReader(content))
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	return c.folder(&Repository{Dir: name, IsCheckout: inside == ".", absolute: filepath.ToSlash(absolute), top: c.top, prefix: inside}, inside)
}

// Files returns all of the commit.
func (c *Commit) Files() fs.FS { return c.tree }

// Lacks returns an error if anything that was asked of the commit could not be read, since the clone does not have it.
func (c *Commit) Lacks() error {
	if failure := c.firstMissing.Load(); failure != nil {
		return fmt.Errorf("%s, as it was, %w: in a partial clone run with --fetch, which lets Git download it; in a submodule run git fetch", failure.Path, failure.Err)
	}
	return nil
}

// Changed returns, in order, the files of a folder that are not as the commit has them, whether or not Git tracks them.
func (c *Commit) Changed(now *Repository) ([]string, error) {
	if now.streamName != "" {
		return nil, nil
	}
	then, err := c.Open(now.Dir)
	if err != nil {
		return nil, err
	}
	listTracked := []string{"diff-index", "--name-only", "--no-renames", c.ID}
	if c.ID == "" {
		listTracked = []string{"ls-files"}
	}
	g := git{dir: c.top}
	tracked, errTracked := g.paths(c.store.ctx, now.prefix, listTracked...)
	untracked, errUntracked := g.paths(c.store.ctx, now.prefix, "ls-files", "--others", "--exclude-standard")
	if err := cmp.Or(errTracked, errUntracked); err != nil {
		return nil, err
	}
	names := slices.Concat(tracked, untracked)
	slices.Sort(names)
	// Git goes by a file's time until its index is refreshed, and that would be a write.
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		was, errThen := fs.ReadFile(then.FS, name)
		is, errNow := fs.ReadFile(now.FS, name)
		return errThen == nil && errNow == nil && bytes.Equal(was, is)
	}), nil
}
