package flux

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

// withoutIgnored returns a Git repository as Flux's source passes it on: without the files that its .sourceignore files
// and the source's own ignore name or, if they name none, without those that Flux leaves out by default.
func withoutIgnored(repo fs.FS, ignore string) fs.FS {
	var patterns []gitignore.Pattern
	// What cannot be read fails the build that needs it.
	_ = fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			content, _ := fs.ReadFile(repo, path.Join(name, sourceignore.IgnoreFile))
			patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(content), segments(name))...)
		}
		return nil
	})
	if patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...); len(patterns) == 0 {
		patterns = sourceignore.DefaultPatterns(nil)
	}
	return filtered{repo, sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...))}
}

func segments(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}

type filtered struct {
	repo    fs.FS
	matcher gitignore.Matcher
}

// ignores reports whether a file is left out. Flux decides file by file, so a folder stays while something in it does.
func (a filtered) ignores(name string, isDir bool) bool {
	if name == "." || !a.matcher.Match(segments(name), isDir) {
		return false
	}
	if !isDir {
		return true
	}
	kept, _ := a.ReadDir(name) // What cannot be listed keeps nothing.
	return len(kept) == 0
}

func (a filtered) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(a.repo, name)
	if err == nil && a.ignores(name, info.IsDir()) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errIgnored}
	}
	return info, err
}

func (a filtered) Open(name string) (fs.File, error) {
	if _, err := a.Stat(name); err != nil {
		return nil, err
	}
	return a.repo.Open(name)
}

func (a filtered) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(a.repo, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return a.ignores(path.Join(name, entry.Name()), entry.IsDir()) }), err
}

var errIgnored = fmt.Errorf("%w for Flux, whose source leaves it out; see %s", fs.ErrNotExist, sourceignore.IgnoreFile)
