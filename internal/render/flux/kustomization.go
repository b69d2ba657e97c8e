package flux

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

type kustomizationSpec struct {
	unitSpec
	SourceRef      ref            `json:"sourceRef"`
	PostBuild      postBuild      `json:"postBuild"`
	Decryption     *struct{}      `json:"decryption"`
	CommonMetadata commonMetadata `json:"commonMetadata"`
}

// A folder is one of an artifact.
type folder struct {
	artifact *artifact
	path     string
}

// cleanPath returns a path as Flux joins it to the top of an artifact, which it cannot leave.
func cleanPath(name string) string { return cmp.Or(strings.TrimPrefix(path.Clean("/"+name), "/"), ".") }

// kustomization builds a Kustomization, and records what it applies.
func (p *pass) kustomization(u *unit) {
	spec, errSpec := specOf[kustomizationSpec](u.definition)
	layers, errOverlay := specOf[overlay](u.definition)
	if err := cmp.Or(errSpec, errOverlay); err != nil {
		p.fail(u, model.ReadManifest, err)
		return
	}
	if u.Broken {
		return
	}
	layers.Path = cleanPath(layers.Path)
	from, described := wholeArtifact(p.tree.Repo), model.Source{Path: layers.Path, Local: true}
	var err error
	if layers.MayBeFile = u.Kind == model.Root; !layers.MayBeFile {
		from, described, err = p.folderOf(u, spec.SourceRef.from(u.OwnNamespace), layers.Path)
	}
	if u.Sources = []model.Source{described}; err != nil {
		p.fail(u, model.ReadSource, err)
		return
	}
	// flux bootstrap's own Kustomization, under a stack's root, builds that root's folder once more.
	if u.built = (folder{from, layers.Path}); u.parent != nil && u.parent.root != nil && u.parent.built == u.built && !u.remote {
		return
	}
	// Most clusters lack the components that would make their builds differ.
	layers.Components = slices.DeleteFunc(layers.Components, func(name string) bool {
		return layers.IgnoreMissingComponents && from.Find(path.Join(layers.Path, name)) != nil
	})
	built, err := from.build(layers, p.store)
	for _, name := range built.opened {
		if file, ok := from.gitPath(name); ok {
			p.opened[file] = true
		}
	}
	switch {
	case errors.Is(err, source.ErrNotFetched):
		p.fail(u, model.BuildOverlay, gap{model.NotFetched, "Kustomization " + u.Name + ": " + err.Error()})
	case errors.Is(err, kustomize.ErrOutside) && p.tree.Under != "":
		p.fail(u, model.BuildOverlay, offlinef("Kustomization %s has a base outside what was given as --repo", u.Name))
	case errors.Is(err, kustomize.ErrUnsupported):
		p.fail(u, model.BuildOverlay, offlinef("Kustomization %s: %v", u.Name, err))
	case err != nil && p.holdsPlaceholder(layers):
		p.fail(u, model.BuildOverlay, offlinef("Kustomization %s does not build with placeholders for its unknown variables: %v", u.Name, err))
	case err != nil:
		p.fail(u, model.BuildOverlay, failsf("building Kustomization %s: %v", u.Name, err))
	default:
		p.applyBuilt(u, spec, built)
	}
}

// applyBuilt decrypts, substitutes and labels, in kustomize-controller's order.
func (p *pass) applyBuilt(u *unit, spec kustomizationSpec, built *build) {
	variables, err := p.variablesOf(u, spec.PostBuild)
	if err != nil {
		p.fail(u, model.BuildOverlay, err)
		return
	}
	u.files, u.unknown = built, map[string][]string{}
	// A root that is written nowhere may well have been given a key.
	decrypts := spec.Decryption != nil || u.root != nil && u.root.synthetic && u.root.Unstructured == u.definition.Unstructured
	for _, item := range built.items {
		if item.encrypted && item.GetKind() == secret && !decrypts && !strings.EqualFold(item.GetAnnotations()[kustomizeGroup+"/decrypt"], "disabled") {
			u.NoteUnread(model.BuildOverlay, model.Fails, item.place,
				"the Secret %s is encrypted with SOPS, so Flux applies nothing of Kustomization %s; give that a spec.decryption", item.GetName(), u.Name)
		}
		undefined := len(u.undefined)
		o, err := p.substitute(u, item, variables)
		switch {
		case err != nil && len(u.undefined) > undefined:
			u.Incomplete = true
			continue
		case err != nil:
			u.Incomplete = true
			u.NoteUnread(model.BuildOverlay, variables.causeOfFailure(item), item.place, "substituting variables in %s %s: %v", item.GetKind(), item.GetName(), err)
			continue
		case !spec.CommonMetadata.isZero():
			o.Unstructured = o.DeepCopy()
			spec.CommonMetadata.addTo(o.Unstructured)
		}
		p.record(u, o, len(u.undefined) == undefined || p.isLenient())
	}
}
