package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

var (
	errEscapes   = errors.New("path escapes from parent")
	errSubmodule = errors.New("is in a submodule of another repository, which is never fetched")
)

// A node is an entry of a commit. One with no id is an empty folder.
type node struct {
	treeEntry
	db *database
	// path is from the top of db's commit.
	path string
}

var emptyFolder = node{treeEntry: treeEntry{mode: fs.ModeDir | 0o555}}

func (n node) Name() string       { return n.name }
func (n node) Mode() fs.FileMode  { return n.mode }
func (n node) ModTime() time.Time { return time.Time{} }
func (n node) IsDir() bool        { return n.mode.IsDir() }
func (n node) Sys() any           { return nil }

func (n node) Size() int64 {
	if n.IsDir() {
		return 0
	}
	size, _, _ := n.db.sizes.ask(n.db, n.id) // Reading the file gives the error.
	return size
}

// enter returns the folder that a submodule stands for: the commit that is recorded, in the submodule's own checkout.
// One that is not checked out is empty, as it is in the work tree.
func (n node) enter() (node, error) {
	if !n.isSubmodule {
		return n, nil
	}
	if n.db.bare {
		return n, errSubmodule
	}
	dir := filepath.Join(n.db.dir, filepath.FromSlash(n.path))
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || origin.Real(dir) != dir {
		n.id = ""
	}
	return node{treeEntry{name: n.name, id: n.id, mode: n.mode}, n.db.store.database(git{dir: dir}), "."}, nil
}

// list returns a folder's entries, and the folder to which they belong.
func (n node) list() (node, []treeEntry, error) {
	if !n.IsDir() {
		return n, nil, syscall.ENOTDIR
	}
	n, err := n.enter()
	if err != nil || n.id == "" {
		return n, nil, err
	}
	entries, err := n.db.tree(n.id)
	return n, entries, err
}

func (n node) child(entry treeEntry) node { return node{entry, n.db, path.Join(n.path, entry.name)} }

// A tree is a folder of a commit. It reads from Git only what it is asked for, and its links lead nowhere outside it.
type tree struct {
	root node
	// firstMissing is the first read that failed for want of an object.
	firstMissing *atomic.Pointer[fs.PathError]
}

func (t tree) fail(op, name string, err error) error {
	failure := &fs.PathError{Op: op, Path: name, Err: err}
	if errors.Is(err, ErrNotInClone) {
		t.firstMissing.CompareAndSwap(nil, failure)
	}
	return failure
}

// find follows the links on the way to name and, with follow, name itself.
func (t tree) find(op, name string, follow bool) (node, error) {
	if !fs.ValidPath(name) {
		return node{}, t.fail(op, name, fs.ErrInvalid)
	}
	const maxLinks = 8 // As for os.Root.
	above, ahead := []node{t.root}, strings.Split(name, "/")
	for links := 0; len(ahead) > 0; {
		step := ahead[0]
		switch ahead = ahead[1:]; {
		case step == "" || step == ".":
			continue
		case step == ".." && len(above) == 1:
			return node{}, t.fail(op, name, errEscapes)
		case step == "..":
			above = above[:len(above)-1]
			continue
		}
		folder, entries, err := above[len(above)-1].list()
		if err != nil {
			return node{}, t.fail(op, name, err)
		}
		i, found := slices.BinarySearchFunc(entries, step, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			return node{}, t.fail(op, name, syscall.ENOENT)
		}
		if entries[i].mode.Type() != fs.ModeSymlink || len(ahead) == 0 && !follow {
			above = append(above, folder.child(entries[i]))
			continue
		}
		target, err := folder.db.read(entries[i].id)
		switch links++; {
		case err != nil:
			return node{}, t.fail(op, name, err)
		case links > maxLinks:
			return node{}, t.fail(op, name, syscall.ELOOP)
		case path.IsAbs(string(target)):
			return node{}, t.fail(op, name, errEscapes)
		}
		ahead = append(strings.Split(string(target), "/"), ahead...)
	}
	found := above[len(above)-1]
	found.name = path.Base(name)
	return found, nil
}

func (t tree) Stat(name string) (fs.FileInfo, error) {
	n, err := t.find("stat", name, true)
	if err == nil && n.isSubmodule && n.db.bare {
		return nil, t.fail("stat", name, errSubmodule)
	}
	return n, err
}

func (t tree) Lstat(name string) (fs.FileInfo, error) { return t.find("lstat", name, false) }

func (t tree) ReadLink(name string) (string, error) {
	n, err := t.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if n.mode.Type() != fs.ModeSymlink {
		return "", t.fail("readlink", name, fs.ErrInvalid)
	}
	target, err := n.db.read(n.id)
	if err != nil {
		return "", t.fail("readlink", name, err)
	}
	return string(target), nil
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := t.find("open", name, true)
	if err != nil {
		return nil, err
	}
	// Whoever names a submodule is refused by Stat. A walk only passes through, as Flux does by default.
	folder, entries, err := n.list()
	if err != nil && !errors.Is(err, errSubmodule) {
		return nil, t.fail("open", name, err)
	}
	listed := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		listed[i] = fs.FileInfoToDirEntry(folder.child(entry))
	}
	return listed, nil
}

func (t tree) Open(name string) (fs.File, error) {
	n, err := t.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if n.IsDir() {
		entries, err := t.ReadDir(name)
		return &openFolder{n, entries}, err
	}
	content, err := n.db.read(n.id)
	if err != nil {
		return nil, t.fail("open", name, err)
	}
	return openContent(n, content)
}
