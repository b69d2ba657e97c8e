package stacks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// confine fails if one of the project's files or folders is outside its repository, or in Git's own folder. A pull
// request could otherwise have any file of the machine read as settings, and quoted in a message.
func confine(dir string, paths ...string) error {
	top := resolve(dir)
	if tree, ok := origin.WorkTree(top); ok {
		top = tree
	}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		inside, err := filepath.Rel(top, resolve(path))
		switch {
		case err == nil && filepath.IsLocal(inside) && !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(inside)), "/"), ".git"):
		case info.Mode().Type() == os.ModeSymlink:
			return fmt.Errorf("%s is a symbolic link that does not lead to a file of the repository, and is not followed; put the file in its place", path)
		default:
			return fmt.Errorf("%s is not among the repository's files, and is not read; keep the project's stackConfigDir and main inside its Git work tree", path)
		}
	}
	return nil
}

// resolve returns an absolute path with no links in it, or nothing if there is no such file.
func resolve(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}
