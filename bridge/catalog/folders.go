package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// maxFileSize holds for every file of an add-on's folder.
const maxFileSize = 1 << 20

var errOutside = errors.New("leads out of the repository's files; keep the add-ons in the project's Git repository, or make them a submodule")

// WithFolders is [Catalog.With] for each of folders in turn, as the setting catalogs lists them: by their paths from
// a project's folder. It reads nothing outside that folder's Git work tree, or outside the folder if it is in none.
// A folder with problems is left out; their paths are indexes, such as [0].
func (c *Catalog) WithFolders(project string, folders []string) (*Catalog, bridge.Problems) {
	var problems bridge.Problems
	for i, folder := range folders {
		extended, err := c.withFolder(project, folder)
		if err == nil {
			c = extended
			continue
		}
		for line := range strings.Lines(err.Error()) {
			problems.Addf(fmt.Sprintf("[%d]", i), "%s: %s", folder, strings.TrimSpace(line))
		}
	}
	return c, problems
}

func (c *Catalog) withFolder(project, folder string) (*Catalog, error) {
	if folder == "" || filepath.IsAbs(folder) || strings.Contains(folder, "://") {
		return nil, errors.New("is no path from the project's folder; write one such as ./addons")
	}
	project = origin.Real(project)
	top, _ := origin.WorkTree(project)
	files := confined{top, filepath.Join(project, filepath.FromSlash(folder))}
	if _, inside := origin.Within(top, files.dir); !inside {
		return nil, errOutside
	}
	switch info, err := fs.Stat(files, "."); {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.IsDir():
		return nil, errors.New("there is no such folder; give the one that holds <name>/addon.yaml, from the folder of Pulumi.yaml")
	case err != nil:
		return nil, errors.Unwrap(err)
	}
	return c.With(files)
}

// confined is the folder dir, whose links may lead anywhere under top but into Git's own files. A pull request could
// otherwise have any file of the machine read as an add-on, and quoted in a message.
type confined struct{ top, dir string }

func (c confined) Open(name string) (fs.File, error) {
	target, err := c.resolve(name)
	if err != nil {
		// Messages name the file by its place in the catalog, which is the same in every checkout.
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.Open(target)
}

func (c confined) resolve(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	target, err := filepath.EvalSymlinks(filepath.Join(c.dir, filepath.FromSlash(name)))
	if err != nil {
		return "", err
	}
	if _, inside := origin.Within(c.top, target); !inside {
		return "", errOutside
	}
	switch info, err := os.Stat(target); {
	case err != nil || info.IsDir():
		return target, err
	case !info.Mode().IsRegular():
		return "", errors.New("is neither a file nor a folder")
	case info.Size() > maxFileSize:
		return "", errors.New("is over the limit of 1 MiB; keep large files out of the catalog")
	}
	return target, nil
}
