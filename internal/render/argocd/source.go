package argocd

import (
	"cmp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

const ociScheme = "oci://"

// A location is a source's folder.
type location struct {
	*tree
	folder string
}

func (a *application) open(s *sourceSpec) *tree {
	return a.engine.repos.open(address{s.RepoURL, s.TargetRevision, a.appNode.base})
}

// readSource reads one source of an Application, and notes what it deploys. What makes the source itself invalid is left
// to the rules, which have the manifest.
func (a *application) readSource(s *sourceSpec) model.Source {
	described := model.Source{RepoURL: redact.URLs(s.RepoURL), Chart: s.Chart, Path: s.Path, Revision: s.TargetRevision}
	switch {
	case s.RepoURL == "":
		a.Incomplete = true
	case s.Chart != "" && s.Path != "" && a.engine.repos.isGit(s.RepoURL):
		a.noteUnread(model.ReadSource, model.Suspect, a.at(s.field+".chart"),
			"the folder %s was read, but with chart set Argo CD looks for a Helm repository at this Git URL; remove chart", s.Path)
		s.Chart, described.Chart = "", ""
		described.Local, described.ValueFiles = a.open(s).own, a.readFolder(s)
	case s.Chart != "":
		// Argo CD does not look at a path beside it.
		described.Path, described.ValueFiles = "", a.installChart(s, nil)
	case strings.HasPrefix(s.RepoURL, ociScheme) && s.Path == "." && !s.hasKustomize() && !s.hasDirectory():
		described.ValueFiles = a.installChart(s, nil)
	case strings.HasPrefix(s.RepoURL, ociScheme):
		a.noteIncomplete(model.ReadSource, model.Offline, a.at(s.field+".repoURL"), "%s is an OCI artifact, and only those that are charts are read", s.RepoURL)
	case s.Path == "":
		described.Local, a.Incomplete = a.open(s).own, a.Incomplete || !a.spec.several
	default:
		described.Local, described.ValueFiles = a.open(s).own, a.readFolder(s)
	}
	return described
}

// readFolder renders a source's folder with the tool that Argo CD would choose.
func (a *application) readFolder(s *sourceSpec) []model.ValueFile {
	at, place := location{tree: a.open(s)}, a.at(s.field+".path")
	a.engine.dryRun.notePath(at.tree, s.Path, true)
	var missing *notFound
	if at.folder, missing = at.locate(s.Path, a.Owner.Cluster); missing == nil && !at.Repo.HasFolder(at.folder) {
		missing = &notFound{cause: model.Fails, text: "is a file; name its folder, and the file in directory.include"}
	}
	if missing != nil {
		a.noteMissingFolder(s, missing, place)
		if s.hasHelm() {
			return a.installChart(s, &location{tree: at.tree})
		}
		return nil
	}
	a.engine.dryRun.noteFolder(at)
	s, err := s.overridden(at.Repo, at.folder, a.instanceName())
	named := s.hasHelm() || s.hasKustomize() || s.hasDirectory()
	isOverlay := s.hasKustomize() || !named && kustomize.Has(at.Repo.FS, at.folder)
	switch {
	case err != nil:
		a.noteIncomplete(model.ReadSource, model.Fails, place, "%v", err)
	case s.Plugin != nil:
		a.noteIncomplete(model.ReadSource, model.Offline, place, "the folder %s is rendered by a plugin", s.Path)
	case !isOverlay && (s.hasHelm() || !named && at.Repo.IsChart(at.folder)):
		return a.installChart(s, &at)
	case a.Broken, isOverlay && a.engine.dryRun.skips(at):
	case isOverlay:
		a.buildOverlay(s, at)
	default:
		a.readDirectory(s, at)
	}
	return nil
}

func (a *application) noteMissingFolder(s *sourceSpec, missing *notFound, place origin.Place) {
	switch {
	case missing.absent && a.spec.SyncPolicy.Automated.AllowEmpty:
		a.noteIncomplete(model.ReadSource, model.Suspect, place, "the folder %s %s; add it, with a .keep file if it is to be empty", s.Path, missing.text)
	case missing.absent:
		a.noteIncomplete(model.ReadSource, model.Fails, place, "the folder %s %s; add it, or correct the path", s.Path, missing.text)
	default:
		a.noteIncomplete(model.ReadSource, missing.cause, place, "the folder %s %s", s.Path, missing.text)
	}
}

func (a *application) readDirectory(s *sourceSpec, at location) {
	m, place := s.Directory.read(at.Repo, at.folder), a.at(s.field+".path")
	a.Add(m.Contents, place)
	if a.addDefinitions(m); len(m.Objects)+len(m.Unread) == 0 && !s.hasDirectory() && hasOtherFiles(at.Repo, at.folder) {
		a.noteIncomplete(model.ReadSource, model.Offline, place, "the folder %s has no manifest, chart or kustomization, so it deploys nothing unless a plugin renders it", s.Path)
	}
}

// addDefinitions notes the Applications and ApplicationSets that a source deploys, and what could not be read of it.
func (a *application) addDefinitions(m manifests) {
	a.Unread, a.definitions = append(a.Unread, m.Unread...), append(a.definitions, m.definitions...)
	if m.incomplete() {
		a.Incomplete, a.mayDeployMore = true, a.mayDeployMore || m.lacksDefinitions()
	}
}

// version returns that of the Kubernetes that the Application is rendered for.
func (a *application) version() string { return cmp.Or(a.Target, a.Owner).Version }
