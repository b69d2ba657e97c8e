package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
)

// Twice what Argo CD takes for all the manifests of a folder together.
const maxFileSize = 20 << 20

// A Repository is what there is of a GitOps repository: a checkout, a part of one, or only its ApplicationSets.
type Repository struct {
	files fs.FS
	root  *os.Root
	// dir is as the user named it, and absolute has slashes. Both are empty for a stream.
	dir, absolute string
	// streamName is set if files holds nothing but streamFile.
	streamName string
	isCheckout bool
}

const streamFile = "stream.yaml"

// Open opens a folder, or one file of ApplicationSets.
func Open(name string) (*Repository, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened (%w); name a checkout of the GitOps repository, or a folder of ApplicationSets",
			withoutCredentials(name), errors.Unwrap(err))
	}
	if !info.IsDir() {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return Read(name, file)
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	_, err = root.Lstat(".git")
	return &Repository{files: confined{root, resolved}, root: root, dir: name, absolute: filepath.ToSlash(absolute), isCheckout: err == nil}, nil
}

// Read reads a stream of ApplicationSets. Findings give name as their file.
func Read(name string, r io.Reader) (*Repository, error) {
	content, err := readAtMost(name, r)
	if err != nil {
		return nil, err
	}
	return &Repository{files: fstest.MapFS{streamFile: {Data: content}}, streamName: name}, nil
}

func readAtMost(name string, r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s %w", name, errTooLarge)
	}
	return content, err
}

// Close releases the folder.
func (r *Repository) Close() error {
	if r.root == nil {
		return nil
	}
	return r.root.Close()
}

// place returns a line of one of the repository's files.
func (r *Repository) place(name string, line int) Place {
	if r.streamName != "" {
		return Place{r.streamName, line}
	}
	return Place{filepath.Join(r.dir, filepath.FromSlash(name)), line}
}

func (r *Repository) hasFolder(name string) bool {
	info, err := fs.Stat(r.files, name)
	return err == nil && info.IsDir()
}

var (
	errTooLarge  = fmt.Errorf("is larger than %d MiB; split it", maxFileSize>>20)
	errIrregular = errors.New("is neither a file nor a folder")
)

// confined is a folder whose links lead nowhere outside it, and whose files can all be read to their end.
type confined struct {
	root *os.Root
	// real is the folder's absolute path, with no links in it.
	real string
}

func (c confined) Open(name string) (fs.File, error) {
	info, err := c.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errIrregular}
	case c.leadsIntoGit(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	case !info.IsDir() && info.Size() > maxFileSize:
		return nil, &fs.PathError{Op: "open", Path: name, Err: errTooLarge}
	}
	return c.root.FS().Open(name)
}

// isInGit reports Git's own files. They are no part of what an engine sees, and in CI they hold a token.
func isInGit(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(name)), "/"), ".git")
}

func (c confined) leadsIntoGit(name string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(c.real, name))
	return err != nil || isInGit(strings.TrimPrefix(target, c.real))
}

func (c confined) Stat(name string) (fs.FileInfo, error) {
	if isInGit(name) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return fs.Stat(c.root.FS(), name)
}

func (c confined) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := c.Stat(name); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(c.root.FS(), name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }), err
}

func (c confined) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(c.root.FS(), name) }

func (c confined) ReadLink(name string) (string, error) { return fs.ReadLink(c.root.FS(), name) }

// A subfolder shows a link to a file elsewhere in its repository as that file, since Argo CD follows it.
type subfolder struct{ fs.FS }

func (s subfolder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	for i, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			continue
		}
		if info, err := s.Lstat(path.Join(name, entry.Name())); err == nil {
			entries[i] = fs.FileInfoToDirEntry(info)
		}
	}
	return entries, err
}

func (s subfolder) Lstat(name string) (fs.FileInfo, error) {
	if target, err := s.ReadLink(name); err == nil && !fs.ValidPath(path.Join(path.Dir(name), target)) {
		if info, err := fs.Stat(s.FS, name); err == nil && !info.IsDir() {
			return info, nil
		}
	}
	return fs.Lstat(s.FS, name)
}

func (s subfolder) ReadLink(name string) (string, error) { return fs.ReadLink(s.FS, name) }
