package argocd

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// installChart gives the Application a source's chart, and returns its value files. at is nil for a published chart, and
// has no folder if that was not found.
func (a *application) installChart(s *sourceSpec, at *location) []model.ValueFile {
	r := newRelease(cmp.Or(s.Helm.ReleaseName, a.Name), cmp.Or(s.Helm.Namespace, a.Namespace), cmp.Or(s.Helm.KubeVersion, a.version()))
	r.APIVersions, r.SkipCRDs, r.SkipSchema, r.Place = s.Helm.APIVersions, s.Helm.SkipCrds, s.Helm.SkipSchemaValidation, a.at(s.field)
	name := model.Field{Value: r.Name, Place: a.NamePlace}
	if s.Helm.ReleaseName != "" {
		name.Place = a.at(s.field + ".helm.releaseName")
	}
	a.Releases = append(a.Releases, name)

	var err error
	if !a.Broken {
		r.Chart, err = a.loadChart(s, at)
	}
	v := values{application: a, source: s, at: at, chart: r.Chart}
	v.read()
	r.Layers, r.Uncertain = v.layers, v.unknown || strings.Contains(string(s.written), inventory.HiddenCredential)
	switch {
	case errors.Is(err, helm.ErrOutside) && at != nil && (at.Under != "" || at.Partial()):
		a.noteIncomplete(model.ReadSource, model.Offline, r.Place, "the chart in %s has a dependency outside what was given as --repo", s.Path)
	case err != nil:
		helm.NoteMissing(a.Unit, err, v.withDefaults(), r.Place)
		if at != nil {
			// Its files stand for a chart that cannot be loaded, as for want of a dependency.
			digest, _ := at.Repo.Digest(at.folder) // Those that can be read will do.
			a.AddInput(digest)
		}
	case r.Chart == nil || v.fails:
		a.Add(helm.Scan(v.withDefaults()...), r.Place)
	case r.MayMakeUnits() || at != nil && a.engine.dryRun.wants(*at):
		a.addDefinitions(built(a.engine.repos.checkout.Repo, model.Contents{Objects: helm.InstallNow(a.Unit, r)}))
		a.mayDeployMore = a.mayDeployMore || a.Incomplete
	default:
		helm.Install(a.Unit, r)
	}
	return v.files
}

func newRelease(name, namespace, version string) helm.Release {
	return helm.Release{
		Name: name, Namespace: cmp.Or(namespace, "default"), KubeVersion: version, HelmTemplate: true, PostRenderKey: "argocd",
		PostRender: func(objects []model.Object) ([]model.Object, error) { return markHooks(objects), nil },
	}
}

// loadChart returns neither a chart nor an error if there is no need to say why not.
func (a *application) loadChart(s *sourceSpec, at *location) (*helm.Chart, error) {
	store := a.engine.repos.store
	switch url := strings.TrimRight(s.RepoURL, "/"); {
	case at != nil && at.folder == "":
		return nil, nil
	case at != nil && !at.Repo.IsChart(at.folder):
		a.noteIncomplete(model.ReadSource, model.Fails, a.at(s.field+".helm"), "the folder %s has no Chart.yaml, and a source with a helm block must be a chart; remove the block", s.Path)
		return nil, nil
	case at != nil:
		return helm.LoadFolder(store, at.Repo, at.folder)
	case a.engine.dryRun != nil && a.Namespace != a.engine.namespace:
		return nil, nil // It is not worth a download to learn that it makes no Application.
	case strings.HasPrefix(url, ociScheme) && (s.Chart == "" || path.Base(url) == s.Chart):
		// With this scheme the URL is the artifact's own.
		return helm.LoadRemote(store, strings.TrimSuffix(url, "/"+path.Base(url)), path.Base(url), s.TargetRevision)
	}
	return helm.LoadRemote(store, s.RepoURL, s.Chart, s.TargetRevision)
}

// installRoot renders a chart that was installed by hand, with a file of values unless that is empty.
func installRoot(store *source.Store, repo *source.Repository, folder, valueFile, version string) manifests {
	var u model.Unit
	place, layers, with := repo.Place(path.Join(folder, "Chart.yaml"), 0), []helm.Layer{}, "its default values"
	if valueFile != "" {
		l, err := helm.ReadFile(repo, valueFile)
		if layers, with = append(layers, l), "one of its value files"; err != nil {
			u.NoteUnread(model.ReadSource, model.Fails, l.Place, "Helm cannot read these values: %s", yamldoc.FaultAtLine(err))
			return manifests{Gaps: u.Gaps}
		}
	}
	if chart, err := helm.LoadFolder(store, repo, folder); err != nil {
		helm.NoteMissing(&u, err, nil, place)
	} else {
		r := newRelease(chart.Name(), "argocd", version)
		r.Chart, r.Layers, r.Place, r.Uncertain = chart, layers, place, true
		helm.InstallNow(&u, r)
		u.NoteUnread(model.FindRoot, model.Assumed, place,
			"this chart is taken for a root, with %s; to give it others, name with --root a value file in its folder, or an Application that installs it", with)
	}
	m := built(repo, u.Contents)
	m.Unread = append(m.Unread, u.Unread...)
	return m
}
