package scaffold

import (
	"path"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// The parts of a Kustomize component that an add-on needs.
type (
	component struct {
		APIVersion         string            `yaml:"apiVersion"`
		Kind               string            `yaml:"kind"`
		Resources          []string          `yaml:"resources"`
		ConfigMapGenerator []configMapRecipe `yaml:"configMapGenerator"`
	}
	configMapRecipe struct {
		Name     string   `yaml:"name"`
		Files    []string `yaml:"files"`
		Literals []string `yaml:"literals"`
		Options  struct {
			DisableNameSuffixHash bool              `yaml:"disableNameSuffixHash"`
			Labels                map[string]string `yaml:"labels"`
		} `yaml:"options"`
	}
)

// addComponent writes the folder that a root Kustomization includes for a cluster with the add-on on.
//
// All the layers of a chart's values are keys of one ConfigMap with a fixed name. The root prunes nothing, so a
// ConfigMap for each layer would outlive its file, and one named by its content would pile up.
func (t tree) addComponent(addons *catalog.Catalog, addon catalog.Addon, sets string) error {
	a, err := newFluxAddon(addons, addon)
	if err != nil {
		return err
	}
	folder := path.Join(sets, "catalog", addon.Name)
	write := func(name, comment string, documents ...any) error {
		texts := make([]string, len(documents))
		for i, document := range documents {
			text, err := encode(document)
			if err != nil {
				return err
			}
			texts[i] = string(text)
		}
		t[path.Join(folder, name)] = []byte("# " + comment + "\n" + strings.Join(texts, "---\n"))
		return nil
	}
	c := component{APIVersion: "kustomize.config.k8s.io/v1alpha1", Kind: "Component", Resources: []string{"release.yaml"}}
	root := strings.Repeat("../", strings.Count(folder, "/")+1)
	for _, i := range a.installations {
		recipe := configMapRecipe{
			Name:     i.valuesName(),
			Files:    []string{"default.yaml=" + root + i.defaults},
			Literals: []string{"environment.yaml={}", "cluster.yaml={}"},
		}
		for _, version := range i.versions {
			recipe.Files = append(recipe.Files, root+valuesPath(defaultLayer, addon, kubernetesFile(version)))
		}
		recipe.Options.DisableNameSuffixHash = true
		recipe.Options.Labels = map[string]string{"addon": addon.Name, "reconcile.fluxcd.io/watch": "Enabled"}
		if i.irsa != nil {
			file := strings.TrimPrefix(i.name+"-irsa.yaml", release(addon)+"-")
			recipe.Files, recipe.Literals = append(recipe.Files, "irsa.yaml="+file), append(recipe.Literals, "pod-identity.yaml={}")
			if err := write(file, "Values for a cluster whose pods get their roles by IRSA.", i.irsa); err != nil {
				return err
			}
		}
		c.ConfigMapGenerator = append(c.ConfigMapGenerator, recipe)
	}
	if err := write("release.yaml", summary(addon), a.objects...); err != nil {
		return err
	}
	return write("kustomization.yaml", "A folder for this add-on under environments or clusters replaces environment.yaml or cluster.yaml.", c)
}
