package argocd

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// partition joins roots into one dry run for each Argo CD. The files of a folder stay together, so that a name which is
// repeated there is reported, unless they are apps of apps that clash.
func partition(roots []*dryRun) (parts []*dryRun) {
	var folders []*dryRun
	for _, s := range roots {
		i := slices.IndexFunc(folders, func(folder *dryRun) bool {
			return source.IsManifest(s.roots[0]) && source.IsManifest(folder.roots[0]) && path.Dir(folder.roots[0]) == path.Dir(s.roots[0]) &&
				(!s.nested && !isValueFile(s.scan.repo, s.roots[0]) || !folder.clashes(s))
		})
		if i < 0 {
			folders = append(folders, s.join(nil))
		} else {
			folders[i] = folders[i].join(s)
		}
	}
	var rest *dryRun
	for _, s := range folders {
		if slices.ContainsFunc(folders, func(other *dryRun) bool { return other != s && other.clashes(s) }) {
			parts = append(parts, s)
		} else {
			rest = s.join(rest)
		}
	}
	if rest != nil {
		slices.Sort(rest.roots)
		parts = append(parts, rest)
	}
	return parts
}

// join returns what two dry runs came across together. other may be nil.
func (s *dryRun) join(other *dryRun) *dryRun {
	other = cmp.Or(other, &dryRun{})
	both := &dryRun{roots: slices.Concat(s.roots, other.roots), secrets: slices.Concat(s.secrets, other.secrets), names: maps.Clone(s.names), deployed: maps.Clone(s.deployed)}
	maps.Copy(both.names, other.names)
	maps.Copy(both.deployed, other.deployed)
	return both
}

func (s *dryRun) makesApplications() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.names)), func(name [2]string) bool { return name[0] != "ApplicationSet" })
}

// name returns one for the Argo CD of some roots, from where they are.
func (s *dryRun) name(all []*dryRun) string {
	first := s.roots[0]
	if len(s.roots) > 1 {
		shared := len(first)
		for _, other := range s.roots {
			shared = min(shared, sharedFolders(first, other))
		}
		first = strings.Join(strings.Split(first, "/")[:shared], "/")
	} else if source.IsManifest(first) {
		shared := slices.ContainsFunc(all, func(other *dryRun) bool { return other != s && path.Dir(other.roots[0]) == path.Dir(first) })
		if first = strings.TrimSuffix(first, path.Ext(first)); !shared && path.Dir(first) != "." {
			first = path.Dir(first)
		}
	}
	first = strings.TrimPrefix(strings.Replace("/"+first, "/values-", "/", 1), "/")
	return cmp.Or(strings.Trim(strings.ReplaceAll(first, "/", "-"), "."), defaultCluster)
}

func describe(parts []*dryRun) string {
	var firsts []string
	for _, p := range parts {
		firsts = append(firsts, p.roots[0])
	}
	return strings.Join(firsts, ", ")
}

// isNearest reports whether no other Argo CD has its roots nearer to a file.
func (s *dryRun) isNearest(file string, parts []*dryRun) bool {
	return !slices.ContainsFunc(parts, func(other *dryRun) bool { return sharedFolders(other.roots[0], file) > sharedFolders(s.roots[0], file) })
}

func (f *finder) secretsOf(p *dryRun, parts []*dryRun) []secret {
	return slices.DeleteFunc(nearestFirst(p.roots[0], f.secrets), func(one secret) bool {
		deploys := func(s *dryRun) bool { return slices.ContainsFunc(s.secrets, one.isSame) }
		return !f.given && !deploys(p) && (slices.ContainsFunc(parts, deploys) || !p.isNearest(one.from, parts))
	})
}

// projectsOf returns the files of AppProjects that nothing deploys, and so were applied by hand.
func (f *finder) projectsOf(p *dryRun, parts []*dryRun) []string {
	return slices.DeleteFunc(withoutExamples(f.scan.projects), func(file string) bool {
		return f.scan.named[file] || !p.isNearest(file, parts) || slices.ContainsFunc(parts, func(s *dryRun) bool { return s.deployed[file] })
	})
}

// register returns the clusters of one Argo CD: copies of some Secrets, with Argo CD's default cluster unless one of them
// is for that. Where a repository has several, name tells each one's clusters from the others'.
func register(secrets []secret, name string, roots []string, urls map[string]string) (clusters []*inventory.Cluster) {
	var hub *inventory.Cluster
	for _, one := range secrets {
		c := *one.Cluster
		c.InRepository = one.from != ""
		// Of the repository's, some are other environments' variants of one Secret.
		isVariant := func(other *inventory.Cluster) bool {
			return other.Name == c.Name || other.Server == c.Server || other.Stack == c.Stack
		}
		if name != defaultCluster {
			c.Stack = name + "-" + c.Stack
		}
		if one.from != "" && slices.ContainsFunc(clusters, isVariant) {
			continue
		}
		if clusters = append(clusters, &c); hub == nil && strings.TrimRight(c.Server, "/") == bridge.InClusterServer {
			hub = &c
		}
	}
	if hub == nil {
		hub = &inventory.Cluster{Stack: name, Name: defaultCluster, Server: bridge.InClusterServer, Engine: inventory.ArgoCD, FromSecret: true, NoSecret: true}
		clusters = append(clusters, hub)
	}
	for _, c := range clusters {
		c.Mode, c.Hub = "spoke", hub.Stack
	}
	if hub.Mode, hub.Hub, hub.RootPaths, hub.RepoURLs = "hub", "", roots, urls; len(clusters) == 1 {
		hub.Mode = "standalone"
	}
	return clusters
}
