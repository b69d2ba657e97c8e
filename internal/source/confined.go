package source

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

var errIrregular = errors.New("is neither a file nor a folder")

// confinedFS is a folder whose links lead nowhere outside it, and whose files can all be read to their end.
type confinedFS struct {
	// ReadLinkFS is an os.Root's.
	fs.ReadLinkFS
	// real is the folder's absolute path, with no links in it.
	real string
}

func (c confinedFS) Open(name string) (fs.File, error) {
	info, err := c.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errIrregular}
	case c.leadsIntoGit(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	case !info.IsDir() && info.Size() > yamldoc.MaxSize:
		return nil, &fs.PathError{Op: "open", Path: name, Err: yamldoc.ErrTooLarge}
	}
	return c.ReadLinkFS.Open(name)
}

func (c confinedFS) leadsIntoGit(name string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(c.real, name))
	return err != nil || origin.IsInGit(strings.TrimPrefix(target, c.real))
}

func (c confinedFS) Stat(name string) (fs.FileInfo, error) {
	if origin.IsInGit(name) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return fs.Stat(c.ReadLinkFS, name)
}

func (c confinedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := c.Stat(name); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(c.ReadLinkFS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }), err
}
