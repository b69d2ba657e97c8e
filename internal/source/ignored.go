package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Committable returns a function like Open, for what a commit of a folder would hold: not the files that Git ignores, nor
// empty folders. They are in no revision, so a comparison with one would show them as added.
func (s *Store) Committable(name string) (func(string) (*Repository, error), error) {
	top, prefix := workTreeOf(name)
	left := map[string]bool{}
	// The second list less the third is the folders that have no file.
	for i, options := range [][]string{{"--ignored"}, {}, {"--no-empty-directory"}} {
		args := slices.Concat([]string{"--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--directory"}, options, []string{"--", prefix})
		listing, err := git{dir: top}.run(s.ctx, args...)
		if err != nil {
			return nil, err
		}
		for _, entry := range records(listing) {
			left[path.Clean(strings.TrimPrefix(entry, prefix+"/"))] = i < 2
		}
	}
	return func(string) (*Repository, error) {
		repo, err := Open(name)
		if err != nil {
			return nil, err
		}
		if text, isFolder := repo.FS.(decoded); isFolder {
			text.files = without{text.files, left}
			repo.FS = text
		}
		return repo, nil
	}, nil
}

// without is a folder less some of its files and folders.
type without struct {
	files
	left map[string]bool
}

func (w without) check(op, name string) error {
	for above := name; fs.ValidPath(above) && above != "."; above = path.Dir(above) {
		if w.left[above] {
			return &fs.PathError{Op: op, Path: name, Err: syscall.ENOENT}
		}
	}
	return nil
}

func (w without) Open(name string) (fs.File, error) {
	if err := w.check("open", name); err != nil {
		return nil, err
	}
	return w.files.Open(name)
}

func (w without) Stat(name string) (fs.FileInfo, error) {
	if err := w.check("stat", name); err != nil {
		return nil, err
	}
	return w.files.Stat(name)
}

func (w without) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := w.check("open", name); err != nil {
		return nil, err
	}
	entries, err := w.files.ReadDir(name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return w.left[path.Join(name, entry.Name())] }), err
}
