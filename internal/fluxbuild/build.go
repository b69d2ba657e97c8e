package fluxbuild

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/overlay"
)

type builtObject struct {
	*resource.Resource
	file string
}

// build runs Kustomize on the spec's folder, with what the spec adds to the folder's kustomization.
func build(repo fs.FS, spec fluxroot.Spec) ([]builtObject, error) {
	folder := cmp.Or(strings.TrimPrefix(path.Clean("/"+spec.Path), "/"), ".")
	if info, err := fs.Stat(repo, folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the repository has no folder %s", folder)
	}
	// The two spell a patch alike.
	var patches []types.Patch
	encoded, err := json.Marshal(spec.Patches)
	if err = errors.Join(err, json.Unmarshal(encoded, &patches)); err != nil {
		return nil, err
	}
	options := overlay.Options{AnyFile: true, Edit: func(k *types.Kustomization) {
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
		k.Namespace = cmp.Or(spec.TargetNamespace, k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(spec.NamePrefix, k.NamePrefix), cmp.Or(spec.NameSuffix, k.NameSuffix)
		k.Patches = append(k.Patches, patches...)
		for _, component := range spec.Components {
			if _, err := fs.Stat(repo, path.Join(folder, component)); err == nil || !spec.IgnoreMissingComponents {
				k.Components = append(k.Components, component)
			}
		}
		k.Images = append(k.Images, images(spec.Images)...)
	}}
	if !overlay.Has(repo, folder) {
		if options.Default, err = scan(repo, folder); err != nil {
			return nil, err
		}
	}
	resources, err := overlay.Build(repo, folder, options)
	if err != nil {
		return nil, err
	}
	var built []builtObject
	for _, r := range resources {
		file := folder
		if origin, err := r.GetOrigin(); err == nil && origin != nil {
			file = path.Join(folder, cmp.Or(origin.Path, origin.ConfiguredIn))
		}
		if err := r.SetOrigin(nil); err != nil {
			return nil, err
		}
		built = append(built, builtObject{r, file})
	}
	return built, nil
}

func images(given []fluxroot.Image) (converted []types.Image) {
	for _, image := range given {
		converted = append(converted, types.Image{Name: image.Name, NewName: image.NewName, NewTag: image.NewTag, Digest: image.Digest})
	}
	return converted
}

// scan makes a kustomization of all the YAML under a folder that has none, as Flux does.
func scan(repo fs.FS, folder string) (*types.Kustomization, error) {
	k := &types.Kustomization{Resources: []string{}}
	return k, fs.WalkDir(repo, folder, func(name string, entry fs.DirEntry, err error) error {
		relative := "./" + strings.TrimPrefix(name, folder+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".github"}, entry.Name()): // Flux's source leaves them out.
			return fs.SkipDir
		case entry.IsDir() && overlay.Has(repo, name):
			k.Resources = append(k.Resources, relative)
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)):
			k.Resources = append(k.Resources, relative)
		}
		return nil
	})
}
