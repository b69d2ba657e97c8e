package sandbox

import (
	"context"
	"os"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
)

// A Repository is a local Git repository, on the branch main, from which Argo CD can sync.
type Repository struct {
	// Dir is its work tree.
	Dir    string
	runner runner
}

// URL is the repository's address for gitops.repos.
func (r Repository) URL() string { return fileURL(r.Dir) }

// Commit commits whatever has changed in the work tree.
func (r Repository) Commit(ctx context.Context, message string) error {
	for _, args := range [][]string{
		{"add", "--all"},
		{"-c", "user.name=Sandbox", "-c", "user.email=sandbox@example.com", "commit", "--allow-empty", "--message", message},
	} {
		if _, err := r.runner.output(ctx, "git", append([]string{"-C", r.Dir}, args...)...); err != nil {
			return err
		}
	}
	return nil
}

// addAll commits the files of each add-on that the repository lacks.
func (r Repository) addAll(ctx context.Context, from *catalog.Catalog) error {
	report, _, err := scaffold.Add(ctx, r.Dir, scaffold.Addition{Catalog: from, Addons: from.Addons()})
	if err != nil || len(report.Created) == 0 {
		return err
	}
	return r.Commit(ctx, "Add the project's own add-ons")
}

// NewRepository makes a repository of the files in dir.
func (s *Sandbox) NewRepository(ctx context.Context, dir string) (Repository, error) {
	r := Repository{dir, s.runner()}
	if _, err := r.runner.output(ctx, "git", "init", "--initial-branch=main", dir); err != nil {
		return r, err
	}
	return r, r.Commit(ctx, "Start the repository")
}

// Repository returns the sandbox's own repository, as `gitops-bridge init` writes one, for the stacks that name none.
// It is made once, so commits to it last as long as the sandbox.
func (s *Sandbox) Repository(ctx context.Context) (Repository, error) {
	r := Repository{s.dir.Path(repositoryFolder), s.runner()}
	if _, err := os.Stat(r.Dir); err == nil {
		return r, nil
	}
	// It is made aside, so that neither a failure nor a second caller meets half a repository.
	draft, err := os.MkdirTemp(s.Dir(), "draft")
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if _, err := scaffold.Write(draft, scaffold.Options{}); err != nil {
		return r, err
	}
	if _, err := s.NewRepository(ctx, draft); err != nil {
		return r, err
	}
	if err := os.Rename(draft, r.Dir); err != nil && !os.IsExist(err) {
		return r, err
	}
	return r, nil
}
