package source

import (
	"io/fs"
	"path"
	"strings"
	"testing/fstest"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// A Fit says how the folder that a root syncs was found in a Repository.
type Fit int

// The fits.
const (
	// Exact is for a folder that is where the settings put it.
	Exact Fit = iota
	// NoBasepath is for one that is there, but without the basepath above it.
	NoBasepath
	// Missing is for one that is not there. The whole Repository is taken in its place.
	Missing
	// Stream is for a Repository that has no folders.
	Stream
)

// A Layout says where an engine's files are in a Repository.
type Layout struct {
	Repo *Repository
	Fit  Fit
	// Root is the folder of Repo that the engine syncs.
	Root string
	// Under is the basepath, if Repo is that folder and not the whole of the Git repository.
	Under string
}

// Layout finds the folder that a root syncs.
func (r *Repository) Layout(named bridge.Repo) Layout {
	switch whole := path.Join(named.Basepath, named.Path); {
	case r.streamName != "":
		return Layout{r, Stream, ".", ""}
	case r.HasFolder(whole):
		return Layout{r, Exact, whole, ""}
	case named.Basepath != "" && !r.IsCheckout && strings.HasSuffix(r.absolute+"/", "/"+named.Basepath) && r.HasFolder(named.Path):
		return Layout{r, Exact, named.Path, named.Basepath}
	case named.Basepath != "" && named.Path != "." && r.HasFolder(named.Path):
		return Layout{r, NoBasepath, named.Path, named.Basepath}
	}
	return Layout{r, Missing, ".", ""}
}

// CheckoutTop returns the top of the Git work tree that has the repository's folder, if one does.
func (r *Repository) CheckoutTop() string { return r.top }

// Partial reports whether the root's folder was not found. A file that is not here may then still be in Git.
func (l Layout) Partial() bool { return l.Fit == Missing || l.Fit == Stream }

// Local returns the name in Repo of a path from the top of the Git repository, if it could be there.
func (l Layout) Local(name string) (string, bool) {
	rest, ok := strings.CutPrefix(path.Clean(name)+"/", l.Under)
	return path.Clean(rest), ok && l.Fit != Stream
}

// Top returns the Git repository from its top, as a Git generator or Flux sees it, or nil for a stream.
func (l Layout) Top() fs.FS {
	switch {
	case l.Fit == Stream:
		return nil
	case l.Under == "":
		return l.Repo.FS
	}
	return underBasepath{l}
}

type underBasepath struct{ Layout }

func (u underBasepath) Open(name string) (fs.File, error) {
	if inner, ok := u.Local(name); ok && fs.ValidPath(name) {
		return u.Repo.FS.Open(inner)
	}
	return fstest.MapFS{path.Clean(u.Under): {Mode: fs.ModeDir}}.Open(name)
}
