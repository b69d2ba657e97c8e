package flux

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// edits are what a Kustomization and a HelmRelease's post-renderer can both ask of Kustomize.
type edits struct {
	Patches []struct {
		Patch  string          `json:"patch"`
		Target *types.Selector `json:"target"`
	} `json:"patches"`
	Images []types.Image `json:"images"`
	// The APIs before Kustomization v1 and HelmRelease v2 have these two.
	PatchesStrategicMerge []json.RawMessage `json:"patchesStrategicMerge"`
	PatchesJSON6902       []struct {
		Patch  json.RawMessage `json:"patch"`
		Target *types.Selector `json:"target"`
	} `json:"patchesJson6902"`
}

func (e edits) addTo(k *types.Kustomization) {
	for _, patch := range e.PatchesStrategicMerge {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch)})
	}
	for _, patch := range e.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target})
	}
	for _, patch := range e.PatchesJSON6902 {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch.Patch), Target: patch.Target})
	}
	for _, image := range e.Images {
		// It takes the place of the folder's own entry for that image.
		if i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name }); i >= 0 {
			k.Images[i] = image
		} else {
			k.Images = append(k.Images, image)
		}
	}
}

// An overlay is the part of a Kustomization's spec that decides what Kustomize builds.
type overlay struct {
	edits
	Path                    string   `json:"path"`
	Components              []string `json:"components"`
	IgnoreMissingComponents bool     `json:"ignoreMissingComponents"`
	TargetNamespace         string   `json:"targetNamespace"`
	NamePrefix              string   `json:"namePrefix"`
	NameSuffix              string   `json:"nameSuffix"`
	// MayBeFile is set for what was applied by hand.
	MayBeFile bool `json:"-"`
}

// A build is what Kustomize makes of an overlay.
type build struct {
	from  *artifact
	items []item
	// opened are the files that were read, in order of name.
	opened []string
}

// An item is an object before its variables are substituted.
type item struct {
	Object
	// yaml is the text that Flux substitutes in. It is empty if no variable could be in it.
	yaml string
}

// build runs Kustomize once for all the Kustomizations and clusters that ask for the same. The result is never nil.
func (a *artifact) build(o overlay, store *source.Store) (*build, error) {
	type buildKey struct {
		overlay   string
		mayBeFile bool
		store     *source.Store
	}
	return memo.Try(&a.Cache, buildKey{toJSON(o), o.MayBeFile, store}, func() (*build, error) {
		files := &recorder{FS: a.FS, opened: map[string]bool{}}
		objects, err := o.run(files, store)
		b := &build{from: a, opened: slices.Sorted(maps.Keys(files.opened))}
		for _, object := range objects {
			made, err := a.newItem(object)
			if err != nil {
				return b, fmt.Errorf("%s: %w", object.File, err)
			}
			b.items = append(b.items, made)
		}
		return b, err
	})
}

func (o overlay) run(files fs.FS, store *source.Store) (_ []kustomize.Object, err error) {
	dir, options := o.Path, kustomize.Options{AnyFile: true, Store: store}
	options.Edit = func(k *types.Kustomization) {
		k.Namespace = cmp.Or(o.TargetNamespace, k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix)
		// Flux lets a kustomization be empty.
		k.Resources = append([]string{}, k.Resources...)
		k.Components = append(k.Components, o.Components...)
		o.addTo(k)
	}
	switch info, err := fs.Stat(files, o.Path); {
	case err != nil || !info.IsDir() && !o.MayBeFile:
		return nil, fmt.Errorf("the repository has no folder %s", o.Path)
	case !info.IsDir() && source.IsManifest(o.Path) && !kustomize.IsFile(o.Path):
		dir, options.Edit = path.Dir(o.Path), func(k *types.Kustomization) { *k = types.Kustomization{Resources: []string{path.Base(o.Path)}} }
	case !info.IsDir():
		dir = path.Dir(o.Path)
	}
	if !kustomize.Has(files, dir) {
		if options.Default, err = generateKustomization(files, dir); err != nil {
			return nil, err
		}
	}
	return kustomize.Build(files, dir, options)
}

// generateKustomization makes a kustomization of all the YAML under a folder that has none, as Flux does.
func generateKustomization(repo fs.FS, folder string) (*types.Kustomization, error) {
	k := &types.Kustomization{Resources: []string{}}
	return k, fs.WalkDir(repo, folder, func(name string, entry fs.DirEntry, err error) error {
		relative := "./" + strings.TrimPrefix(name, folder+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && kustomize.Has(repo, name):
			k.Resources = append(k.Resources, relative)
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)):
			k.Resources = append(k.Resources, relative)
		}
		return nil
	})
}

// A recorder notes the files that are opened.
type recorder struct {
	fs.FS
	opened map[string]bool
}

func (r *recorder) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(r.FS, name) }
func (r *recorder) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.FS, name) }

func (r *recorder) Open(name string) (fs.File, error) {
	file, err := r.FS.Open(name)
	if err == nil {
		r.opened[name] = true
	}
	return file, err
}

func (a *artifact) newItem(built kustomize.Object) (item, error) {
	text, err := built.AsYAML()
	if err != nil {
		return item{}, err
	}
	made := item{Object: Object{File: built.File}}
	if made.Unstructured, err = parse(text); err != nil {
		return made, err
	}
	if made.encrypted = maskEncrypted(made.Unstructured); made.encrypted {
		if text, err = yaml.Marshal(made.Object.Object); err != nil {
			return made, err
		}
	}
	// Flux's substitution also halves each $$.
	if strings.Contains(string(text), "$") {
		made.yaml = string(text)
	}
	written := a.manifestFile(built.File)
	made.text, made.place = written.text, a.place(built.File, written.lineOf(made.GetKind(), made.GetName()))
	return made, nil
}

func parse(text []byte) (*unstructured.Unstructured, error) {
	encoded, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	parsed := &unstructured.Unstructured{}
	if parsed.UnmarshalJSON(encoded) != nil {
		// The error would quote the whole object.
		return nil, errors.New("an object has no kind")
	}
	return parsed, nil
}

// A manifestFile says on which line each of its objects has its kind.
type manifestFile struct {
	text string
	// lines has each object by kind and name, and the first of each kind with no name.
	lines map[ref]int
}

var (
	kindLine = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
	nameLine = regexp.MustCompile(`(?m)^metadata:(?:.*\n(?:[ #].*\n)*?  | *\{ *)name: *(?:&\w+ +)?["']?([^\s"',}]+)`)
)

// manifestFile goes by the look of the lines, which is enough to point at an object and saves parsing each file twice.
func (a *artifact) manifestFile(name string) manifestFile {
	type fileKey string
	return memo.Get(&a.Cache, fileKey(name), func() manifestFile {
		content, _ := fs.ReadFile(a.FS, name) // It may be a folder.
		f, line := manifestFile{string(content), map[ref]int{}}, 1
		for document := range strings.SplitAfterSeq(f.text, "\n---") {
			if at := kindLine.FindStringSubmatchIndex(document); at != nil {
				kind, here := document[at[2]:at[3]], line+strings.Count(document[:at[0]], "\n")
				f.lines[ref{Kind: kind}] = cmp.Or(f.lines[ref{Kind: kind}], here)
				if named := nameLine.FindStringSubmatch(document); named != nil {
					f.lines[ref{Kind: kind, Name: named[1]}] = here
				}
			}
			line += strings.Count(document, "\n")
		}
		return f
	})
}

func (f manifestFile) lineOf(kind, name string) int {
	return cmp.Or(f.lines[ref{Kind: kind, Name: name}], f.lines[ref{Kind: kind}])
}
