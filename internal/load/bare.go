package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// ErrNoClusters is for a folder in which nothing says what any cluster runs.
var ErrNoClusters = errors.New("found nothing to read")

const standardInput = "(standard input)"

// findClusters returns those of a repository that has no Pulumi project, in order of name. There is at least one.
func findClusters(o Options) ([]*inventory.Cluster, error) {
	repo, err := o.Open(o.Repo)
	if err != nil {
		return nil, err
	}
	defer func() { _ = repo.Close() }() // It was only read.
	config, err := readConfig(repo)
	if err != nil {
		return nil, err
	}
	secrets, err := readSecrets(o.Secrets, o.Stdin)
	if err != nil {
		return nil, err
	}
	roots, err := findGiven(repo, o.Roots, config)
	if err != nil {
		return nil, err
	}

	clusters, err := ofBothEngines(o.Store, repo, roots, secrets)
	if err == nil && len(clusters)+len(roots) == 0 {
		if roots = flux.FindReleases(repo); len(roots) > 0 {
			clusters, _, err = flux.FindClusters(repo, roots)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(clusters) == 0 && repo.Dir == "":
		return nil, fmt.Errorf("%w in %s: there is no Application or ApplicationSet of Argo CD; for Flux, name the repository's folder with --repo and a file in it with --root",
			ErrNoClusters, repo.Place("", 0).File)
	case len(clusters) == 0:
		return nil, fmt.Errorf("%w in %s: there is no Pulumi.yaml, no Application or ApplicationSet of Argo CD, and no Kustomization or HelmRelease of Flux; "+
			"name the GitOps repository with --repo, what was first applied to the cluster with --root, or a Pulumi project with -C; "+
			"pipe what Jsonnet or another tool makes to --repo -", ErrNoClusters, repo.Dir)
	}
	slices.SortStableFunc(clusters, func(a, b *inventory.Cluster) int { return cmp.Compare(a.Stack, b.Stack) })
	settings := config.settings()
	for _, c := range clusters {
		c.Version, _ = MinorVersion(c.Version) // A label may hold anything.
		c.Version, c.Settings = cmp.Or(c.Version, config.Kubernetes), settings
		if c.VersionAssumed = c.Version == ""; c.VersionAssumed {
			c.Version = bridgetest.DefaultVersion
		}
	}
	return clusters, nil
}

// ofBothEngines returns Flux's clusters and Argo CD's. A repository may serve both.
func ofBothEngines(store *source.Store, repo *source.Repository, given []string, secrets []*inventory.Cluster) ([]*inventory.Cluster, error) {
	fluxs, roots, err := flux.FindClusters(repo, given)
	if err != nil {
		return nil, err
	}
	var argoCDs []*inventory.Cluster
	if len(given) == 0 || len(roots) > 0 {
		if argoCDs, err = argocd.FindRoots(store, repo, roots, secrets); err != nil {
			return nil, err
		}
	}
	if len(fluxs) > 0 && !slices.ContainsFunc(argoCDs, func(c *inventory.Cluster) bool { return len(c.RootPaths) > 0 }) {
		argoCDs = nil
	}
	for _, c := range fluxs {
		if len(secrets) > 0 && argoCDs == nil {
			c.Unknown = []string{"the clusters of --secret, since those are Argo CD's and every root is Flux's"}
		}
		if slices.ContainsFunc(argoCDs, func(other *inventory.Cluster) bool { return other.Stack == c.Stack }) {
			c.Stack += "-flux"
		}
	}
	return append(fluxs, argoCDs...), nil
}

// findGiven returns the roots that the flags name, or else the configuration, as paths in the repository.
func findGiven(repo *source.Repository, flags []string, c *config) (roots []string, err error) {
	given, by := flags, "--root"
	if len(flags) == 0 {
		given, by = c.Roots, c.locate("roots").Where()+": the root"
	}
	for _, name := range given {
		candidates := []string{path.Clean(filepath.ToSlash(name))}
		// The shell completes a path from the working directory.
		if inside, err := relative(repo.Dir, name); err == nil && len(flags) > 0 {
			candidates = append(candidates, inside)
		}
		i := slices.IndexFunc(candidates, func(candidate string) bool { return fs.ValidPath(candidate) && repo.Find(candidate) == nil })
		switch {
		case repo.Dir == "":
			return nil, errors.New("--root names a part of a folder, and --repo is no folder; leave one out")
		case name == "":
			return nil, fmt.Errorf("%s is empty; write . for the repository's top", by)
		case i < 0:
			return nil, fmt.Errorf("%s %s is not in the repository at %s; %s", by, name, repo.Dir, nearestPath(repo, candidates[0]))
		case !slices.Contains(roots, candidates[i]):
			roots = append(roots, candidates[i])
		}
	}
	return roots, nil
}

func relative(dir, name string) (string, error) {
	dir, errDir := filepath.Abs(dir)
	name, errName := filepath.Abs(name)
	inside, err := filepath.Rel(dir, name)
	return filepath.ToSlash(inside), errors.Join(errDir, errName, err)
}

// nearestPath returns the way out of a path that is not there.
func nearestPath(repo *source.Repository, name string) string {
	const otherwise = "name a file or folder by its path from there, or another repository with --repo"
	if !fs.ValidPath(name) {
		return otherwise
	}
	for name != "." && repo.Find(path.Dir(name)) != nil {
		name = path.Dir(name)
	}
	entries, _ := fs.ReadDir(repo.FS, path.Dir(name)) // It may be a file.
	var names []string
	for _, entry := range entries {
		names = append(names, path.Join(path.Dir(name), entry.Name()))
	}
	return spelling.Advice(name, names, otherwise)
}

// HasRoot reports whether a repository has what --root names.
func HasRoot(repo *source.Repository, root string) bool {
	_, err := findGiven(repo, []string{root}, nil)
	return err == nil
}
