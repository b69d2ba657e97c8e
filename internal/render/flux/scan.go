package flux

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const bootstrapFile = "gotk-sync.yaml"

// A scan is what the files under a path say of Flux as they are written, before anything is built.
type scan struct {
	kustomizations           []writtenKustomization
	repositories, generators []Object
	instances                []instance
	// bootstrapped has the files that flux bootstrap wrote.
	bootstrapped []string
	// listedBy has the folders whose kustomization lists a file or a folder.
	listedBy map[string][]string
	// patches are the files that a kustomization takes for such.
	patches map[string]bool
	// mistyped are the files that were meant to have a Kustomization, but do not parse or misspell its kind.
	mistyped []string
	// releaseFiles are those that have a HelmRelease.
	releaseFiles []string
	hasArgoCD    bool
}

// A writtenKustomization is one as its file has it.
type writtenKustomization struct {
	Object
	to target
}

// An instance is what the Flux Operator is told to sync.
type instance struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	URL  string `json:"url"`
	Ref  string `json:"ref"`
	Path string `json:"path"`

	file, namespace string
	place           origin.Place
}

var (
	fluxAPI   = regexp.MustCompile(`apiVersion"?:[ \x{a0}]*["']?(kustomize|source|helm)\.(toolkit|extensions)\.fluxcd\.io/`)
	argoCDApp = regexp.MustCompile(`kind"?: *["']?Application(Set)?\b`)
)

// scanOf leaves out charts, whose templates are not YAML, and the folders that hold no one's manifests.
func scanOf(repo *source.Repository, top string) *scan {
	type scanKey string
	return memo.Get(&repo.Cache, scanKey(top), func() *scan {
		s := &scan{listedBy: map[string][]string{}, patches: map[string]bool{}}
		_ = fs.WalkDir(repo.FS, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && name != top && (source.IsSkipped(name) || repo.IsChart(name)):
				return fs.SkipDir
			case !entry.IsDir() && (source.IsManifest(name) || kustomize.IsFile(name)):
				s.read(repo, name)
			}
			return nil //nolint:nilerr // What cannot be read fails the build that needs it.
		})
		return s
	})
}

// read takes what it can from a file. The build that needs a broken one reports it.
func (s *scan) read(repo *source.Repository, name string) {
	content, _ := fs.ReadFile(repo.FS, name)
	if source.IsRendered(content) {
		return
	}
	if path.Base(name) == bootstrapFile && path.Dir(name) != "." {
		s.bootstrapped = append(s.bootstrapped, name)
	}
	if kustomize.IsFile(name) {
		var k struct {
			Resources, Bases, Components []string
			Patches                      []struct{ Path string }
			PatchesStrategicMerge        []string `yaml:"patchesStrategicMerge"`
		}
		_ = yamldoc.First(content, &k)
		for _, patch := range k.Patches {
			if patch.Path != "" {
				k.PatchesStrategicMerge = append(k.PatchesStrategicMerge, patch.Path)
			}
		}
		for _, patch := range k.PatchesStrategicMerge {
			s.patches[path.Join(path.Dir(name), patch)] = true
		}
		for _, listed := range slices.Concat(k.Resources, k.Bases, k.Components) {
			listed = path.Join(path.Dir(name), listed)
			s.listedBy[listed] = append(s.listedBy[listed], path.Dir(name))
		}
	}
	has := func(text string) bool { return bytes.Contains(content, []byte(text)) }
	s.hasArgoCD = s.hasArgoCD || has("argoproj.io/") && argoCDApp.Match(content)
	isFluxs := has(".fluxcd.io/") && fluxAPI.Match(content)
	if isFluxs && has(helmGroup+"/") {
		s.releaseFiles = append(s.releaseFiles, name)
	}
	if wanted := isFluxs && (has(kustomizeGroup+"/v") || has(gitRepository)) || has("sync:") && (has("FluxInstance") || has("instance:")); !wanted {
		return
	}
	text := string(content)
	lines := strings.Split(text, "\n")
	err := yamldoc.Each(content, func(document any, line int) {
		fields, _ := document.(map[string]any)
		if line > 0 && line <= len(lines) && strings.HasPrefix(lines[line-1], "---") {
			line++
		}
		o := Object{Unstructured: &unstructured.Unstructured{Object: fields}, File: name, place: repo.Place(name, line), text: text, defaultNamespace: bootstrapName}
		switch {
		case o.isUnit() && o.GetKind() == model.Kustomization:
			s.kustomizations = append(s.kustomizations, writtenKustomization{o, targetOf(o)})
		case o.group() == kustomizeGroup && o.GetKind() != "":
			s.mistyped = append(s.mistyped, name)
		case o.isFluxs() && o.GetKind() == gitRepository:
			s.repositories = append(s.repositories, o)
		case o.isFluxs() && o.GetKind() == artifactGenerator:
			s.generators = append(s.generators, o)
		case o.group() == operatorGroup && o.GetKind() == "FluxInstance":
			s.addInstance(o, "spec", "sync")
		// The operator's chart makes one from its values.
		case o.isUnit():
			s.addInstance(o, "spec", "values", "instance", "sync")
		case o.GetKind() == "":
			s.addInstance(o, "instance", "sync")
		}
	})
	if isTemplate := has("{{") || has("{%"); err != nil && has(kustomizeGroup+"/v") && !isTemplate {
		s.mistyped = append(s.mistyped, name)
	}
}

func (s *scan) addInstance(o Object, keys ...string) {
	sync, _, _ := unstructured.NestedFieldNoCopy(o.Object, keys...)
	encoded, _ := json.Marshal(sync) // It was decoded as JSON would be.
	found := instance{file: o.File, namespace: o.ref().Namespace, place: o.place}
	if json.Unmarshal(encoded, &found) == nil && found.URL != "" {
		s.instances = append(s.instances, found)
	}
}

// folder returns the one that an instance syncs, and where its path starts from, if it is here.
func (i instance) folder(repo *source.Repository) (name, top string, found bool) {
	for _, top := range ancestors(i.file) {
		if name := path.Join(top, cleanPath(i.Path)); repo.HasFolder(name) {
			return name, top, true
		}
	}
	return "", "", false
}

// ancestors returns the folders above a path, from the top down.
func ancestors(name string) (folders []string) {
	for name != "." {
		name = path.Dir(name)
		folders = append(folders, name)
	}
	slices.Reverse(folders)
	return folders
}

// isUnder reports whether a path is a folder, or is in it.
func isUnder(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// A target is the folder that a Kustomization builds, as it is written.
type target struct {
	SourceRef ref    `json:"sourceRef"`
	Path      string `json:"path"`
}

func targetOf(o Object) target {
	t, _ := specOf[target](o) // The pass reports that.
	return target{t.SourceRef.from(o.ref().Namespace), cleanPath(t.Path)}
}
