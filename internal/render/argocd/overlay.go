package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// An overlay is a folder to build, with a source's own edits, for some Kubernetes version.
type overlay struct {
	folder, version string
	edits           edits
}

func (a *application) buildOverlay(s *sourceSpec, at location) {
	o, m, err := overlay{folder: at.folder, version: a.version()}, manifests{}, error(nil)
	if s.hasKustomize() {
		err = json.Unmarshal(s.Kustomize, &o.edits)
		o.edits.expand(func(text string) string { return a.expand(s, text) })
	}
	if err == nil {
		m, err = o.build(a.engine.repos.store, at.Repo)
	}
	if err != nil {
		cause, reason := describeUnbuilt(err, at.Layout)
		a.noteIncomplete(model.BuildOverlay, cause, a.at(s.field+".path"), "the overlay %s%s", s.Path, reason)
		return
	}
	a.Add(m.Contents, a.at(s.field+".kustomize"))
	a.addDefinitions(m)
}

// describeUnbuilt returns a reason that reads on from the overlay's name.
func describeUnbuilt(err error, l source.Layout) (model.Cause, string) {
	switch {
	case errors.Is(err, source.ErrNotFetched):
		return model.NotFetched, ": " + err.Error()
	case errors.Is(err, kustomize.ErrUnsupported):
		return model.Offline, ": " + err.Error()
	case errors.Is(err, kustomize.ErrOutside) && (l.Under != "" || l.Partial()):
		return model.Offline, " has a base outside what was given as --repo"
	}
	return model.Fails, " does not build: " + redact.Text(err.Error())
}

func (o overlay) build(store *source.Store, repo *source.Repository) (manifests, error) {
	type buildKey struct{ folder, version, edits string }
	written, err := json.Marshal(o.edits)
	if err != nil {
		return manifests{}, err
	}
	return memo.Try(&repo.Cache, buildKey{o.folder, o.version, string(written)}, func() (manifests, error) {
		e := o.edits
		if e.IgnoreMissingComponents {
			e.Components = slices.DeleteFunc(e.Components, func(name string) bool { return !repo.HasFolder(path.Join(o.folder, name)) })
		}
		var refused error
		var c model.Contents
		objects, err := kustomize.Build(repo.FS, o.folder, kustomize.Options{
			Edit: func(k *types.Kustomization) { refused = e.apply(k) }, Store: store, Repo: repo, KubeVersion: cmp.Or(e.KubeVersion, o.version),
		})
		for _, object := range objects {
			nameRelease(object)
			fields, err := object.Map()
			if err != nil {
				return manifests{}, fmt.Errorf("%s %s cannot be read: %s", object.GetKind(), object.GetName(), yamldoc.Fault(err))
			}
			c.AddObject(fields, repo.Place(object.File, 0))
			if last := &c.Objects[len(c.Objects)-1]; isDefinition(*last) {
				last.Origin.Line = lineInFile(*last, readFile(repo, object.File).Objects)
			}
		}
		if refused != nil {
			return manifests{}, refused
		}
		// The Application's own patches usually give an account its name and its role, so its file is not the place.
		for i := range c.Accounts {
			c.Accounts[i].Place = origin.Place{}
		}
		c.Objects = markHooks(c.Objects)
		return built(repo, c), err
	})
}

// kustomizeRelease is the one that Argo CD ships.
const kustomizeRelease = "v5.7.0"

// nameRelease corrects the label of buildMetadata's managedByLabel. As a library, Kustomize writes a version that no label can hold.
func nameRelease(object kustomize.Object) {
	if labels := object.GetLabels(); labels[konfig.ManagedbyLabelKey] == "kustomize-"+provenance.GetProvenance().Semver() {
		labels[konfig.ManagedbyLabelKey] = "kustomize-" + kustomizeRelease
		_ = object.SetLabels(labels) // It has labels already.
	}
}

// lineInFile returns where a built object starts among those of its file, or 0 if it has been renamed.
func lineInFile(built model.Object, written []model.Object) int {
	for _, o := range written {
		if o.Kind == built.Kind && o.Name == built.Name {
			return o.Origin.Line
		}
	}
	return 0
}
