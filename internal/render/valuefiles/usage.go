package valuefiles

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Usage is the value files that a fleet reads.
type Usage struct {
	// Unsure is set if something that was not rendered may read any file.
	Unsure bool
	// InOverlays is set if each layer of an add-on's values is a Kustomize overlay, as it is under Flux.
	InOverlays bool

	requested, manifests, templates map[string]bool
	folders                         map[folder]bool
}

// A folder is one to look for value files in. under is what the Git repository has above the Repository.
type folder struct{ under, name string }

// New returns the usage of a fleet that reads nothing.
func New() *Usage {
	return &Usage{requested: map[string]bool{}, manifests: map[string]bool{}, templates: map[string]bool{}, folders: map[folder]bool{}}
}

// AddRoot notes a root. Its value files are looked for under its basepath.
func (u *Usage) AddRoot(l source.Layout, basepath string) {
	u.Unsure = u.Unsure || l.Partial()
	u.folders[folder{l.Under, path.Clean(strings.TrimPrefix(basepath, l.Under))}] = true
}

// AddFile notes a file that is asked for, by its path from the top of the Git repository.
func (u *Usage) AddFile(name string) { u.requested[name] = true }

// AddManifest notes the text of a set or an Application, whose paths count whether or not it matches a cluster.
func (u *Usage) AddManifest(text string) { u.manifests[text] = true }

// AddTemplate notes a path from the top of the Git repository, which may have * and an ApplicationSet's parameters.
func (u *Usage) AddTemplate(template string) { u.templates[template] = true }

// Finish gives a rendered fleet its RequestedFiles and UnusedFiles.
func (u *Usage) Finish(fleet *model.Fleet, repo *source.Repository) {
	for _, c := range fleet.Clusters {
		for _, unit := range c.Units {
			for _, s := range unit.Sources {
				for _, file := range s.ValueFiles {
					u.AddFile(file.Path)
				}
			}
		}
	}
	if fleet.RequestedFiles = u.requested; u.Unsure {
		return
	}
	patterns := sync.OnceValue(func() []pattern { return u.patterns(fleet.Clusters) })
	for f := range u.folders {
		for _, local := range list(repo, f.name, u.InOverlays) {
			name := f.under + local
			if !u.requested[name] && !slices.ContainsFunc(patterns(), func(p pattern) bool { return p.matches(name) }) {
				fleet.UnusedFiles = append(fleet.UnusedFiles, model.Field{Value: name, Place: repo.Place(local, 1)})
			}
		}
	}
}

var valuesName = regexp.MustCompile(`(^|[-_.])values([-_.].*)?\.ya?ml$`)

// list returns the files under folder that look like values, but not those of a chart, an overlay or a catalog.
func list(repo *source.Repository, folder string, inOverlays bool) (names []string) {
	_ = fs.WalkDir(repo.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			isLayer := inOverlays && path.Base(path.Dir(name)) == "addons" && !repo.HasFolder(path.Join(path.Dir(name), "catalog"))
			if name != folder && (repo.IsChart(name) || source.IsSkipped(name) || IsCatalogEntry(repo, name) || !isLayer && kustomize.Has(repo.FS, name)) {
				return fs.SkipDir
			}
		case valuesName.MatchString(entry.Name()), source.IsManifest(name) && path.Base(path.Dir(path.Dir(name))) == "addons" && !inOverlays && !isObject(repo, name):
			names = append(names, name)
		case inOverlays && isLayerOfPatches(repo, name):
			names = append(names, name)
		}
		return nil //nolint:nilerr // A folder that cannot be listed has no file to report.
	})
	return names
}

// IsCatalogEntry reports whether a folder defines an add-on. Stacks read its files, and no engine does.
func IsCatalogEntry(repo *source.Repository, folder string) bool {
	var addon struct{ Summary string }
	content, err := fs.ReadFile(repo.FS, path.Join(folder, "addon.yaml"))
	return err == nil && yamldoc.First(content, &addon) == nil && addon.Summary != ""
}

var layerName = regexp.MustCompile(`(^|/)(environments|clusters)/[^/]+/addons/[^/]+/kustomization\.ya?ml$`)

// isLayerOfPatches reports a layer that has no values to be missed by, such as one that only pins a chart's version.
func isLayerOfPatches(repo *source.Repository, name string) bool {
	if !layerName.MatchString(name) {
		return false
	}
	_, noValues := fs.Stat(repo.FS, path.Join(path.Dir(name), "values.yaml"))
	var layer struct{ Kind string }
	content, _ := fs.ReadFile(repo.FS, name) // What cannot be read is not reported as a layer.
	return noValues != nil && yamldoc.First(content, &layer) == nil && layer.Kind == "Component"
}

func isObject(repo *source.Repository, name string) bool {
	content, _ := fs.ReadFile(repo.FS, name) // What cannot be read is not reported as values.
	return len(content) == 0 || strings.Contains(string(content), "apiVersion")
}
