package origin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Real returns an absolute path with no links in it. One that leads nowhere is only made absolute.
func Real(name string) string {
	absolute, _ := filepath.Abs(name) // With no working directory, nothing is found at it.
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// WorkTree returns the top of the Git work tree that has a folder, given by its absolute path. If none does, it returns the folder.
func WorkTree(dir string) (top string, ok bool) {
	for top = dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, true
		}
	}
	return dir, false
}

// Within returns the slash-separated path of name in a folder, and reports whether that is among a repository's files.
// Neither has a link in it.
func Within(folder, name string) (string, bool) {
	relative, err := filepath.Rel(folder, name)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative) && !IsInGit(relative)
}

// IsInGit reports Git's own files. They are no part of what an engine sees, and in CI they hold a token.
func IsInGit(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(name)), "/"), ".git")
}
