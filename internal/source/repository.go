package source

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

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A Repository is what there is of a GitOps repository: a checkout, a part of one, or only its ApplicationSets.
type Repository struct {
	FS fs.FS
	// Dir is the folder as the user named it, and is empty for a stream.
	Dir string
	// IsCheckout is set if Dir is the top of a Git work tree.
	IsCheckout bool
	// Revision is set for what Store.At or Store.Clone read from Git, and is as they were given it.
	Revision string
	// Cache has what is made of the files, since most clusters ask for the same.
	Cache memo.Cache

	root *os.Root
	// absolute is Dir's path, with slashes.
	absolute string
	// top is the Git work tree that has Dir, if one does, and prefix is Dir's path in it.
	top, prefix string
	// url is set for a clone in the cache. Its Dir is then only a name.
	url string
	// streamName is set if FS holds nothing but streamFile.
	streamName string
}

const streamFile = "stream.yaml"

// Open opens a folder, or one file of ApplicationSets.
func Open(name string) (*Repository, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened (%w); name a checkout of the GitOps repository, or a folder of ApplicationSets",
			redact.URLs(name), errors.Unwrap(err))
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
	resolved := origin.Real(name)
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	_, err = root.Lstat(".git")
	r := &Repository{root: root, Dir: name, absolute: filepath.ToSlash(absolute), IsCheckout: err == nil}
	text := textFS{files: confinedFS{root.FS().(fs.ReadLinkFS), resolved}}
	if r.top, r.prefix = workTreeOf(resolved); r.top != "" {
		text.storedWithLF = lineEnds(r.top, r.prefix)
	}
	r.FS = text
	return r, nil
}

// Read reads a stream of ApplicationSets. Its places give name as their file.
func Read(name string, r io.Reader) (*Repository, error) {
	content, err := yamldoc.ReadAll(name, r)
	if err != nil {
		return nil, err
	}
	return &Repository{FS: fstest.MapFS{streamFile: {Data: content}}, streamName: name}, nil
}

// Close releases the folder.
func (r *Repository) Close() error {
	if r.root == nil {
		return nil
	}
	return r.root.Close()
}

// Place returns a line of one of the repository's files.
func (r *Repository) Place(name string, line int) origin.Place {
	if r.streamName != "" {
		return origin.Place{File: r.streamName, Line: line}
	}
	place := origin.Place{File: filepath.Join(r.Dir, filepath.FromSlash(name)), Line: line}
	if r.url == "" { // A clone's Dir has its revision.
		place.Pin = r.Revision
	}
	return place
}

// HasFolder reports whether name is a folder.
func (r *Repository) HasFolder(name string) bool {
	info, err := fs.Stat(r.FS, name)
	return err == nil && info.IsDir()
}

// IsChart reports whether a folder has a Chart.yaml.
func (r *Repository) IsChart(folder string) bool {
	return r.Find(path.Join(folder, "Chart.yaml")) == nil
}

// Find returns nil if there is such a file or folder. It looks at the folders above first, since most clusters have no
// folder of values and one answer serves for all in it.
func (r *Repository) Find(name string) error {
	if name != "." {
		if err := r.Find(path.Dir(name)); err != nil {
			return err
		}
	}
	type statKey string
	_, err := memo.Try(&r.Cache, statKey(name), func() (fs.FileInfo, error) { return fs.Stat(r.FS, name) })
	return err
}

// IsManifest reports whether a file's name is one that an engine reads objects from.
func IsManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// IsSkipped reports a folder that a search for manifests stays out of: one that is hidden, or that has code or its tests' data.
func IsSkipped(folder string) bool {
	name := path.Base(folder)
	return name != "." && strings.HasPrefix(name, ".") || slices.Contains([]string{"node_modules", "vendor", "testdata"}, name)
}

// SameRepository reports whether two Git URLs name one repository, by whichever protocol.
func SameRepository(a, b string) bool { return a == b || hostAndPath(a) == hostAndPath(b) }

func hostAndPath(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	} else {
		url = strings.Replace(url, ":", "/", 1)
	}
	authority, folder, _ := strings.Cut(url, "/")
	host, _, _ := strings.Cut(authority[strings.LastIndex(authority, "@")+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.Trim(folder, "/"), ".git")
}
