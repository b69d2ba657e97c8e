package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/kustomize"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// FindRoots returns the clusters of a repository that has no Pulumi project, with the RootPaths of each that runs
// Argo CD. given are the roots that the user named, and secrets the clusters that the user gave; what is not given is
// looked for. It returns none if the repository has nothing of Argo CD's.
func FindRoots(store *source.Store, repo *source.Repository, given []string, secrets []*inventory.Cluster) ([]*inventory.Cluster, error) {
	// A stream has no roots to find.
	if repo.Dir == "" {
		if len(secrets) > 0 {
			return secrets, nil
		}
		if sc := scanRepository(repo); len(sc.definitionFiles) > 0 {
			return register(sc.secrets, defaultCluster, nil, nil), nil
		}
		return nil, nil
	}
	if len(given) == 0 && len(secrets) > 0 {
		named := secrets[max(0, slices.IndexFunc(secrets, (*inventory.Cluster).HasRoot))].RootRepo()
		l := repo.Layout(named)
		if !l.Partial() && (repo.IsChart(l.Root) || kustomize.Has(repo.FS, l.Root)) {
			given = []string{l.Root}
		} else if !l.Partial() || named.URL != "" && !repo.IsCheckout {
			return secrets, nil // They say what their root syncs, as a stack does.
		}
	}
	f := finder{store: store, scan: scanRepository(repo), given: len(secrets) > 0, urls: map[string]string{}}
	for _, c := range secrets {
		f.secrets = append(f.secrets, secret{Cluster: c})
	}
	if len(given) > 0 {
		f.addSecrets(given[0], f.scan.secrets)
		f.dryRun(given)
		return register(f.secrets, defaultCluster, given, f.urls), nil
	}
	return f.findAll(secrets)
}

type finder struct {
	store *source.Store
	scan  *scan
	// secrets are the clusters so far, to which none is added if they were given. urls are the checkout's.
	secrets []secret
	given   bool
	urls    map[string]string
}

// addSecrets adds cluster Secrets of the repository, those nearest to a root first, and reports whether any is new.
func (f *finder) addSecrets(root string, secrets []secret) (added bool) {
	for _, one := range nearestFirst(root, secrets) {
		if !f.given && (!isExample(one.from) || isExample(root)) && !slices.ContainsFunc(f.secrets, one.isSame) {
			f.secrets, added = append(f.secrets, one), true
		}
	}
	return added
}

func nearestFirst(root string, secrets []secret) []secret {
	return slices.SortedStableFunc(slices.Values(secrets), func(a, b secret) int { return cmp.Compare(sharedFolders(root, b.from), sharedFolders(root, a.from)) })
}

func sharedFolders(a, b string) (shared int) {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for shared < min(len(first), len(second)) && first[shared] == second[shared] {
		shared++
	}
	return shared
}

// dryRun renders each group of roots, and again for as long as that shows more clusters or names of the checkout.
func (f *finder) dryRun(groups ...[]string) (dryRuns []*dryRun) {
	for range maxDepth {
		dryRuns = nil
		for _, roots := range groups {
			dryRuns = append(dryRuns, dryRunRoots(f.store, f.scan, roots, f.urls, nearestFirst(roots[0], f.secrets)))
		}
		more := f.recogniseURLs(dryRuns)
		for _, s := range dryRuns {
			more = f.addSecrets(s.roots[0], s.secrets) || more
		}
		if !more {
			break
		}
	}
	return dryRuns
}

// dryRunEach renders each candidate as the only root.
func (f *finder) dryRunEach(candidates []string) []*dryRun {
	return f.dryRun(slices.Collect(slices.Chunk(candidates, 1))...)
}

// findAll takes for roots the candidates that no other deploys.
func (f *finder) findAll(given []*inventory.Cluster) (clusters []*inventory.Cluster, _ error) {
	candidates := f.scan.candidates()
	if len(candidates) == 0 {
		return given, nil // Rendering them says what is missing.
	}
	f.addSecrets(candidates[0], f.scan.secrets)
	dryRuns := f.dryRunEach(candidates)
	// An overlay that cannot be built, as for a base that is not fetched, still has Applications to follow.
	for _, s := range dryRuns {
		if _, isOverlay := f.scan.resources[s.roots[0]]; isOverlay && s.failed && len(s.names) == 0 {
			candidates = append(candidates, f.scan.definitionFilesOf(s.roots[0])...)
		}
	}
	if len(candidates) > len(dryRuns) {
		dryRuns = f.dryRunEach(slices.Compact(slices.Sorted(slices.Values(candidates))))
	}
	roots := f.withoutDisabled(outermost(f.withValueFiles(dryRuns)))
	if len(roots) > 1 && slices.ContainsFunc(roots, func(s *dryRun) bool { return s.hasFailingApp && slices.Contains(f.scan.charts, s.roots[0]) }) {
		return nil, fmt.Errorf("the Applications are made by charts (%s), some of which need values that the repository does not give them; "+
			"name with --root one of them, a value file in its folder, or a file with an Application that installs it", describe(roots))
	}
	parts := partition(roots)
	if len(parts) > 1 && f.given {
		// Those for another Argo CD make no Application for these clusters.
		parts = slices.DeleteFunc(parts, func(p *dryRun) bool { return !p.makesApplications() })
		if len(parts) != 1 {
			return nil, fmt.Errorf("the repository has roots for more than one Argo CD (%s); name those for these Secrets with --root", describe(partition(roots)))
		}
	}
	for _, p := range parts {
		name := defaultCluster
		if len(parts) > 1 {
			name = p.name(parts)
		}
		for slices.ContainsFunc(clusters, func(c *inventory.Cluster) bool { return c.Stack == name }) {
			name += "-"
		}
		clusters = append(clusters, register(f.secretsOf(p, parts), name, append(p.roots, f.projectsOf(p, parts)...), f.urls)...)
	}
	if len(clusters) > 0 && !f.given {
		clusters[0].Unreached = f.unreached(parts)
	}
	return clusters, nil
}

// withValueFiles replaces the charts that do not work with their default values by their value files, such as
// values-prod.yaml, if any has some.
func (f *finder) withValueFiles(dryRuns []*dryRun) []*dryRun {
	var working []*dryRun
	var charts, files []string
	for _, s := range dryRuns {
		if slices.Contains(f.scan.charts, s.roots[0]) && (s.failed || s.hasFailingApp || len(s.names) == 0) {
			charts = append(charts, s.roots[0])
		} else {
			working = append(working, s)
		}
	}
	for _, chart := range charts {
		if !slices.ContainsFunc(working, func(s *dryRun) bool { return s.deployed[chart] }) {
			files = append(files, f.scan.valueFiles(chart)...)
		}
	}
	// One that makes nothing is a layer for the others, or its chart is not at hand.
	found := slices.DeleteFunc(f.dryRunEach(files), func(s *dryRun) bool { return len(s.names) == 0 })
	if len(found) == 0 {
		return dryRuns
	}
	return append(working, found...)
}

// unreached returns the files and charts with Applications that are no root, and to which none leads.
func (f *finder) unreached(parts []*dryRun) []string {
	helmCharts := slices.Concat(slices.Collect(maps.Values(f.scan.helmCharts))...)
	return slices.DeleteFunc(withoutExamples(slices.Concat(f.scan.charts, f.scan.definitionFiles)), func(name string) bool {
		// A chart may be another's dependency.
		outer, _, _ := strings.Cut(name, "/charts/")
		return f.scan.named[name] || slices.Contains(helmCharts, path.Base(name)) || slices.ContainsFunc(parts, func(p *dryRun) bool {
			return p.deployed[name] || p.deployed[outer] || slices.Contains(p.roots, name) || slices.Contains(p.roots, outer) ||
				slices.ContainsFunc(p.roots, func(root string) bool { return path.Dir(root) == outer })
		})
	})
}

// outermost leaves out the candidates that another deploys. Of those that deploy each other, it keeps the first.
func outermost(dryRuns []*dryRun) (kept []*dryRun) {
	for i, s := range dryRuns {
		earlier := func(other *dryRun) bool { return other.covers(s) }
		later := func(other *dryRun) bool { return other.covers(s) && !s.covers(other) }
		if !slices.ContainsFunc(dryRuns[:i], earlier) && !slices.ContainsFunc(dryRuns[i+1:], later) {
			kept = append(kept, s)
		}
	}
	return kept
}

// withoutDisabled drops the Applications that are turned off: those that lie among an app of apps' or an overlay's, and
// that it does not take in.
func (f *finder) withoutDisabled(roots []*dryRun) []*dryRun {
	var folders []string
	for _, s := range roots {
		folders = append(folders, s.parents...)
	}
	for folder := range f.scan.resources {
		if len(f.scan.definitionFilesOf(folder)) > 0 {
			folders = append(folders, folder)
		}
	}
	return slices.DeleteFunc(roots, func(s *dryRun) bool {
		name := s.roots[0]
		return !s.nested && source.IsManifest(name) && !f.scan.named[name] &&
			slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
	})
}
