package flux

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
)

// finishAddons notes which of a stack's components are on, and the files that any would read.
func (e *Engine) finishAddons(usage *valuefiles.Usage) {
	selection := &model.Selection{Selected: map[string]bool{}, HowToSelect: func(label string) string {
		return "add the component catalog/" + strings.ReplaceAll(strings.TrimPrefix(label, "enable_"), "_", "-") + " to the root's folder"
	}}
	repo, folder := e.tree.Repo, path.Join(e.tree.Root, "catalog")
	if built := e.last.units[0].built.artifact; built != nil {
		repo = built.git.Repo
	}
	entries, _ := fs.ReadDir(repo.FS, folder) // A repository need not have one.
	for _, entry := range entries {
		label := "enable_" + strings.ReplaceAll(entry.Name(), "-", "_")
		if selection.Selected[label] = e.Labels[label] == "true"; entry.IsDir() && !selection.Selected[label] {
			e.Unmatched = append(e.Unmatched, model.Unmatched{
				Set: "catalog/" + entry.Name(), Place: repo.Place(path.Join(folder, entry.Name()), 0), Reason: "the label " + label + "=true is missing", Off: true,
			})
		}
		for _, layer := range e.valueFolders(entry.Name(), "{{metadata.labels.environment}}", "{{name}}") {
			usage.AddTemplate(layer + "/*")
		}
	}
	usage.InOverlays = true
	for _, u := range e.last.units {
		if u.Kind == model.HelmRelease {
			continue
		}
		// An object that fails is left out, and so may be all that it would have led to.
		if u.Broken || u.Has(model.Fails) {
			usage.Unsure = true
			return
		}
		selection.Open = selection.Open || u.mayApplyMore()
	}
	e.Selection = selection
}

// valueFolders returns those that the root would take a component's values from.
func (e *Engine) valueFolders(component, environment, cluster string) (folders []string) {
	addon, _ := e.Catalog().Lookup(component)
	for _, layer := range slices.Compact([]string{"environments/default", "environments/" + environment, "clusters/" + cluster}) {
		folders = append(folders, e.stack.Annotations["addons_repo_basepath"]+path.Join(layer, "addons", cmp.Or(addon.Chart.Release, component)))
	}
	return folders
}

// describeAddon says which add-on a stack's HelmRelease installs, and which of its layers of values there are.
func (p *pass) describeAddon(u *unit) {
	if p.FromSecret {
		return
	}
	if u.Addon = u.FindAddon(u.definition.GetLabels()["addon"], nil); u.Addon == "" {
		return
	}
	for _, folder := range p.valueFolders(u.Addon, p.Labels["environment"], p.Name) {
		file := model.ValueFile{Path: folder + "/values.yaml", State: model.Absent}
		if p.opened[file.Path] {
			file.State = model.Found
		}
		u.Sources[0].ValueFiles = append(u.Sources[0].ValueFiles, file)
	}
}
