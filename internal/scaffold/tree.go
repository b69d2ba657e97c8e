package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// A file that ends in .tmpl is a template, or has a name that would mean something to Go or Git in this repository.
//
//go:embed all:files
var fixedFiles embed.FS

const (
	setsFolder   = "bootstrap/control-plane/addons"
	defaultLayer = "environments/default"
	workflowFile = ".github/workflows/check.yaml"
	renovateFile = "renovate.json"
	valuesFile   = "values.yaml"
)

// A tree is the content of each file, by its slash-separated path.
type tree map[string][]byte

// release is the name of an add-on's Helm release, and of its folder in each layer of values.
func release(addon catalog.Addon) string { return cmp.Or(addon.Chart.Release, addon.Name) }

// installable is false for an add-on of which only the AWS side is in the catalog.
func installable(addon catalog.Addon) bool {
	return addon.Chart.Name != "" || addon.Chart.Resources != nil
}

func summary(addon catalog.Addon) string { return strings.Join(strings.Fields(addon.Summary), " ") }

func namespaceKey(addons *catalog.Catalog, addon catalog.Addon) string {
	if host, ok := addons.Lookup(addon.NamespaceOf); ok {
		return host.NamespaceKey()
	}
	return addon.NamespaceKey()
}

func valuesPath(layer string, addon catalog.Addon, file string) string {
	return layer + "/addons/" + release(addon) + "/" + file
}

// kubernetesFile names the values for one Kubernetes version, in the folder of the default ones.
func kubernetesFile(version string) string { return "kubernetes/" + version + ".yaml" }

func resourcesFolder(addon catalog.Addon) string { return "charts/" + addon.Name }

// resourcesValuesFile keeps the values of an add-on's two charts apart, since a chart's schema may refuse strange keys.
func resourcesValuesFile(addon catalog.Addon) string {
	if addon.Chart.Name == "" {
		return valuesFile
	}
	return "resources.yaml"
}

func generate(addons *catalog.Catalog, data templateData) (tree, error) {
	files := tree{}
	for _, folder := range []string{"shared", cmp.Or(data.Engine, ArgoCD)} {
		if err := files.addFixed(folder, data); err != nil {
			return nil, err
		}
	}
	written := addons.Addons()
	if data.Chosen {
		written, files[chosenMark] = data.Only, []byte(chosenMarkText)
	}
	for _, addon := range written {
		if err := files.addAddon(addons, addon, data.Engine, setsFolder); err != nil {
			return nil, fmt.Errorf("add-on %s: %w", addon.Name, err)
		}
	}
	return files, nil
}

// templateData is what the fixed files' templates see.
type templateData struct {
	Module        string
	Engine        string
	Repo          bridge.Repo
	Requirements  map[string]string
	SelfHealPatch string
	// Chosen is set if Only are the add-ons to write, and Addons the lines under addons in Pulumi.yaml.
	Chosen bool
	Only   []catalog.Addon
	Addons []string
}

func (t tree) addFixed(name string, data templateData) error {
	folder, err := fs.Sub(fixedFiles, "files/"+name)
	if err != nil {
		return err
	}
	functions := template.FuncMap{
		"quote": func(text string) (string, error) {
			quoted, err := json.Marshal(text)
			return string(quoted), err
		},
		"indent": func(width int, text string) string {
			margin := strings.Repeat(" ", width)
			return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin)
		},
	}
	return eachFile(folder, func(name string, content []byte) error {
		name, isTemplate := strings.CutSuffix(name, ".tmpl")
		if !isTemplate {
			t[name] = content
			return nil
		}
		// Braces belong to Argo CD's templates.
		parsed, err := template.New(name).Delims("<%", "%>").Funcs(functions).Parse(string(content))
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = parsed.Execute(&text, data)
		t[name] = text.Bytes()
		return err
	})
}

// defaultValues returns an add-on's values.yaml. Variants of one release share the file, and one of them brings its content.
func defaultValues(addons *catalog.Catalog, addon catalog.Addon) string {
	values := addon.Chart.Values
	for _, other := range addons.Addons() {
		if release(other) == release(addon) {
			values = cmp.Or(values, other.Chart.Values)
		}
	}
	return values
}

// addAddon writes an add-on for an engine whose root syncs the folder sets.
func (t tree) addAddon(addons *catalog.Catalog, addon catalog.Addon, engine, sets string) (err error) {
	if !installable(addon) {
		return nil
	}
	chart := addon.Chart
	chart.Values = defaultValues(addons, addon)
	if engine == Flux {
		chart.Values = literal(chart.Values)
		err = t.addComponent(addons, addon, sets)
	} else {
		t[path.Join(sets, "catalog", addon.Name+".yaml")], err = addonSet(addons, addon)
	}
	if err != nil {
		return err
	}
	if chart.Name != "" {
		t[valuesPath(defaultLayer, addon, valuesFile)] = fmt.Appendf(nil, "# Values of the chart %s, for every cluster.\n%s", chart.Name, chart.Values)
	}
	for version, values := range chart.KubernetesValues {
		text, err := encode(values)
		if err != nil {
			return err
		}
		if engine == Flux {
			text = []byte(literal(string(text)))
		}
		t[valuesPath(defaultLayer, addon, kubernetesFile(version))] = fmt.Appendf(nil,
			"# Values of the chart %s, for clusters on Kubernetes %s. They beat values.yaml.\n%s", chart.Name, version, text)
	}
	if chart.Resources == nil {
		return nil
	}
	t[valuesPath(defaultLayer, addon, resourcesValuesFile(addon))] = fmt.Appendf(nil,
		"# Values of this repository's %s, for every cluster. Its values.yaml lists them.\n", resourcesFolder(addon))
	return eachFile(chart.Resources, func(name string, content []byte) error {
		t[path.Join(resourcesFolder(addon), name)] = content
		return nil
	})
}

func eachFile(folder fs.FS, visit func(name string, content []byte) error) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}
