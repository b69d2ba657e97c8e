package flux

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// postRendering is what a HelmRelease does to the objects that its chart makes.
type postRendering struct {
	PostRenderers []struct {
		Kustomize edits `json:"kustomize"`
	} `json:"postRenderers"`
	CommonMetadata commonMetadata `json:"commonMetadata"`
	Strategy       string         `json:"postRenderStrategy"`
}

func (r postRendering) run(objects []model.Object) (_ []model.Object, err error) {
	var untouched []model.Object
	objects = slices.DeleteFunc(slices.Clone(objects), func(o model.Object) bool {
		// Helm applies a chart's crds folder before it renders anything.
		skip := o.Hook && r.Strategy == "nohooks" || strings.Contains(o.Template, "/crds/") && !strings.Contains(o.Template, "/templates/")
		if skip {
			untouched = append(untouched, o)
		}
		return skip
	})
	for i, renderer := range r.PostRenderers {
		if objects, err = patch(objects, renderer.Kustomize); err != nil {
			return nil, fmt.Errorf("postRenderers[%d]: %w", i, err)
		}
	}
	if r.CommonMetadata.isZero() {
		return append(untouched, objects...), nil
	}
	for i, o := range objects {
		parsed, err := parse([]byte(o.JSON.Value()))
		if err != nil {
			return nil, err
		}
		r.CommonMetadata.addTo(parsed)
		objects[i] = replace(o, parsed.Object)
	}
	return append(untouched, objects...), nil
}

func replace(o model.Object, fields map[string]any) model.Object {
	changed := model.NewObject(fields, o.Origin)
	changed.Hook, changed.Template = o.Hook, o.Template
	return changed
}

// patch gives Kustomize each object in a file of its own, so that the result says which it came from.
func patch(objects []model.Object, e edits) (patched []model.Object, _ error) {
	const dir = "release"
	files, k := fstest.MapFS{dir + "/.keep": {}}, &types.Kustomization{Resources: []string{}}
	from := map[string]model.Object{}
	for i, o := range objects {
		name := strconv.Itoa(i) + ".yaml"
		files[dir+"/"+name], from[dir+"/"+name] = &fstest.MapFile{Data: []byte(o.JSON.Value())}, o
		k.Resources = append(k.Resources, name)
	}
	built, err := kustomize.Build(files, dir, kustomize.Options{Default: k, Edit: e.addTo})
	if err != nil {
		return nil, err
	}
	for _, object := range built {
		text, err := object.AsYAML()
		if err != nil {
			return nil, err
		}
		parsed, err := parse(text)
		if err != nil {
			return nil, err
		}
		patched = append(patched, replace(from[object.File], parsed.Object))
	}
	return patched, nil
}
