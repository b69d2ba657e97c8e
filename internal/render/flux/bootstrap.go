package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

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
	// appliesItself is set if the folder that it builds may redefine it. madeUp is set if it is written nowhere.
	appliesItself, madeUp bool
}

// A bootstrap is how Flux was started on a cluster that is no stack.
type bootstrap struct {
	root root
	// top is the folder that its paths start from. lost is set if none of them leads anywhere from any.
	top  string
	lost bool
	// home has the sources that are this repository, and given those of them that are written somewhere.
	home  []ref
	given []Object
	// guessed are those of home that only their paths speak for.
	guessed []ref
}

func byHand(repo *source.Repository, name string) root {
	return root{madeUp: true, Object: newObject("", ref{model.Root, bootstrapName, strings.ReplaceAll(cmp.Or(strings.Trim(name, "."), "root"), "/", "-")},
		target{Path: name}, repo.Place(name, 0))}
}

// bootstrapOf works out the root that a file or a folder stands for.
func bootstrapOf(repo *source.Repository, name string) (b bootstrap) {
	s := surveyOf(repo, name)
	b.top, b.lost = findTop(repo, name, s)
	relative := inside(strings.TrimPrefix(name+"/", b.top+"/"))
	written := slices.IndexFunc(s.bootstrapped, func(file string) bool { return path.Dir(path.Dir(file)) == name })
	own := slices.IndexFunc(s.kustomizations, func(k Object) bool { return written >= 0 && k.File == s.bootstrapped[written] })
	if own < 0 {
		own = slices.IndexFunc(s.kustomizations, func(k Object) bool {
			return relative != "." && targetOf(k).Path == relative && targetOf(k).SourceRef.Kind != externalArtifact
		})
	}
	makeUp := func(from ref, o Object) {
		spec := map[string]any{"interval": "10m", "prune": true, "path": "./" + relative, "sourceRef": ref{Kind: from.Kind, Name: from.Name}}
		b.home, b.root = []ref{from}, root{newObject(kustomizationAPI, ref{model.Kustomization, from.Namespace, from.Name}, spec, o.place), true, true}
	}
	switch i, top, hasInstance := instanceOf(repo, name, written < 0 && own < 0); {
	case own >= 0:
		b.home, b.root = []ref{targetOf(s.kustomizations[own]).SourceRef}, root{Object: s.kustomizations[own], appliesItself: true}
	case written >= 0:
		// A template of a repository has the file, for flux bootstrap to fill in.
		file := s.bootstrapped[written]
		namespace := path.Base(path.Dir(file))
		makeUp(ref{gitRepository, namespace, namespace}, Object{place: repo.Place(file, 0)})
	case hasInstance:
		b.top, b.lost, relative = top, false, inside(i.Path)
		from := ref{cmp.Or(i.Kind, gitRepository), i.namespace, cmp.Or(i.Name, i.namespace)}
		makeUp(from, Object{place: i.place})
		b.given = []Object{newObject(sourceAPI, from, sourceSpec{URL: i.URL, Ref: reference{Name: i.Ref}}, i.place)}
		return b
	default:
		if own, given := builtOwn(repo, name); own != nil {
			b.top, b.lost, b.home, b.root, b.given = ".", false, []ref{targetOf(*own).SourceRef}, root{Object: *own, appliesItself: true}, given
			return b
		}
		b.root = byHand(repo, name)
		b.guessHome(repo, s)
	}
	for _, o := range s.repositories {
		if slices.Contains(b.home, o.ref()) {
			b.given = append(b.given, o)
		}
	}
	return b
}

// builtOwn returns the Kustomization by which an overlay syncs itself, if it builds one, and that one's source.
func builtOwn(repo *source.Repository, folder string) (own *Object, from []Object) {
	if folder == "." || !kustomize.Has(repo.FS, folder) {
		return nil, nil
	}
	built, _ := wholeArtifact(repo).build(overlay{Path: folder, MayBeFile: true}, nil) // Rendering it says why.
	var sources []Object
	for _, item := range built.items {
		switch item.defaultNamespace = bootstrapName; {
		case item.isFluxs() && item.GetKind() == gitRepository:
			sources = append(sources, item.Object)
		case item.isUnit() && item.GetKind() == model.Kustomization && targetOf(item.Object).Path == folder:
			own = &item.Object
		}
	}
	return own, slices.DeleteFunc(sources, func(o Object) bool { return own == nil || o.ref() != targetOf(*own).SourceRef })
}

// instanceOf returns the FluxInstance that syncs a folder. Looking takes a survey of the whole repository.
func instanceOf(repo *source.Repository, name string, look bool) (_ instance, top string, found bool) {
	if look {
		for _, i := range surveyOf(repo, ".").instances {
			if folder, top, ok := i.folder(repo); ok && folder == name {
				return i, top, true
			}
		}
	}
	return instance{}, "", false
}

// findTop returns the folder that a root's paths start from. It is not the repository's own where that holds the
// contents of several Git repositories, or where a part of it is pushed as an OCI artifact.
func findTop(repo *source.Repository, name string, s *survey) (top string, lost bool) {
	var paths []string
	for _, k := range s.kustomizations {
		if to := targetOf(k); to.Path != "." && to.SourceRef.Kind != externalArtifact {
			paths = append(paths, to.Path)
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

// guessHome finds which sources are this repository, where no root Kustomization says so.
func (b *bootstrap) guessHome(repo *source.Repository, s *survey) {
	isFork := func(a, b string) bool {
		return strings.EqualFold(strings.TrimSuffix(path.Base(a), ".git"), strings.TrimSuffix(path.Base(b), ".git"))
	}
	written := slices.Concat(s.repositories, surveyOf(repo, ".").repositories)
	for _, k := range s.kustomizations {
		switch to := targetOf(k); {
		case to.SourceRef.Name == bootstrapName && to.SourceRef.Kind != externalArtifact:
			b.home, b.guessed = []ref{to.SourceRef}, nil
			return
		case to.SourceRef.Kind != gitRepository || len(b.home) > 0 || to.Path == "." || !repo.HasFolder(path.Join(b.top, to.Path)):
		default:
			i := slices.IndexFunc(written, func(o Object) bool { return o.ref() == to.SourceRef })
			if i >= 0 && isRemoteOf(repo, written[i], source.SameRepository) {
				b.home = []ref{to.SourceRef}
			} else if i < 0 || len(repo.Remotes()) == 0 || isRemoteOf(repo, written[i], isFork) {
				b.home, b.guessed = []ref{to.SourceRef}, []ref{to.SourceRef}
			}
		}
	}
}
