package flux

import (
	"io/fs"
	"path"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// An artifact is the files that one of Flux's sources passes on. Clusters with the same source share one.
type artifact struct {
	// Repository has those files, and caches what is made of them.
	*source.Repository
	// git is where the files of a GitRepository are, and local is set if that is the repository under check.
	git   tree
	local bool
	// copies has the original of each file and folder, for an artifact that is made of others.
	copies map[string]folder
}

// A tree is a Git repository, seen from the folder that its paths start from.
type tree struct {
	source.Layout
	// top is that folder, where it is further down than the Repository.
	top string
}

func (t tree) files() fs.FS {
	files, _ := fs.Sub(t.Top(), path.Clean(t.top)) // The path is one of the repository's.
	return files
}

// gitArtifact returns what a GitRepository passes on.
func gitArtifact(t tree, ignore string, local bool) *artifact {
	type artifactKey struct{ under, top, ignore string }
	return memo.Get(&t.Repo.Cache, artifactKey{t.Under, t.top, ignore}, func() *artifact {
		return &artifact{Repository: &source.Repository{FS: withoutIgnored(t.files(), ignore)}, git: t, local: local}
	})
}

// wholeArtifact returns all the files of a repository, as kubectl sees them.
func wholeArtifact(repo *source.Repository) *artifact {
	return &artifact{Repository: repo, git: tree{Layout: source.Layout{Repo: repo}}, local: true}
}

// original returns the GitRepository's artifact that a file or folder comes from, and its name there.
func (a *artifact) original(name string) (*artifact, string) {
	if a.copies == nil {
		return a, name
	}
	from, ok := a.copies[name]
	if !ok {
		from = a.copies["."]
	}
	return from.artifact.original(from.path)
}

// inRepository returns where a file or folder is on disk or in Git.
func (a *artifact) inRepository(name string) (*source.Repository, string) {
	a, name = a.original(name)
	local, _ := a.git.Local(path.Join(a.git.top, name))
	return a.git.Repo, local
}

func (a *artifact) place(name string, line int) origin.Place {
	repo, local := a.inRepository(name)
	return repo.Place(local, line)
}

// gitPath returns a file's path from the top of its Git repository, and whether that is the one under check.
func (a *artifact) gitPath(name string) (string, bool) {
	a, name = a.original(name)
	return path.Join(a.git.top, name), a.local
}
