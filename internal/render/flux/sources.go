package flux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// sourceSpec is that of a GitRepository, an OCIRepository or a HelmRepository.
type sourceSpec struct {
	URL     string    `json:"url"`
	Ref     reference `json:"ref"`
	Ignore  string    `json:"ignore,omitempty"`
	Include []struct {
		Repository ref    `json:"repository"`
		FromPath   string `json:"fromPath"`
		ToPath     string `json:"toPath"`
	} `json:"include,omitempty"`
}

type reference struct {
	Digest string `json:"digest,omitempty"`
	Commit string `json:"commit,omitempty"`
	Name   string `json:"name,omitempty"`
	SemVer string `json:"semver,omitempty"`
	Tag    string `json:"tag,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// revision goes in the order in which Flux prefers them.
func (r reference) revision() string {
	return cmp.Or(r.Digest, r.Commit, r.Name, r.SemVer, r.Tag, r.Branch)
}

// branch returns the one that the reference follows, if it does.
func (r reference) branch() string {
	if name, ok := strings.CutPrefix(r.revision(), "refs/heads/"); ok || name == r.Branch {
		return name
	}
	return ""
}

// A request is a unit's for the files of a source.
type request struct {
	by *unit
	// path is the folder that it will read.
	path string
	// through are the sources that are made of the one that is being resolved.
	through []ref
}

// folderOf returns the artifact of a source of which a unit reads one folder. The description is good even with an error.
func (p *pass) folderOf(u *unit, r ref, path string) (*artifact, model.Source, error) {
	a, described, err := p.artifactOf(r, request{by: u, path: path})
	if described.Path = path; err == nil {
		described.Path, described.Local = a.gitPath(path)
	}
	return a, described, err
}

func (p *pass) artifactOf(r ref, q request) (*artifact, model.Source, error) {
	if slices.Contains(q.through, r) || len(q.through) > maxDepth {
		return nil, model.Source{}, failsf("the %s is made of itself; remove it from its own sources", r)
	}
	o, found := p.find(r)
	_, isOwn := p.ownSources[r]
	switch {
	case !found && (isOwn || r == ref{gitRepository, bootstrapName, bootstrapName}):
		// flux bootstrap and the Flux Operator make it from their arguments.
		if !p.FromSecret {
			q.by.NoteUnread(model.ReadSource, model.Assumed, q.by.Place, "the %s is taken to be this repository, though neither Git nor the stack makes it; "+
				"the stack's own is called %s", r, p.stack.SourceName(bridge.AddonsRepo))
		}
		return gitArtifact(p.tree, "", true), model.Source{RepoURL: redact.URLs(cmp.Or(p.ownURLs...))}, nil
	case !found:
		return nil, model.Source{}, absentError{r}
	case o.GetKind() == artifactGenerator:
		return p.generatedArtifact(o, r, q)
	}
	spec, err := specOf[sourceSpec](o)
	described := model.Source{RepoURL: redact.URLs(spec.URL), Revision: spec.Ref.revision()}
	switch {
	case err != nil:
		return nil, described, err
	case r.Kind != gitRepository && isOwn:
		q.by.NoteUnread(model.ReadSource, model.Assumed, o.place, "the %s is taken to hold this repository's files", r)
		return gitArtifact(p.tree, spec.Ignore, true), described, nil
	case r.Kind != gitRepository:
		return nil, described, offlinef("what it takes from the %s, since only Git repositories and charts can be fetched", r)
	}
	t, local, err := p.gitTree(r, spec, q)
	if described.Local = local; err != nil {
		return nil, described, err
	}
	a := gitArtifact(t, spec.Ignore, local)
	if len(spec.Include) == 0 {
		return a, described, nil
	}
	copies := []copyStep{{source: a, From: "**"}}
	for _, include := range spec.Include {
		included, _, err := p.artifactOf(ref{gitRepository, r.Namespace, include.Repository.Name}, request{q.by, cleanPath(include.FromPath), append(q.through, r)})
		if err != nil {
			return nil, described, err
		}
		copies = append(copies, copyStep{source: included, From: cleanPath(include.FromPath), To: cmp.Or(include.ToPath, include.Repository.Name), exactly: true})
	}
	a, err = compose(copies)
	return a, described, err
}

// gitTree returns a GitRepository's files, and whether they are of the repository under check.
func (p *pass) gitTree(r ref, spec sourceSpec, q request) (_ tree, local bool, err error) {
	t, revision := p.tree, spec.Ref.revision()
	_, isRoots := p.ownSources[r]
	local = isRoots || slices.ContainsFunc(p.ownURLs, func(url string) bool { return source.SameRepository(url, spec.URL) })
	// The files on disk stand for any branch. One that the root does not follow may hold something else altogether,
	// such as a tenant's manifests, which shows in a path that is not here.
	if branch := spec.Ref.branch(); local && !isRoots && branch != "" && !slices.Contains(p.ownBranches(), branch) {
		local = q.path != "." && gitArtifact(t, "", true).Find(q.path) == nil
	}
	switch {
	case p.store == nil && local:
		return t, true, nil
	case p.store == nil:
		return t, false, offlinef("Kustomization %s: its source, the %s, is not this repository", q.by.Name, r)
	case local && spec.Ref.branch() != "":
		return t, true, nil
	case local:
		t.Repo, err = p.store.At(t.Repo, revision)
		if !errors.Is(err, source.ErrNoRevision) {
			break
		}
		// The root's own revision has been noted.
		if p.FromSecret || revision != p.RootRepo().Revision {
			q.by.NoteNoRevision(t.Repo.Place(".", 0), revision)
		}
		return t, true, nil
	case p.holdsPlaceholder([]string{spec.URL, revision}):
		return t, false, offlinef("what it takes from the %s, whose URL or revision holds a variable that cannot be known", r)
	default:
		// With no reference, Flux takes this branch and not the remote's default.
		t = tree{}
		t.Repo, err = p.store.Clone(spec.URL, cmp.Or(revision, "master"))
	}
	if err != nil {
		err = cloneGap(spec.URL, revision, err)
	}
	return t, local, err
}

func cloneGap(url, revision string, err error) error {
	g := gap{model.Offline, fmt.Sprintf("the Git repository %s %v", url, err)}
	switch {
	case errors.Is(err, source.ErrNotFetched):
		g.cause = model.NotFetched
	case errors.Is(err, source.ErrNoRevision):
		g = gap{model.Fails, fmt.Sprintf("the Git repository %s has no revision %s; correct spec.ref of its GitRepository", url, revision)}
	}
	return g
}

// ownBranches returns those that the roots follow, or else the usual ones.
func (e *Engine) ownBranches() (branches []string) {
	for _, spec := range e.ownSources {
		if branch := spec.Ref.branch(); branch != "" {
			branches = append(branches, branch)
		}
	}
	if len(branches) == 0 {
		return []string{"main", "master"}
	}
	return branches
}
