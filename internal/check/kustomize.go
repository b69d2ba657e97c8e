package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/overlay"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// edits are the kustomize block of an Application's source.
type edits struct {
	NamePrefix, NameSuffix, Namespace           string
	Images, Components                          []string
	CommonLabels, CommonAnnotations             map[string]string
	LabelWithoutSelector, LabelIncludeTemplates bool
	IgnoreMissingComponents                     bool
	Patches                                     []types.Patch
	Replicas                                    []struct {
		Name  string
		Count intstr.IntOrString
	}
}

// kustomize builds the overlay in folder with the source's own edits.
func (in *inspection) kustomize(s appset.Source, folder string) {
	a := in.argoCD
	type buildKey struct{ folder, edits string }
	built, err := cached(a.files, buildKey{folder, string(s.Kustomize)}, func() (found contents, err error) {
		var e edits
		if s.Kustomize != nil {
			if err := json.Unmarshal(s.Kustomize, &e); err != nil {
				return found, err
			}
		}
		if e.IgnoreMissingComponents {
			e.Components = slices.DeleteFunc(e.Components, func(name string) bool { return !a.repo.hasFolder(path.Join(folder, name)) })
		}
		objects, err := overlay.Build(a.repo.files, folder, overlay.Options{Edit: e.apply})
		for _, object := range objects {
			fields, err := object.Map()
			if err != nil {
				return found, fmt.Errorf("%s %s cannot be read: %s", object.GetKind(), object.GetName(), yamlFault(err))
			}
			found.scanObject(fields, Place{})
		}
		return found, err
	})
	place := in.at(s.Field + ".kustomize")
	in.incomplete = in.incomplete || err != nil
	switch {
	case errors.Is(err, overlay.ErrUnsupported):
		in.report(RuleKustomize, NotChecked, in.at(s.Field+".path"), "the overlay %s: %v", s.Path, err)
	case errors.Is(err, overlay.ErrOutside) && (a.under != "" || a.bare):
		in.report(RuleKustomize, NotChecked, in.at(s.Field+".path"), "the overlay %s has a base outside what was given as --repo", s.Path)
	case err != nil:
		in.report(RuleKustomize, Error, in.at(s.Field+".path"), "the overlay %s does not build: %s", s.Path, redact.Text(err.Error()))
	default:
		in.absorb(built, place)
	}
}

// apply does what Argo CD does with `kustomize edit`.
func (e edits) apply(k *types.Kustomization) {
	k.NamePrefix, k.NameSuffix = cmp.Or(e.NamePrefix, k.NamePrefix), cmp.Or(e.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(e.Namespace, k.Namespace)
	k.Patches = append(k.Patches, e.Patches...)
	for _, component := range e.Components {
		if !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	for _, text := range e.Images {
		image := parseImage(text)
		k.Images = append(slices.DeleteFunc(k.Images, func(old types.Image) bool { return old.Name == image.Name }), image)
	}
	for _, replicas := range e.Replicas {
		k.Replicas = append(k.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	if len(e.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: e.CommonLabels, IncludeSelectors: !e.LabelWithoutSelector, IncludeTemplates: e.LabelIncludeTemplates})
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	maps.Copy(k.CommonAnnotations, e.CommonAnnotations)
}

// parseImage reads [old=]name[:tag][@digest].
func parseImage(text string) (image types.Image) {
	old, name, renames := strings.Cut(text, "=")
	if !renames {
		name = old
	}
	name, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, image.NewTag = name[:colon], name[colon+1:]
	}
	if image.Name = name; renames {
		image.Name, image.NewName = old, name
	}
	return image
}
