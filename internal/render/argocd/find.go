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
		if sc := scanRepository(repo); len(sc.defining) > 0 {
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
		f.adopt(given[0], f.scan.secrets)
		f.survey(given)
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

// adopt adds cluster Secrets of the repository, those nearest to a root first, and reports whether any is new.
func (f *finder) adopt(root string, secrets []secret) (added bool) {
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

// survey renders each group of roots, and again for as long as that shows more clusters or names of the checkout.
func (f *finder) survey(groups ...[]string) (surveys []*survey) {
	for range maxDepth {
		surveys = nil
		for _, roots := range groups {
			surveys = append(surveys, surveyRoots(f.store, f.scan, roots, f.urls, nearestFirst(roots[0], f.secrets)))
		}
		more := f.recognise(surveys)
		for _, s := range surveys {
			more = f.adopt(s.roots[0], s.secrets) || more
		}
		if !more {
			break
		}
	}
	return surveys
}

// surveyEach renders each candidate as the only root.
func (f *finder) surveyEach(candidates []string) []*survey {
	return f.survey(slices.Collect(slices.Chunk(candidates, 1))...)
}

// findAll takes for roots the candidates that no other deploys.
func (f *finder) findAll(given []*inventory.Cluster) (clusters []*inventory.Cluster, _ error) {
	candidates := f.scan.candidates()
	if len(candidates) == 0 {
		return given, nil // Rendering them says what is missing.
	}
	f.adopt(candidates[0], f.scan.secrets)
	surveys := f.surveyEach(candidates)
	// An overlay that cannot be built, as for a base that is not fetched, still has Applications to follow.
	for _, s := range surveys {
		if _, isOverlay := f.scan.resources[s.roots[0]]; isOverlay && s.failed && len(s.names) == 0 {
			candidates = append(candidates, f.scan.definingIn(s.roots[0])...)
		}
	}
	if len(candidates) > len(surveys) {
		surveys = f.surveyEach(slices.Compact(slices.Sorted(slices.Values(candidates))))
	}
	roots := f.withoutLeftOut(outermost(f.withValueFiles(surveys)))
	if len(roots) > 1 && slices.ContainsFunc(roots, func(s *survey) bool { return s.unsound && slices.Contains(f.scan.charts, s.roots[0]) }) {
		return nil, fmt.Errorf("the Applications are made by charts (%s), some of which need values that the repository does not give them; "+
			"name with --root one of them, a value file in its folder, or a file with an Application that installs it", describe(roots))
	}
	parts := partition(roots)
	if len(parts) > 1 && f.given {
		// Those for another Argo CD make no Application for these clusters.
		parts = slices.DeleteFunc(parts, func(p *survey) bool { return !p.makesApplications() })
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
func (f *finder) withValueFiles(surveys []*survey) []*survey {
	var working []*survey
	var charts, files []string
	for _, s := range surveys {
		if slices.Contains(f.scan.charts, s.roots[0]) && (s.failed || s.unsound || len(s.names) == 0) {
			charts = append(charts, s.roots[0])
		} else {
			working = append(working, s)
		}
	}
	for _, chart := range charts {
		if !slices.ContainsFunc(working, func(s *survey) bool { return s.deployed[chart] }) {
			files = append(files, f.scan.valueFiles(chart)...)
		}
	}
	// One that makes nothing is a layer for the others, or its chart is not at hand.
	found := slices.DeleteFunc(f.surveyEach(files), func(s *survey) bool { return len(s.names) == 0 })
	if len(found) == 0 {
		return surveys
	}
	return append(working, found...)
}

// unreached returns the files and charts with Applications that are no root, and to which none leads.
func (f *finder) unreached(parts []*survey) []string {
	inflated := slices.Concat(slices.Collect(maps.Values(f.scan.inflated))...)
	return slices.DeleteFunc(withoutExamples(slices.Concat(f.scan.charts, f.scan.defining)), func(name string) bool {
		// A chart may be another's dependency.
		outer, _, _ := strings.Cut(name, "/charts/")
		return f.scan.named[name] || slices.Contains(inflated, path.Base(name)) || slices.ContainsFunc(parts, func(p *survey) bool {
			return p.deployed[name] || p.deployed[outer] || slices.Contains(p.roots, name) || slices.Contains(p.roots, outer) ||
				slices.ContainsFunc(p.roots, func(root string) bool { return path.Dir(root) == outer })
		})
	})
}

// outermost leaves out the candidates that another deploys. Of those that deploy each other, it keeps the first.
func outermost(surveys []*survey) (kept []*survey) {
	for i, s := range surveys {
		earlier := func(other *survey) bool { return other.covers(s) }
		later := func(other *survey) bool { return other.covers(s) && !s.covers(other) }
		if !slices.ContainsFunc(surveys[:i], earlier) && !slices.ContainsFunc(surveys[i+1:], later) {
			kept = append(kept, s)
		}
	}
	return kept
}

// withoutLeftOut drops the Applications that are turned off: those that lie among an app of apps' or an overlay's, and
// that it does not take in.
func (f *finder) withoutLeftOut(roots []*survey) []*survey {
	var folders []string
	for _, s := range roots {
		folders = append(folders, s.parents...)
	}
	for folder := range f.scan.resources {
		if len(f.scan.definingIn(folder)) > 0 {
			folders = append(folders, folder)
		}
	}
	return slices.DeleteFunc(roots, func(s *survey) bool {
		name := s.roots[0]
		return !s.nested && source.IsManifest(name) && !f.scan.named[name] &&
			slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
	})
}
