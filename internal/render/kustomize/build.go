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
			objects, err = nil, fmt.Errorf("it crashes Kustomize: %s", brief(fmt.Sprint(cause)))
		}
	}()
	built, err := krusty.MakeKustomizer(settings).Run(files, files.top)
	switch {
	case files.refusal != nil:
		// Kustomize drops or rewords the errors of its file system.
		return nil, files.refusal
	case err != nil:
		// Kustomize stops at a manifest that does not parse.
		if source.IsManifest(files.last) {
			content, _ := files.read(files.last) // What cannot be read has no slip.
			if slip := yamldoc.SlipIn(content); slip != "" {
				return nil, fmt.Errorf("%s: %s", brief(files.last), slip)
			}
		}
		return nil, errors.New(brief(err.Error()))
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

var (
	quotedConfig = regexp.MustCompile("(?s) with config: `.*`")
	missingFile  = regexp.MustCompile(`"([^"\n]{1,300})" is not there`)
)

// brief returns the cause from one of Kustomize's messages, which repeat each step and may quote a whole Secret.
func brief(message string) string {
	const longest = 400
	message = strings.NewReplacer(mountPoint+"/", "", mountPoint, ".").Replace(message)
	if missing := missingFile.FindStringSubmatch(message); missing != nil {
		return missing[1] + " is not there; add it, or take it out of the kustomization that names it"
	}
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
