package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Committable returns a function like Open, for what a commit of a folder would hold: not the files that Git ignores, nor
// empty folders. They are in no revision, so a comparison with one would show them as added.
func (s *Store) Committable(name string) (func(string) (*Repository, error), error) {
	top, prefix := workTreeOf(name)
	untracked := func(options ...string) ([]string, error) {
		return git{dir: top}.paths(s.ctx, prefix, append([]string{"ls-files", "--others", "--exclude-standard", "--directory"}, options...)...)
	}
	ignored, errIgnored := untracked("--ignored")
	all, errAll := untracked()
	withFiles, errWithFiles := untracked("--no-empty-directory")
	if err := cmp.Or(errIgnored, errAll, errWithFiles); err != nil {
		return nil, err
	}
	hidden := sets.New(ignored...).Insert(all...).Delete(withFiles...)
	return func(string) (*Repository, error) {
		repo, err := Open(name)
		if err != nil {
			return nil, err
		}
		if text, isFolder := repo.FS.(textFS); isFolder {
			text.files = filteredFS{text.files, hidden}
			repo.FS = text
		}
		return repo, nil
	}, nil
}

// filteredFS is a folder less some of its files and folders.
type filteredFS struct {
	files
	hidden sets.Set[string]
}

func (w filteredFS) check(op, name string) error {
	for above := name; fs.ValidPath(above) && above != "."; above = path.Dir(above) {
		if w.hidden.Has(above) {
			return &fs.PathError{Op: op, Path: name, Err: syscall.ENOENT}
		}
	}
	return nil
}

func (w filteredFS) Open(name string) (fs.File, error) {
	if err := w.check("open", name); err != nil {
		return nil, err
	}
	return w.files.Open(name)
}

func (w filteredFS) Stat(name string) (fs.FileInfo, error) {
	if err := w.check("stat", name); err != nil {
		return nil, err
	}
	return w.files.Stat(name)
}

func (w filteredFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := w.check("open", name); err != nil {
		return nil, err
	}
	entries, err := w.files.ReadDir(name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return w.hidden.Has(path.Join(name, entry.Name())) }), err
}
