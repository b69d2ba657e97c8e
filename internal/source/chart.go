package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// ErrUnreachable is for a chart that may exist, but that could not be downloaded.
var ErrUnreachable = errors.New("could not be fetched")

// maxArchive is what Helm lets an archive unpack to.
const maxArchive = 100 << 20

// An Archive is a packaged chart.
type Archive struct {
	Name, Version string
	Data          []byte
	// Cache has what is made of Data.
	Cache memo.Cache
}

// A chartRequest names a chart. Its repository has a scheme, or is @ and the name of one of the user's.
type chartRequest struct{ repository, name, version string }

var chartName = regexp.MustCompile(`^\w[\w.+-]*$`)

// Chart returns a chart of a Helm repository or, for a URL with oci:// or no scheme, of a registry. version is a version, a
// range, a tag, a digest, or empty for the latest. A range is resolved against the repository with Options.Fetch, and else
// against what is at hand. A nil Store has no chart.
func (s *Store) Chart(repoURL, name, version string) (*Archive, error) {
	r := newChartRequest(repoURL, name, version)
	if s == nil {
		return nil, fmt.Errorf("%s %w", r, ErrNotFetched)
	}
	return memo.Try(&s.opened, r, func() (*Archive, error) {
		a, err := s.findChart(r)
		if err != nil {
			return nil, fmt.Errorf("%s %w", r, err)
		}
		return a, nil
	})
}

func newChartRequest(repository, name, version string) chartRequest {
	repository = strings.TrimRight(strings.TrimSpace(repository), "/")
	if alias, ok := strings.CutPrefix(repository, "alias:"); ok {
		repository = "@" + alias
	} else if !strings.Contains(repository, "://") && !strings.HasPrefix(repository, "@") {
		repository = "oci://" + repository
	}
	if folder := path.Dir(name); strings.HasPrefix(repository, "oci://") && folder != "." {
		repository, name = repository+"/"+folder, path.Base(name)
	}
	return chartRequest{repository, name, strings.TrimSpace(version)}
}

func (r chartRequest) String() string {
	return fmt.Sprintf("the chart %s of %s", strings.TrimSpace(r.name+" "+r.version), r.shownRepository())
}

// shownRepository leaves out the query, which may be a token.
func (r chartRequest) shownRepository() string {
	address, _, _ := strings.Cut(r.repository, "?")
	return redact.Text(address)
}

// isExact reports a version that names one chart for good.
func (r chartRequest) isExact() bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(r.version, "v"))
	return err == nil || strings.HasPrefix(r.version, "sha256:")
}

// choose returns the version that is asked for, as Helm does: the same text, or else the highest that fits.
func (r chartRequest) choose(versions []string) (chosen string, ok bool) {
	wanted, err := semver.NewConstraint(cmp.Or(r.version, "*"))
	var highest *semver.Version
	for _, text := range versions {
		if text == r.version {
			return text, true
		}
		if v, bad := semver.NewVersion(text); err == nil && bad == nil && wanted.Check(v) && (highest == nil || v.GreaterThan(highest)) {
			highest, chosen = v, text
		}
	}
	return chosen, highest != nil
}

// chooseOrExplain is choose among all that a repository has.
func (r chartRequest) chooseOrExplain(versions []string) (string, error) {
	if version, ok := r.choose(versions); ok {
		return version, nil
	}
	if latest, ok := (chartRequest{}).choose(versions); ok {
		return "", fmt.Errorf("%w, whose latest is %s; correct the version", errNoSuchChart, latest)
	}
	return "", fmt.Errorf("%w; correct its name", errNoSuchChart)
}

func (s *Store) findChart(r chartRequest) (*Archive, error) {
	if !chartName.MatchString(r.name) {
		return nil, errors.New("has a name that no chart can have; correct it")
	}
	cache, err := s.options.ChartCache()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFetched, err)
	}
	folder := cache.folder(r.repository)
	kept, err := keptVersions(folder, r.name)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	switch version, ok := r.choose(kept); {
	case ok && (r.isExact() || !s.options.Fetch):
		return s.readChart(folder, r.name, version)
	case !s.options.Fetch:
		return nil, ErrNotFetched
	}
	version, err := s.fetchChart(r, folder)
	if errors.Is(err, errNoSuchChart) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return s.readChart(folder, r.name, version)
}

// fetchChart puts a chart in a folder, whole or not at all, and returns its version.
func (s *Store) fetchChart(r chartRequest, folder string) (string, error) {
	repository, err := s.openChartRepository(r.repository)
	if err != nil {
		return "", err
	}
	version, err := repository.resolve(r)
	if err != nil {
		return "", err
	}
	if !chartName.MatchString(strings.TrimPrefix(version, "sha256:")) {
		return "", fmt.Errorf("%w, since no chart can have that version", errNoSuchChart)
	}
	type downloadKey string
	file := archiveFile(folder, r.name, version)
	// Several ranges may come to one version.
	return memo.Try(&s.opened, downloadKey(file), func() (string, error) {
		if _, err := os.Stat(file); err == nil && (chartRequest{version: version}).isExact() {
			return version, nil
		}
		s.progressf("fetching the chart %q from %q", r.name+" "+version, r.shownRepository())
		data, err := repository.download(r.name, version)
		if err != nil {
			return "", err
		}
		return version, atomicfile.Write(file, data, 0o644)
	})
}

// archiveFile writes a digest's colon as a dash, since Windows allows none.
func archiveFile(folder, name, version string) string {
	return filepath.Join(folder, name+"-"+strings.ReplaceAll(version, ":", "-")+".tgz")
}

func keptVersions(folder, name string) (versions []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		rest, isOwn := strings.CutPrefix(entry.Name(), name+"-")
		if version, isArchive := strings.CutSuffix(rest, ".tgz"); isOwn && isArchive {
			versions = append(versions, strings.Replace(version, "sha256-", "sha256:", 1))
		}
	}
	return versions, err
}

func (s *Store) readChart(folder, name, version string) (*Archive, error) {
	type archiveKey string
	file := archiveFile(folder, name, version)
	return memo.Try(&s.opened, archiveKey(file), func() (*Archive, error) {
		f, err := os.Open(file)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
		defer func() { _ = f.Close() }()
		data, err := readAtMost(f, maxArchive)
		if err != nil {
			return nil, fmt.Errorf("cannot be read from %s: %w", file, err)
		}
		return &Archive{Name: name, Version: version, Data: data}, nil
	})
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, permanentError{fmt.Errorf("it is larger than %d MiB", limit>>20)}
	}
	return data, err
}
