package checkout

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	maxFileBytes = 32 << 20
	maxEntries   = 1_000_000
	maxLinks     = 40
)

// The reasons for which a file that exists is not read.
var (
	ErrOutside  = errors.New("a symbolic link leads out of the repository, and is not followed")
	ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", maxFileBytes>>20)
)

// A Tree is the listing of a repository.
type Tree struct {
	fsys fs.FS
	// Files are the regular files and the symbolic links, sorted.
	Files []string
	// Folders are in the order of a walk, without the hidden ones and those that Git would not keep for being empty.
	Folders []string
	// Unreadable has the folders that could not be listed.
	Unreadable []string
	links      map[string]bool
}

// List walks a repository, and follows no link.
func List(fsys fs.FS) (*Tree, error) {
	t := &Tree{fsys: fsys, links: map[string]bool{}}
	inhabited := map[string]bool{".": true}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case err != nil:
			t.Unreadable = append(t.Unreadable, name)
			return fs.SkipDir
		case len(t.Files)+len(t.Folders) >= maxEntries:
			return fmt.Errorf("the repository is past the limit of %d files and folders; name a folder inside it", maxEntries)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			t.Folders = append(t.Folders, name)
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			t.links[name] = true
		case !entry.Type().IsRegular():
			return nil
		}
		t.Files = append(t.Files, name)
		for folder := path.Dir(name); !inhabited[folder]; folder = path.Dir(folder) {
			inhabited[folder] = true
		}
		return nil
	})
	t.Folders = slices.DeleteFunc(t.Folders, func(name string) bool { return !inhabited[name] || strings.Contains("/"+name, "/.") })
	slices.Sort(t.Files)
	return t, err
}

// Has reports whether name is among the files.
func (t *Tree) Has(name string) bool {
	_, found := slices.BinarySearch(t.Files, name)
	return found
}

// resolve returns the path that name leads to. It follows links by itself, as the file system would follow them
// anywhere.
func (t *Tree) resolve(name string) (string, error) {
	at, ahead := ".", strings.Split(name, "/")
	for followed := 0; len(ahead) > 0; {
		next := path.Join(at, ahead[0])
		ahead = ahead[1:]
		switch {
		case next == "..":
			return "", ErrOutside
		case !t.links[next]:
			at = next
			continue
		case followed == maxLinks:
			return "", errors.New("symbolic links lead in a circle")
		}
		followed++
		target, err := fs.ReadLink(t.fsys, next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) || strings.ContainsAny(target, `\:`) {
			return "", ErrOutside
		}
		ahead = append(strings.Split(target, "/"), ahead...)
	}
	return at, nil
}

// Target returns the regular file that a file of the listing is, or links to.
func (t *Tree) Target(name string) (string, error) {
	target, err := t.resolve(name)
	if err == nil && !t.Has(target) {
		err = errors.New("a symbolic link leads to no file")
	}
	return target, err
}

// Read returns the content of a file's target.
func (t *Tree) Read(name string) ([]byte, error) {
	target, err := t.Target(name)
	if err != nil {
		return nil, err
	}
	file, err := t.fsys.Open(target)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadAll(file)
}

// ReadAll reads one file's worth.
func ReadAll(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, ErrTooLarge
	}
	return content, err
}
