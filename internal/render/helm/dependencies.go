package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// ErrOutside marks a chart with a file:// dependency outside the repository, or outside what was given of it.
var ErrOutside = errors.New("leads out of the repository")

// addDependencies does what helm dependency build does for those that are not in charts/.
func (l *chartLoader) addDependencies(c *chart.Chart, store *source.Store, repo *source.Repository, dir string) error {
	if len(c.Metadata.Dependencies) > maxCharts {
		return errTooMany
	}
	held := len(c.Dependencies())
	var first error // The rest are tried too, so that one run fetches all.
	for _, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies()[:held], named(wanted.Name)) || slices.ContainsFunc(c.Dependencies()[held:], func(d *chart.Chart) bool { return fits(d, wanted) }) {
			continue
		}
		dependency, err := l.dependency(c, wanted, store, repo, dir)
		if err != nil {
			first = cmp.Or(first, fmt.Errorf("its dependency %s: %w", wanted.Name, err))
			continue
		}
		c.AddDependency(dependency)
	}
	return first
}

func named(name string) func(*chart.Chart) bool {
	return func(c *chart.Chart) bool { return c.Name() == name }
}

func fits(c *chart.Chart, wanted *chart.Dependency) bool {
	return c.Name() == wanted.Name && allows(wanted, c.Metadata.Version)
}

func allows(wanted *chart.Dependency, version string) bool {
	return wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, version)
}

func (l *chartLoader) dependency(of *chart.Chart, wanted *chart.Dependency, store *source.Store, repo *source.Repository, dir string) (*chart.Chart, error) {
	if wanted.Repository == "" {
		return nil, errors.New("it is not in charts/, and names no repository")
	}
	if folder, ok := strings.CutPrefix(wanted.Repository, "file://"); ok {
		if path.IsAbs(folder) || !fs.ValidPath(path.Join(dir, folder)) {
			return nil, fmt.Errorf("%s %w", wanted.Repository, ErrOutside)
		}
		// Helm packs the folder as it is, and gets none of its dependencies.
		c, err := l.folder(repo, path.Join(dir, folder))
		if err == nil && !fits(c, wanted) {
			err = fmt.Errorf("%s has %s %s, which is not %s %s; correct Chart.yaml", wanted.Repository, c.Name(), c.Metadata.Version, wanted.Name, wanted.Version)
		}
		return c, err
	}
	version := wanted.Version
	if of.Lock != nil {
		i := slices.IndexFunc(of.Lock.Dependencies, func(locked *chart.Dependency) bool {
			return locked != nil && locked.Name == wanted.Name && allows(wanted, locked.Version)
		})
		if i < 0 {
			return nil, fmt.Errorf("the lock file has no version that fits %s; run helm dependency update", wanted.Version)
		}
		version = of.Lock.Dependencies[i].Version
	}
	remote, err := LoadRemote(store, wanted.Repository, wanted.Name, version)
	if err != nil {
		return nil, err
	}
	l.digest.Write([]byte(remote.digest))
	return copyOf(remote.chart), nil
}

// requireDependencies fails as Helm does for an archive that lacks one.
func requireDependencies(c *chart.Chart) error {
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), named(wanted.Name)) {
			return fmt.Errorf("its archive lacks the dependency %s; package it after helm dependency build", wanted.Name)
		}
	}
	return nil
}
