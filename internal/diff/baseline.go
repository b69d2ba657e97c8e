package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A baseline is a revision, as it applies to the folder of -C and to the GitOps repository.
type baseline struct {
	// dir and repo are nil for one that has no such revision, and is taken as it is now. notCompared says so.
	dir, repo   *source.Commit
	notCompared []string
	// scratch has copies of the few files that Pulumi's own code must open. All else is read from Git.
	scratch string
}

func findBaseline(o load.Options, revision string) (b *baseline, err error) {
	b = &baseline{}
	repo := cmp.Or(o.Repo, o.Dir)
	var errDir, errRepo error
	if b.dir, errDir = o.Store.Resolve(o.Dir, revision); b.dir != nil {
		b.repo = b.dir.For(repo)
	}
	if b.repo == nil {
		b.repo, errRepo = o.Store.Resolve(repo, revision)
	}
	if !o.UsesProject() {
		errDir = nil
	}
	switch {
	case b.repo != nil || b.dir != nil && o.UsesProject():
	case errors.Is(errDir, source.ErrNoRevision) || errors.Is(errRepo, source.ErrNoRevision):
		return nil, fmt.Errorf("%q is not a commit of this clone; name a branch, tag or commit, and in a shallow clone fetch it first", revision)
	default:
		return nil, errRepo
	}
	for name, err := range map[string]error{o.Dir: errDir, repo: errRepo} {
		if err != nil {
			b.notCompared = append(b.notCompared, fmt.Sprintf("changes in %s, which has no revision %s", name, revision))
		}
	}
	if b.scratch, err = os.MkdirTemp("", "gitops-bridge-diff"); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *baseline) close() { _ = os.RemoveAll(b.scratch) } // The report is good either way.

func (b *baseline) commit() string {
	if b.dir != nil {
		return b.dir.ID
	}
	return b.repo.ID
}

// missingObjects returns an error if the clone is without some of what was asked of it. Comparing would then show that as added.
func (b *baseline) missingObjects() error {
	for _, commit := range []*source.Commit{b.dir, b.repo} {
		if commit != nil && commit.Lacks() != nil {
			return commit.Lacks()
		}
	}
	return nil
}

// load loads what o would have named at the revision.
func (b *baseline) load(ctx context.Context, o load.Options) (s *side, err error) {
	s = newSide()
	repo, open := cmp.Or(o.Repo, o.Dir), source.Open
	if b.repo != nil {
		open = b.repo.Open
	}
	if s.repo, err = open(repo); err != nil {
		return nil, err
	}
	o.Open = func(string) (*source.Repository, error) { return open(repo) }
	switch {
	case !o.UsesProject():
		given := len(o.Roots)
		// With no Pulumi.yaml in Dir, it is not taken for a project.
		o.Dir, o.Repo, o.Roots = b.scratch, repo, slices.DeleteFunc(slices.Clone(o.Roots), func(root string) bool { return !load.HasRoot(s.repo, root) })
		if given > 0 && len(o.Roots) == 0 {
			return s, b.missingObjects()
		}
		o.Secrets, err = b.copySecrets(o.Secrets)
	case b.dir != nil:
		if o.Dir, err = b.copyProject(o.Dir); err == nil && !o.UsesProject() {
			return s, b.missingObjects()
		}
	}
	if err != nil {
		return nil, cmp.Or(b.missingObjects(), err)
	}
	s.errLoad = s.load(ctx, o)
	return s, cmp.Or(ctx.Err(), b.missingObjects())
}

// copySecrets returns the files of --secret as they were. One that Git did not have, such as what kubectl printed,
// stands for both sides.
func (b *baseline) copySecrets(names []string) ([]string, error) {
	names = slices.Clone(names)
	for i, name := range names {
		for _, outer := range []*source.Commit{b.dir, b.repo} {
			if name == "-" || outer == nil {
				continue
			}
			if commit := outer.For(name); commit != nil {
				if content, err := fs.ReadFile(commit.Files(), commit.Path(name)); err == nil {
					names[i] = filepath.Join(b.scratch, fmt.Sprint(i, "-", filepath.Base(name)))
					if err := os.WriteFile(names[i], content, 0o600); err != nil {
						return nil, err
					}
				}
				break
			}
		}
	}
	return names, nil
}

// copyProject copies a project's settings and catalogs, and returns the copy's folder.
func (b *baseline) copyProject(dir string) (string, error) {
	files, folder := b.dir.Files(), b.dir.Path(dir)
	copied := filepath.Join(b.scratch, filepath.FromSlash(folder))
	// Paths in the settings may lead anywhere in a work tree, but not out of it.
	err := os.Mkdir(filepath.Join(b.scratch, ".git"), 0o700)
	var settings struct {
		StackConfigDir string `yaml:"stackConfigDir"`
		Main           string
	}
	for _, name := range []string{"Pulumi.yml", "Pulumi.yaml"} {
		content, _ := fs.ReadFile(files, path.Join(folder, name)) // Loading the copy finds what is wrong with it.
		_ = yamldoc.First(content, &settings)
	}
	for _, from := range slices.Compact([]string{folder, path.Join(folder, settings.StackConfigDir), path.Join(folder, settings.Main)}) {
		entries, _ := fs.ReadDir(files, from) // It may not have been there.
		for _, entry := range entries {
			if (strings.HasPrefix(entry.Name(), "Pulumi.") || strings.HasPrefix(entry.Name(), "Main.")) && source.IsManifest(entry.Name()) {
				err = errors.Join(err, b.copyAll(path.Join(from, entry.Name()), 0))
			}
		}
	}
	if opened, invalid := project.Open(copied); invalid == nil && namesCatalogs(opened) {
		for _, catalog := range opened.CatalogFolders() {
			err = errors.Join(err, b.copyAll(path.Join(folder, filepath.ToSlash(catalog)), 0))
		}
	}
	return copied, err
}

// namesCatalogs spares most projects a second reading of every stack.
func namesCatalogs(opened *project.Project) bool {
	has := func(name string) bool {
		content, _ := os.ReadFile(name) // Then it names none.
		return strings.Contains(string(yamldoc.UTF8(content)), "catalogs")
	}
	for _, name := range opened.StackFiles {
		if has(name) {
			return true
		}
	}
	return has(opened.File)
}

// copyAll copies a file or a folder, with what its links lead to. What cannot be read is left out, as if it were not there.
func (b *baseline) copyAll(name string, links int) (err error) {
	files, to := b.dir.Files(), filepath.Join(b.scratch, filepath.FromSlash(name))
	if entries, notFolder := fs.ReadDir(files, name); notFolder == nil {
		err = os.MkdirAll(to, 0o700)
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink {
				err = errors.Join(err, b.copyAll(path.Join(name, entry.Name()), links))
			} else if links < 2 { // Links may lead in a circle.
				err = errors.Join(err, b.copyAll(path.Join(name, entry.Name()), links+1))
			}
		}
	} else if content, unread := fs.ReadFile(files, name); unread == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600))
	}
	return err
}
