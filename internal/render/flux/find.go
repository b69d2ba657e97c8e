package flux

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// FindClusters returns the clusters that Flux serves from a repository with no Pulumi project. given are the roots that
// the user named, if any, and others are those of them that are not Flux's.
func FindClusters(repo *source.Repository, given []string) (clusters []*inventory.Cluster, others []string, err error) {
	if repo.Dir == "" {
		return nil, given, nil
	}
	var synced, manual, plain []string
	if len(given) == 0 {
		if synced = withOverlays(repo, syncedFolders(repo, ".")); len(synced) == 0 {
			files := slices.Clone(scanOf(repo, ".").mistyped)
			for _, k := range scanOf(repo, ".").kustomizations {
				files = append(files, k.File)
			}
			synced = outermostFolders(repo, files)
		}
	}
	for _, name := range given {
		switch folders, s := syncedFolders(repo, name), scanOf(repo, name); {
		case len(folders) > 0:
			synced = append(synced, folders...)
		case len(s.kustomizations)+len(s.mistyped) > 0, !s.hasArgoCD && (len(s.releaseFiles)+len(s.repositories) > 0 || kustomize.Has(repo.FS, name) && len(unitsOf(repo, name)) > 0):
			manual = append(manual, name)
		case s.hasArgoCD:
			others = append(others, name)
		default:
			plain = append(plain, name)
		}
	}
	synced = slices.Compact(slices.Sorted(slices.Values(synced)))
	groups := groupRoots(repo, synced, slices.DeleteFunc(manual, func(name string) bool {
		return slices.ContainsFunc(synced, func(folder string) bool { return folder != "." && isUnder(name, folder) })
	}))
	if len(groups) == 0 {
		return nil, given, nil
	}
	for i, name := range clusterNames(groups) {
		b := bootstrapOf(repo, groups[i][0])
		if top := repo.CheckoutTop(); b.topNotFound && !repo.IsCheckout && top != "" {
			return nil, nil, fmt.Errorf("the paths of Flux's Kustomizations start from the top of the Git repository, and %s is only a part of it; "+
				"run with --repo %s, and choose a cluster with --root", repo.Dir, top)
		}
		clusters = append(clusters, &inventory.Cluster{
			Stack: name, Name: name, File: b.root.place.File, Server: bridge.InClusterServer, Engine: inventory.Flux, Mode: "standalone",
			// What is neither engine's, such as a ConfigMap of variables, was applied to them all.
			FromSecret: true, RootPaths: slices.Concat(groups[i], plain),
		})
	}
	return clusters, others, nil
}

// syncedFolders returns those that flux bootstrap or the Flux Operator syncs, as far as a path has to do with them.
func syncedFolders(repo *source.Repository, under string) (folders []string) {
	for _, file := range scanOf(repo, under).bootstrapped {
		folders = append(folders, path.Dir(path.Dir(file)))
	}
	if len(folders) > 0 && under != "." {
		return folders
	}
	for _, i := range slices.Concat(scanOf(repo, ".").instances, scanOf(repo, under).instances) {
		if folder, _, found := i.folder(repo); found && (isUnder(folder, under) || i.file == under) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// withOverlays adds the overlays that take Flux's own Kustomization from a base and point it at themselves. That base is
// then no cluster.
func withOverlays(repo *source.Repository, synced []string) []string {
	s := scanOf(repo, ".")
	for _, k := range s.kustomizations {
		if k.GetName() != bootstrapName {
			continue
		}
		for ahead, seen := []string{k.File}, map[string]bool{}; len(ahead) > 0; ahead = ahead[1:] {
			name := ahead[0]
			if seen[name] {
				continue
			}
			seen[name], ahead = true, append(ahead, s.listedBy[name]...)
			if len(s.listedBy[name]) > 0 || isUnder(k.File, name) {
				continue
			}
			if own, _ := selfSyncing(repo, name); own != nil {
				synced = append(slices.DeleteFunc(synced, func(base string) bool { return isUnder(k.File, base) && k.to.Path != base }), name)
			}
		}
	}
	return synced
}

// FindReleases returns the roots of a repository that has only HelmReleases, such as a tenant's.
func FindReleases(repo *source.Repository) []string {
	if repo.Dir == "" {
		return nil
	}
	return outermostFolders(repo, scanOf(repo, ".").releaseFiles)
}

// outermostFolders returns the folders that lead to some files, and that nothing leads to in turn.
func outermostFolders(repo *source.Repository, files []string) []string {
	s := scanOf(repo, ".")
	builders := map[string][]string{}
	for _, k := range s.kustomizations {
		if to := k.to.Path; to != "." {
			builders[to] = append(builders[to], k.File)
		}
	}
	found, seen := map[string]bool{}, map[string]bool{}
	var climb func(name string)
	climb = func(name string) {
		if seen[name] || s.patches[name] && len(s.listedBy[name]) == 0 {
			return
		}
		seen[name] = true
		for _, folder := range append(ancestors(name), name) {
			// A root may well build its own folder.
			if slices.ContainsFunc(builders[folder], func(file string) bool { return !isUnder(file, folder) }) {
				return
			}
		}
		for _, folder := range s.listedBy[name] {
			climb(folder)
		}
		if len(s.listedBy[name]) == 0 {
			found[clusterFolder(repo, name)] = true
		}
	}
	for _, name := range files {
		climb(name)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(folder string) bool {
		return slices.ContainsFunc(ancestors(folder), func(above string) bool { return found[above] && above != "." })
	})
}

// clusterFolder returns the root that a file or a folder is a part of. By Flux's convention that is clusters/NAME.
func clusterFolder(repo *source.Repository, name string) string {
	// A repository's top has YAML that is not for any cluster.
	if !repo.HasFolder(name) && path.Dir(name) != "." {
		name = path.Dir(name)
	}
	for _, folder := range ancestors(name) {
		isHere := func(k writtenKustomization) bool { return path.Dir(k.File) == folder }
		if path.Base(path.Dir(folder)) == "clusters" && slices.ContainsFunc(scanOf(repo, folder).kustomizations, isHere) {
			return folder
		}
	}
	return name
}

// unitsOf returns the units that a root has, as they are written and as its bases and patches make them.
func unitsOf(repo *source.Repository, name string) map[ref]bool {
	type unitsKey string
	return memo.Get(&repo.Cache, unitsKey(name), func() map[ref]bool {
		units := map[ref]bool{}
		for _, k := range scanOf(repo, name).kustomizations {
			units[k.ref()] = true
		}
		for _, o := range builtObjects(repo, name) {
			if o.isUnit() {
				units[o.ref()] = true
			}
		}
		return units
	})
}

// groupRoots returns the roots of each cluster. One that was applied by hand joins the first cluster that has no unit of
// the same name, but two folders in clusters are never one.
func groupRoots(repo *source.Repository, synced, manual []string) (groups [][]string) {
	for _, folder := range synced {
		groups = append(groups, []string{folder})
	}
	for _, name := range manual {
		clashes := func(other string) bool {
			if path.Dir(other) == path.Dir(name) && path.Base(path.Dir(name)) == "clusters" && repo.HasFolder(name) {
				return true
			}
			for r := range unitsOf(repo, name) {
				if unitsOf(repo, other)[r] {
					return true
				}
			}
			return false
		}
		if i := slices.IndexFunc(groups, func(roots []string) bool { return !slices.ContainsFunc(roots, clashes) }); i < 0 {
			groups = append(groups, []string{name})
		} else if !slices.Contains(groups[i], name) {
			groups[i] = append(groups[i], name)
		}
	}
	return groups
}

// genericFolders say nothing of which cluster a root is for.
var genericFolders = []string{".", "cluster", "clusters", "config", "flux", "flux-system", "k8s", "kubernetes", "setup"}

// clusterNames names each cluster by the last part of its first root that says something, or by all of it where that is not
// enough. A name then stays as it is when another cluster is added.
func clusterNames(groups [][]string) []string {
	names, count := make([]string, len(groups)), map[string]int{}
	for i, roots := range groups {
		for part := range strings.SplitSeq(roots[0], "/") {
			if source.IsManifest(part) {
				part = strings.TrimSuffix(part, path.Ext(part))
			}
			if !slices.Contains(genericFolders, part) {
				names[i] = part
			}
		}
		names[i] = cmp.Or(names[i], "cluster")
		count[names[i]]++
	}
	for i, roots := range groups {
		if count[names[i]] > 1 && roots[0] != "." {
			names[i] = strings.ReplaceAll(roots[0], "/", "-")
		}
	}
	return names
}
