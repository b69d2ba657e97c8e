package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

const (
	kustomizationAPI = kustomizeGroup + "/v1"
	sourceAPI        = "source.toolkit.fluxcd.io/v1"
)

// A root is what a cluster is given first: a Kustomization or, for files that are applied by hand, a model.Root.
type root struct {
	Object
	// appliesItself is set if the folder that it builds may redefine it. synthetic is set if it is written nowhere.
	appliesItself, synthetic bool
}

// A bootstrap is how Flux was started on a cluster that is no stack.
type bootstrap struct {
	root root
	// top is the folder that its paths start from. topNotFound is set if none of them leads anywhere from any.
	top         string
	topNotFound bool
	// ownSources has the sources that are this repository, and given those of them that are written somewhere.
	ownSources []ref
	given      []Object
	// guessed are those of ownSources that only their paths speak for.
	guessed []ref
}

// manualRoot returns the root for a file or a folder that was applied by hand.
func manualRoot(repo *source.Repository, name string) root {
	return root{synthetic: true, Object: newObject("", ref{model.Root, bootstrapName, strings.ReplaceAll(cmp.Or(strings.Trim(name, "."), "root"), "/", "-")},
		target{Path: name}, repo.Place(name, 0))}
}

// bootstrapOf works out the root that a file or a folder stands for.
func bootstrapOf(repo *source.Repository, name string) (b bootstrap) {
	s := scanOf(repo, name)
	b.top, b.topNotFound = findTop(repo, name, s)
	relative := cleanPath(strings.TrimPrefix(name+"/", b.top+"/"))
	syncFile := slices.IndexFunc(s.bootstrapped, func(file string) bool { return path.Dir(path.Dir(file)) == name })
	own := slices.IndexFunc(s.kustomizations, func(k writtenKustomization) bool { return syncFile >= 0 && k.File == s.bootstrapped[syncFile] })
	if own < 0 {
		own = slices.IndexFunc(s.kustomizations, func(k writtenKustomization) bool {
			return relative != "." && k.to.Path == relative && k.to.SourceRef.Kind != externalArtifact
		})
	}
	switch {
	case own >= 0:
		b.useRoot(s.kustomizations[own].Object)
	case syncFile >= 0:
		// A template of a repository has the file, for flux bootstrap to fill in.
		file := s.bootstrapped[syncFile]
		namespace := path.Base(path.Dir(file))
		b.assumeRoot(ref{gitRepository, namespace, namespace}, relative, repo.Place(file, 0))
	default:
		if synced, ok := operatorBootstrap(repo, name); ok {
			return synced
		}
		if own, given := selfSyncing(repo, name); own != nil {
			b = bootstrap{top: ".", given: given}
			b.useRoot(*own)
			return b
		}
		b.root = manualRoot(repo, name)
		b.guessOwnSources(repo, s)
	}
	for _, o := range s.repositories {
		if slices.Contains(b.ownSources, o.ref()) {
			b.given = append(b.given, o)
		}
	}
	return b
}

// useRoot starts from a Kustomization that syncs its own folder.
func (b *bootstrap) useRoot(k Object) {
	b.ownSources, b.root = []ref{targetOf(k).SourceRef}, root{Object: k, appliesItself: true}
}

// assumeRoot starts from the Kustomization that flux bootstrap or the Flux Operator would make for a folder.
func (b *bootstrap) assumeRoot(from ref, folder string, place origin.Place) {
	spec := map[string]any{"interval": "10m", "prune": true, "path": "./" + folder, "sourceRef": ref{Kind: from.Kind, Name: from.Name}}
	b.ownSources, b.root = []ref{from}, root{newObject(kustomizationAPI, ref{model.Kustomization, from.Namespace, from.Name}, spec, place), true, true}
}

// builtObjects returns what kubectl would apply of a file or a folder.
func builtObjects(repo *source.Repository, name string) (objects []Object) {
	built, _ := wholeArtifact(repo).build(overlay{Path: name, MayBeFile: true}, nil) // Rendering it says why.
	for _, item := range built.items {
		item.defaultNamespace = bootstrapName
		objects = append(objects, item.Object)
	}
	return objects
}

// selfSyncing returns the Kustomization by which an overlay syncs itself, if it builds one, and that one's source.
func selfSyncing(repo *source.Repository, folder string) (own *Object, from []Object) {
	if folder == "." || !kustomize.Has(repo.FS, folder) {
		return nil, nil
	}
	objects := builtObjects(repo, folder)
	for _, o := range objects {
		if o.isUnit() && o.GetKind() == model.Kustomization && targetOf(o).Path == folder {
			own = &o
		}
	}
	return own, slices.DeleteFunc(objects, func(o Object) bool {
		return own == nil || !o.isFluxs() || o.GetKind() != gitRepository || o.ref() != targetOf(*own).SourceRef
	})
}

// operatorBootstrap returns that of the FluxInstance that syncs a folder, if one does.
func operatorBootstrap(repo *source.Repository, name string) (b bootstrap, found bool) {
	for _, i := range scanOf(repo, ".").instances {
		if folder, top, ok := i.folder(repo); ok && folder == name {
			from := ref{cmp.Or(i.Kind, gitRepository), i.namespace, cmp.Or(i.Name, i.namespace)}
			b = bootstrap{top: top, given: []Object{newObject(sourceAPI, from, sourceSpec{URL: i.URL, Ref: reference{Name: i.Ref}}, i.place)}}
			b.assumeRoot(from, cleanPath(i.Path), i.place)
			return b, true
		}
	}
	return b, false
}

// findTop returns the folder that a root's paths start from. It is not the repository's own where that holds the
// contents of several Git repositories, or where a part of it is pushed as an OCI artifact.
func findTop(repo *source.Repository, name string, s *scan) (top string, topNotFound bool) {
	var paths []string
	for _, k := range s.kustomizations {
		if k.to.Path != "." && k.to.SourceRef.Kind != externalArtifact {
			paths = append(paths, k.to.Path)
		}
	}
	for _, generator := range s.generators {
		spec, _ := specOf[generatorSpec](generator) // The pass reports that.
		for _, made := range spec.Artifacts {
			for _, step := range made.Copy {
				// A path is @ALIAS/FOLDER/...
				if parts := strings.Split(step.From, "/"); len(parts) > 2 && len(spec.Sources) == 1 && !strings.ContainsAny(parts[1], "*?[{") {
					paths = append(paths, parts[1])
				}
			}
		}
	}
	if len(paths) == 0 || repo.IsCheckout && slices.ContainsFunc(s.repositories, func(o Object) bool { return isRemoteOf(repo, o, source.SameRepository) }) {
		return ".", false
	}
	for _, top := range append([]string{"."}, ancestors(name)...) {
		if slices.ContainsFunc(paths, func(to string) bool { return repo.HasFolder(path.Join(top, to)) }) {
			return top, false
		}
	}
	return ".", true
}

func isRemoteOf(repo *source.Repository, o Object, same func(a, b string) bool) bool {
	spec, _ := specOf[sourceSpec](o) // The pass reports that.
	return slices.ContainsFunc(repo.Remotes(), func(url string) bool { return same(url, spec.URL) })
}

// guessOwnSources finds which sources are this repository, where no root Kustomization says so.
func (b *bootstrap) guessOwnSources(repo *source.Repository, s *scan) {
	isFork := func(a, b string) bool {
		return strings.EqualFold(strings.TrimSuffix(path.Base(a), ".git"), strings.TrimSuffix(path.Base(b), ".git"))
	}
	written := slices.Concat(s.repositories, scanOf(repo, ".").repositories)
	for _, k := range s.kustomizations {
		switch to := k.to; {
		case to.SourceRef.Name == bootstrapName && to.SourceRef.Kind != externalArtifact:
			b.ownSources, b.guessed = []ref{to.SourceRef}, nil
			return
		case to.SourceRef.Kind != gitRepository || len(b.ownSources) > 0 || to.Path == "." || !repo.HasFolder(path.Join(b.top, to.Path)):
		default:
			i := slices.IndexFunc(written, func(o Object) bool { return o.ref() == to.SourceRef })
			if i >= 0 && isRemoteOf(repo, written[i], source.SameRepository) {
				b.ownSources = []ref{to.SourceRef}
			} else if i < 0 || len(repo.Remotes()) == 0 || isRemoteOf(repo, written[i], isFork) {
				b.ownSources, b.guessed = []ref{to.SourceRef}, []ref{to.SourceRef}
			}
		}
	}
}
