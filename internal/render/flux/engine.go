package flux

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// An Engine is Flux as it serves one cluster: the cluster's root Kustomization, and all that is under it.
type Engine struct {
	*model.Cluster
	group  *model.Group
	layout source.Layout
	root   fluxroot.Cluster
	files  *recorder
	// applied is nil if the root's folder is not at hand.
	applied *Result
	units   []*model.Unit
}

// New returns the Flux of one of a group's clusters.
func New(group *model.Group, c *model.Cluster, layout source.Layout) *Engine {
	return &Engine{Cluster: c, group: group, layout: layout, root: fluxroot.Cluster{
		Metadata: bridge.Metadata{Labels: c.Labels, Annotations: c.AnnotationsWithRepo()},
		Name:     c.Name, Namespace: group.Clusters[0].Annotations["argocd_namespace"], Spoke: c.Hub != "",
	}}
}

// A recorder notes the manifests that are opened.
type recorder struct {
	fs.ReadDirFS
	opened []string
}

func (r *recorder) Open(name string) (fs.File, error) {
	file, err := r.ReadDirFS.Open(name)
	if err == nil && source.IsManifest(name) {
		r.opened = append(r.opened, name)
	}
	return file, err
}

// at returns a line of a file that is named from the top of the Git repository.
func (e *Engine) at(name string, line int) origin.Place {
	local, _ := e.layout.Local(name)
	return e.layout.Repo.Place(local, line)
}

// Parts returns 1, as each Kustomization may need what the one above it applies.
func (e *Engine) Parts() int { return 1 }

// Render builds the root, and makes a unit of each Kustomization and HelmRelease.
func (e *Engine) Render(int) {
	l := e.layout
	if l.Partial() {
		e.NoteUnread(model.FindRoot, model.Offline, origin.Place{File: e.File}, "what Flux applies, which is built from the root's folder")
		return
	}
	type artifactKey string
	files, _ := source.Cached(l.Repo, artifactKey(l.Under), func() (fs.ReadDirFS, error) { return Artifact(l.Top()), nil })
	e.files = &recorder{ReadDirFS: files}
	e.applied = Apply(e.files, e.root)
	e.files.opened = slices.Compact(slices.Sorted(slices.Values(e.files.opened)))

	for _, err := range e.applied.Errors {
		e.NoteUnread(model.BuildOverlay, model.Fails, l.Repo.Place(l.Root, 0), "%s", redact.Text(err.Error()))
	}
	for _, reason := range e.applied.NotChecked {
		e.NoteUnread(model.BuildOverlay, model.Offline, l.Repo.Place(l.Root, 0), "%s", reason)
	}
	for _, use := range e.applied.Undefined {
		e.UndefinedVariables = append(e.UndefinedVariables, e.locate(use))
	}
	for _, use := range e.applied.Retyped {
		read, _ := yaml.YAMLToJSON([]byte(use.Value)) // It is retyped because it parses.
		e.Retyped = append(e.Retyped, model.Retyped{
			Field: e.locate(use), Read: string(read), Published: true,
			Type:       cmp.Or(map[string]string{"true": "boolean", "false": "boolean", "null": "null"}[string(read)], "number"),
			HowToQuote: "write ${quote}${" + use.Variable + "}${quote}, since Kustomize drops plain quotes",
		})
	}
	e.makeUnits()
}

// locate finds where a variable is written: in the object's file, or else in a patch or a file of values.
func (e *Engine) locate(use Use) model.Field {
	written := regexp.MustCompile(`(^|[^$])\$\{` + regexp.QuoteMeta(use.Variable) + `\b`)
	for _, name := range append([]string{use.File}, e.files.opened...) {
		content, _ := fs.ReadFile(e.layout.Top(), name) // It may be a folder.
		for i, line := range strings.Split(string(content), "\n") {
			if written.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "#") && (use.Value == "" || !strings.Contains(line, "${quote}")) {
				return model.Field{Key: use.Variable, Value: use.Value, Place: e.at(name, i+1)}
			}
		}
	}
	return model.Field{Key: use.Variable, Value: use.Value, Place: e.at(use.File, 0)}
}

// Finish puts what was rendered into the fleet: the units, which components are on, and the files that any would read.
func (e *Engine) Finish(usage *valuefiles.Usage) {
	if e.applied == nil {
		return
	}
	e.group.Units = append(e.group.Units, e.units...)
	selection := &model.Selection{Selected: map[string]bool{}, Open: len(e.applied.NotChecked) > 0, HowToSelect: func(label string) string {
		return "add the component catalog/" + strings.ReplaceAll(strings.TrimPrefix(label, "enable_"), "_", "-") + " to the root's folder"
	}}
	repo, folder := e.layout.Repo, path.Join(e.layout.Root, "catalog")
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
	for _, name := range e.files.opened {
		usage.AddFile(name)
	}
	usage.InOverlays = true
	// An object that fails is left out, and so may be all that it would have led to.
	if len(e.applied.Errors)+len(e.applied.Undefined) > 0 {
		usage.Unsure = true
	} else {
		e.Selection = selection
	}
}

// valueFolders returns those that the root would take a component's values from.
func (e *Engine) valueFolders(component, environment, cluster string) (folders []string) {
	addon, _ := catalog.Builtin().Lookup(component)
	for _, layer := range slices.Compact([]string{"environments/default", "environments/" + environment, "clusters/" + cluster}) {
		folders = append(folders, e.root.Annotations["addons_repo_basepath"]+path.Join(layer, "addons", cmp.Or(addon.Chart.Release, component)))
	}
	return folders
}
