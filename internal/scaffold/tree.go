package scaffold

import (
	"bytes"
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
	valuesFile   = "values.yaml"
)

// A tree is the content of each file, by its slash-separated path.
type tree map[string][]byte

func valuesPath(layer string, addon catalog.Addon, file string) string {
	return layer + "/addons/" + release(addon) + "/" + file
}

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
	if err := files.addFixed(data); err != nil {
		return nil, err
	}
	for _, addon := range addons.Addons() {
		if err := files.addAddon(addons, addon); err != nil {
			return nil, fmt.Errorf("add-on %s: %w", addon.Name, err)
		}
	}
	return files, nil
}

// templateData is what the fixed files' templates see.
type templateData struct {
	Repo          bridge.Repo
	Requirements  map[string]string
	SelfHealPatch string
}

func (t tree) addFixed(data templateData) error {
	folder, err := fs.Sub(fixedFiles, "files")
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

func (t tree) addAddon(addons *catalog.Catalog, addon catalog.Addon) error {
	chart := addon.Chart
	if chart.Name == "" && chart.Resources == nil {
		return nil // Only its AWS side is in the catalog.
	}
	set, err := addonSet(addons, addon)
	if err != nil {
		return err
	}
	t[path.Join(setsFolder, "catalog", addon.Name+".yaml")] = set
	// Variants of one release share the file, and one of them brings its content.
	if name := valuesPath(defaultLayer, addon, valuesFile); chart.Name != "" && (t[name] == nil || chart.Values != "") {
		t[name] = fmt.Appendf(nil, "# Values of the chart %s, for every cluster.\n%s", chart.Name, chart.Values)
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
