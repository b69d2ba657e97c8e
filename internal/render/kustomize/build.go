package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

var (
	// ErrUnsupported marks an overlay that may be right, but cannot be built offline.
	ErrUnsupported = errors.New("cannot be built offline")
	// ErrOutside marks an overlay that names a file outside the repository.
	ErrOutside = errors.New("leads out of the repository")
)

// Options are what a GitOps engine adds to an overlay.
type Options struct {
	// Edit changes the folder's own kustomization.
	Edit func(*types.Kustomization)
	// Default is the kustomization of a folder that has none. It must be nil for any other.
	Default *types.Kustomization
	// AnyFile lets a kustomization read files above its folder, though still in the repository.
	AnyFile bool
	// Store, if not nil, gives the bases in other Git repositories, and charts. An error for one that it lacks is ErrUnsupported,
	// and may be source.ErrNotFetched too.
	Store *source.Store
	// Repo turns helmCharts on, and is the repository whose files are being built. KubeVersion is the cluster's.
	Repo        *source.Repository
	KubeVersion string
}

// Has reports whether a folder has a kustomization.
func Has(repo fs.FS, dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := fs.Stat(repo, path.Join(dir, name))
		return err == nil
	})
}

// IsFile reports whether a file has one of the names of a kustomization.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// Kustomize keeps its OpenAPI schema in a global.
var building sync.Mutex

// An Object is one that Kustomize built.
type Object struct {
	*resource.Resource
	// File is where it is written, or the kustomization that generates it.
	File string
}

// Build returns the objects of the overlay in dir.
func Build(repo fs.FS, dir string, options Options) (objects []Object, err error) {
	files := &mount{
		repo: repo, top: path.Join(mountPoint, dir), options: options,
		reads: map[string]int{}, generated: map[string][]byte{}, namespaces: map[string][]string{},
	}
	settings := krusty.MakeDefaultOptions()
	if options.AnyFile {
		settings.LoadRestrictions = types.LoadRestrictionsNone
	}

	building.Lock()
	defer building.Unlock()
	defer func() {
		if files.stderr != nil {
			os.Stderr = files.stderr
		}
		if files.ownSchema {
			openapi.ResetOpenAPI()
		}
		if cause := recover(); cause != nil {
			objects, err = nil, fmt.Errorf("it crashes Kustomize: %s", causeOf(fmt.Sprint(cause)))
		}
	}()
	built, err := krusty.MakeKustomizer(settings).Run(files, files.top)
	switch {
	case files.refusal != nil:
		// Kustomize drops or rewords the errors of its file system.
		return nil, files.refusal
	case err != nil:
		return nil, files.explain(err)
	}
	for _, r := range built.Resources() {
		file := dir
		if from, err := r.GetOrigin(); err == nil && from != nil {
			// What is written in another repository has no file in this one.
			if name, _, _ := strings.Cut(path.Join(dir, cmp.Or(from.Path, from.ConfiguredIn)), generatedMark); fs.ValidPath(name) {
				file = name
			}
		}
		if !files.keepsOrigins {
			if err := r.SetOrigin(nil); err != nil {
				return nil, err
			}
		}
		objects = append(objects, Object{r, file})
	}
	return objects, nil
}

// explain returns why a build failed, going by the file at which it stopped.
func (m *mount) explain(err error) error {
	switch {
	case strings.Contains(m.missing, "\n") || strings.Contains(m.missing, ": "):
		// Kustomize takes inline YAML that does not parse for a file's name, and quotes it. It may be a Secret.
		return errors.New("a patch that is written in a kustomization does not parse; correct its YAML")
	case m.missing != "":
		// A folder and a commit have other words for it, which a diff would take for a change.
		return fmt.Errorf("%s is not there; add it, or take it out of the kustomization that names it", causeOf(m.missing))
	case source.IsManifest(m.last):
		content, _ := m.read(m.last) // What cannot be read has no slip.
		if slip := yamldoc.SlipIn(content); slip != "" {
			return fmt.Errorf("%s: %s", unmounted(m.last), slip)
		}
	}
	return errors.New(causeOf(err.Error()))
}

// unmounted returns text with its paths starting from the repository's top.
var unmounted = strings.NewReplacer(mountPoint+"/", "", mountPoint, ".").Replace

var quotedConfig = regexp.MustCompile("(?s) with config: `.*`")

// causeOf returns the cause from one of Kustomize's messages, which repeat each step and may quote a whole Secret. Its errors
// have no types, so this is the one place that goes by their words.
func causeOf(message string) string {
	const longest = 400
	message = unmounted(message)
	if i := strings.LastIndex(message, "accumulating resources: "); i >= 0 {
		message = message[i+len("accumulating resources: "):]
	}
	message = quotedConfig.ReplaceAllString(strings.TrimPrefix(message, "accumulation err='"), "")
	for _, quote := range []string{"\n", `\n`, "map[", " [", " {", `{"`, `{\"`, "`"} {
		if before, _, quotes := strings.Cut(message, quote); quotes {
			message = before + " ..."
		}
	}
	if len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return message
}
