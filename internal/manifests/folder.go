package manifests

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// Written counts what became of a folder's files.
type Written struct {
	Written, Unchanged, Removed int
	// Kept are earlier files that may still be right, since not all was read.
	Kept int
}

// A file has more than one object only where their names differ in case or in API group alone.
type file struct {
	name    string
	objects []model.Object
}

// mark has the file's own path, so that a copy which someone makes elsewhere is theirs.
func mark(name string) string { return source.RenderedMark + name + "; edits are lost." }

// WriteFolder writes each object to dir/STACK/UNIT/[NAMESPACE/]KIND-NAME.yaml, and removes the files that an earlier run
// wrote for objects that are gone. If a file that it did not write is in the way, it changes nothing.
func (s *Set) WriteFolder(ctx context.Context, dir string) (w Written, err error) {
	files, unread := map[string]*file{}, map[string]bool{}
	for _, c := range s.clusters {
		folders := unitFolders(c)
		for _, u := range c.AllUnits() {
			if !u.Rendered() {
				unread[folders[u]] = true
			}
			for _, object := range u.Objects {
				name := path.Join(folders[u], fileOf(object))
				key := strings.ToLower(name)
				if files[key] == nil {
					files[key] = &file{name: name}
				}
				files[key].objects = append(files[key].objects, object)
			}
		}
	}
	keys, folders := slices.Sorted(maps.Keys(files)), map[string]bool{".": true}
	for _, key := range keys {
		if err := checkOverwrite(dir, files[key].name, folders); err != nil {
			return w, err
		}
	}
	for _, key := range keys {
		if err := errors.Join(ctx.Err(), s.write(dir, files[key], &w)); err != nil {
			return w, err
		}
	}

	earlier, err := s.earlierFiles(dir)
	fails := s.Fails() || s.Coverage.NoRepository || s.Coverage.NoSecrets
	for _, name := range earlier {
		parts := strings.SplitN(name, "/", 3)
		switch current := files[strings.ToLower(name)]; {
		case current != nil && current.name == name:
		case !isLeftover(name) && (fails || unread[path.Join(parts[0], parts[1])]):
			w.Kept++
		default:
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
			// A folder that has anything else stays.
			for folder := path.Dir(name); folder != "." && os.Remove(filepath.Join(dir, folder)) == nil; {
				folder = path.Dir(folder)
			}
			w.Removed++
		}
	}
	return w, err
}

func (s *Set) write(dir string, f *file, w *Written) error {
	content := []byte(mark(f.name) + "\n")
	for i, object := range f.objects {
		encoded, err := s.yaml(object)
		if err != nil {
			return err
		}
		if i > 0 {
			content = append(content, "---\n"...)
		}
		content = append(content, encoded...)
	}
	name := filepath.Join(dir, f.name)
	if existing, err := os.ReadFile(name); err == nil && bytes.Equal(bytes.ReplaceAll(existing, []byte("\r\n"), []byte("\n")), content) {
		w.Unchanged++
		return nil
	}
	var perm fs.FileMode = 0o644
	if s.showSecrets && slices.ContainsFunc(f.objects, mayHaveSecret) {
		perm = 0o600
	}
	w.Written++
	return atomicfile.Write(name, content, perm)
}

// checkOverwrite returns an error if writing a file would replace another's, or follow a link that a pull request may have
// planted. folders are those known to be clear.
func checkOverwrite(dir, name string, folders map[string]bool) error {
	var inTheWay string
	for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(dir, folder)); err == nil && !info.IsDir() {
			inTheWay = folder
		}
		folders[folder] = true
	}
	if info, err := os.Lstat(filepath.Join(dir, name)); inTheWay == "" && err == nil && (!info.Mode().IsRegular() || !isOwn(dir, name)) {
		inTheWay = name
	}
	if inTheWay != "" {
		return fmt.Errorf("%s is in the way, and render did not write it; move it, or name another folder with --out", filepath.Join(dir, inTheWay))
	}
	return nil
}

func isOwn(dir, name string) bool {
	f, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // It was only read.
	lines := bufio.NewScanner(f)
	// Some file systems ignore case.
	return lines.Scan() && strings.EqualFold(lines.Text(), mark(name))
}

// isLeftover reports a file that a killed run did not finish.
func isLeftover(name string) bool { return strings.HasPrefix(path.Base(name), atomicfile.TempPrefix) }

// earlierFiles returns those that render wrote for the Set's clusters or, if it has all, for any.
func (s *Set) earlierFiles(dir string) (names []string, err error) {
	top := "."
	if !s.whole {
		top = segment(s.clusters[0].Stack)
	}
	err = fs.WalkDir(os.DirFS(dir), top, func(name string, entry fs.DirEntry, err error) error {
		switch depth := strings.Count(name, "/"); {
		case err != nil:
			return err
		case entry.IsDir() && (depth > 2 || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case depth >= 2 && entry.Type().IsRegular() && (isLeftover(name) || path.Ext(name) == ".yaml" && isOwn(dir, name)):
			names = append(names, name)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return names, nil
	}
	return names, err
}
