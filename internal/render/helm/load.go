package helm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// The limits on a chart with all its dependencies. Helm has the first for each archive alone.
const (
	maxChartBytes = 100 << 20
	maxFiles      = 20_000
	maxLevels     = 10
	// maxCharts counts a dependency once for each of its aliases.
	maxCharts = 1000
)

var (
	errTooLarge = fmt.Errorf("with its dependencies it unpacks to more than %d MiB or %d files; list what it does not need in .helmignore", maxChartBytes>>20, maxFiles)
	errTooMany  = fmt.Errorf("it has more than %d dependencies, or more than %d levels of them", maxCharts, maxLevels)
)

// LoadFolder loads the chart in a folder of a repository, and the dependencies that it does not hold. Give an error to NoteMissing.
func LoadFolder(store *source.Store, repo *source.Repository, dir string) (*Chart, error) {
	type chartKey string
	dir = path.Clean(dir)
	return memo.Try(&repo.Cache, chartKey(dir), func() (*Chart, error) {
		l := newChartLoader()
		c, err := l.folder(repo, dir)
		if err == nil {
			err = l.addDependencies(c, store, repo, dir)
		}
		return l.finish(c, err, "the chart in "+dir)
	})
}

// LoadRemote loads a chart from a Helm repository or an OCI registry. version may be a range. Give an error to NoteMissing.
func LoadRemote(store *source.Store, repoURL, name, version string) (*Chart, error) {
	packed, err := store.Chart(repoURL, name, version)
	if err != nil {
		return nil, err
	}
	return memo.Try(&packed.Cache, struct{}{}, func() (*Chart, error) {
		l := newChartLoader()
		c, err := l.archive(packed.Data, origin.Place{}, 0)
		if err == nil {
			err = requireDependencies(c)
		}
		return l.finish(c, err, "the chart "+packed.Name+" "+packed.Version)
	})
}

// chartLoader is one chart on its way into memory.
type chartLoader struct {
	bytes, files int
	digest       hash.Hash
	places       map[*common.File]origin.Place
}

func newChartLoader() *chartLoader {
	return &chartLoader{digest: sha256.New(), places: map[*common.File]origin.Place{}}
}

func (l *chartLoader) finish(c *chart.Chart, err error, what string) (*Chart, error) {
	if err == nil && countCharts(c) > maxCharts {
		err = errTooMany
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be loaded: %w", what, err)
	}
	return &Chart{chart: c, digest: string(l.digest.Sum(nil)), places: l.places, mayMakeUnits: sync.OnceValue(func() bool { return namesUnits(c) })}, nil
}

func countCharts(c *chart.Chart) int {
	count, uses := 1, map[string]int{}
	for _, listed := range c.Metadata.Dependencies {
		uses[listed.Name]++
	}
	for _, dependency := range c.Dependencies() {
		count = min(count+max(1, uses[dependency.Name()])*countCharts(dependency), maxCharts+1)
	}
	return count
}

func (l *chartLoader) spend(bytes, files int) error {
	if l.bytes, l.files = l.bytes+bytes, l.files+files; l.bytes > maxChartBytes || l.files > maxFiles {
		return errTooLarge
	}
	return nil
}

// folder does what Helm's loader does, through the repository's confinement.
func (l *chartLoader) folder(repo *source.Repository, dir string) (*chart.Chart, error) {
	text, err := fs.ReadFile(repo.FS, path.Join(dir, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	var files []*archive.BufferedFile
	var walk func(folder string) error
	walk = func(folder string) error {
		entries, err := fs.ReadDir(repo.FS, path.Join(dir, folder))
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			var data []byte
			switch info, statErr := fs.Stat(repo.FS, path.Join(dir, name)); { // Helm follows links.
			case statErr != nil:
				err = statErr
			case rules.Ignore(name, info):
			case info.IsDir():
				err = walk(name)
			default:
				data, err = fs.ReadFile(repo.FS, path.Join(dir, name))
				files = append(files, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
			}
			if err = cmp.Or(err, l.spend(len(data), 1)); err != nil {
				break
			}
		}
		return err
	}
	if err := walk("."); err != nil {
		return nil, err
	}
	return l.assemble(files, func(name string) origin.Place { return repo.Place(path.Join(dir, name), 0) }, 0)
}

// archive unpacks a chart, all of whose files have one place.
func (l *chartLoader) archive(packed []byte, place origin.Place, level int) (*chart.Chart, error) {
	// Helm does not count an archive's headers, of which there may be millions.
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("it is not a chart's archive (%w)", err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(unzipped, int64(maxChartBytes-l.bytes+1)))
	if err = cmp.Or(l.spend(int(size), 0), err); err != nil {
		return nil, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	if err = cmp.Or(err, l.spend(0, len(files))); err != nil {
		return nil, err
	}
	for _, f := range files {
		f.Data = bytes.Clone(f.Data) // Helm's buffer may be twice as large.
	}
	return l.assemble(files, func(string) origin.Place { return place }, level)
}

// assemble gives Helm one chart's files at a time, since it would unpack the archives among them with no limit.
func (l *chartLoader) assemble(files []*archive.BufferedFile, placeOf func(name string) origin.Place, level int) (*chart.Chart, error) {
	if level > maxLevels {
		return nil, errTooMany
	}
	var own []*archive.BufferedFile
	held := map[string][]*archive.BufferedFile{}
	for _, f := range files {
		if rest, ok := strings.CutPrefix(f.Name, "charts/"); ok && path.Ext(rest) != ".prov" {
			name, inner, _ := strings.Cut(rest, "/")
			held[name] = append(held[name], &archive.BufferedFile{Name: inner, Data: f.Data})
			continue
		}
		if slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", "values.yaml"}, f.Name) {
			if err := yamldoc.CheckAliases(f.Data); err != nil {
				return nil, fmt.Errorf("%s %w", f.Name, err)
			}
		}
		own = append(own, f)
		_, _ = fmt.Fprintf(l.digest, "%d %q %x\n", level, f.Name, sha256.Sum256(f.Data)) // A hash takes anything.
	}
	c, err := loader.LoadFiles(own)
	if err != nil {
		return nil, errors.New(yamldoc.Fault(err))
	}
	for _, f := range slices.Concat(c.Templates, c.Files) {
		l.places[f] = placeOf(f.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		var dependency *chart.Chart
		switch {
		case strings.IndexAny(name, "_.") == 0:
			continue
		case path.Ext(name) == ".tgz":
			dependency, err = l.archive(held[name][0].Data, placeOf("charts/"+name), level+1)
		default:
			dependency, err = l.assemble(held[name], func(inner string) origin.Place { return placeOf(path.Join("charts", name, inner)) }, level+1)
		}
		if err != nil {
			return nil, fmt.Errorf("charts/%s: %w", name, err)
		}
		c.AddDependency(dependency)
	}
	return c, nil
}
