package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"
)

// edits are the kustomize block of an Application's source.
type edits struct {
	NamePrefix, NameSuffix, Namespace           string
	Images, Components                          []string
	CommonLabels, CommonAnnotations             map[string]string
	LabelWithoutSelector, LabelIncludeTemplates bool
	ForceCommonLabels, ForceCommonAnnotations   bool
	CommonAnnotationsEnvsubst                   bool
	IgnoreMissingComponents                     bool
	Patches                                     []types.Patch
	Replicas                                    []struct {
		Name  string
		Count intstr.IntOrString
	}
	KubeVersion string
}

// expand fills in Argo CD's variables where it does.
func (e *edits) expand(fill func(string) string) {
	for i, image := range e.Images {
		e.Images[i] = fill(image)
	}
	for key, value := range e.CommonLabels {
		e.CommonLabels[key] = fill(value)
	}
	for key, value := range e.CommonAnnotations {
		if e.CommonAnnotationsEnvsubst {
			e.CommonAnnotations[key] = fill(value)
		}
	}
}

// apply does what Argo CD does with `kustomize edit`.
func (e edits) apply(k *types.Kustomization) error {
	k.NamePrefix, k.NameSuffix = cmp.Or(e.NamePrefix, k.NamePrefix), cmp.Or(e.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(e.Namespace, k.Namespace)
	k.Patches = append(k.Patches, e.Patches...)
	for _, component := range e.Components {
		if !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	for _, text := range e.Images {
		k.Images = setImage(k.Images, parseImage(text))
	}
	if len(e.Images) > 0 {
		slices.SortStableFunc(k.Images, func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, replicas := range e.Replicas {
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == replicas.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	err := removeOverridden(k.CommonAnnotations, e.CommonAnnotations, e.ForceCommonAnnotations, "Annotations")
	maps.Copy(k.CommonAnnotations, e.CommonAnnotations)
	return cmp.Or(e.addLabels(k), err)
}

func (e edits) addLabels(k *types.Kustomization) error {
	if len(e.CommonLabels) == 0 {
		return nil
	}
	had := k.CommonLabels //nolint:staticcheck // It is the field that kustomize edit writes to.
	if e.LabelWithoutSelector {
		had = nil
		if i := slices.IndexFunc(k.Labels, func(l types.Label) bool { return !l.IncludeSelectors && l.IncludeTemplates == e.LabelIncludeTemplates }); i >= 0 {
			had = k.Labels[i].Pairs
		}
	}
	k.Labels = append(k.Labels, types.Label{Pairs: e.CommonLabels, IncludeSelectors: !e.LabelWithoutSelector, IncludeTemplates: e.LabelIncludeTemplates})
	return removeOverridden(had, e.CommonLabels, e.ForceCommonLabels, "Labels")
}

// removeOverridden takes the keys that are to be added out of a kustomization's own.
func removeOverridden(own, added map[string]string, force bool, kind string) error {
	for _, key := range slices.Sorted(maps.Keys(added)) {
		if _, has := own[key]; has && !force {
			return fmt.Errorf("its kustomization has %s already; take it out of common%s, or set forceCommon%[2]s", key, kind)
		}
		delete(own, key)
	}
	return nil
}

// setImage replaces an image's entry. A * keeps that part of it.
func setImage(images []types.Image, image types.Image) []types.Image {
	var old types.Image
	if i := slices.IndexFunc(images, func(old types.Image) bool { return old.Name == image.Name }); i >= 0 {
		old = images[i]
		images = slices.Delete(images, i, i+1)
	}
	for part, kept := range map[*string]string{&image.NewName: old.NewName, &image.NewTag: old.NewTag, &image.Digest: old.Digest} {
		if *part == "*" {
			*part = kept
		}
	}
	return append(images, image)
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
