package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chartArchive(t *testing.T, version string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	require.NoError(t, files.AddFS(fstest.MapFS{"web/Chart.yaml": {Data: []byte("name: web\nversion: " + version)}}))
	require.NoError(t, files.Close())
	require.NoError(t, zipped.Close())
	return packed.Bytes()
}

// chartHome gives the test a home of its own, with some of Helm's files, and returns the cache.
func chartHome(t *testing.T, helmFiles map[string]string) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "HELM_CONFIG_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"XDG_CACHE_HOME", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG"} {
		t.Setenv(name, "")
	}
	for name, text := range helmFiles {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	cache, err := cacheFolder("charts")
	require.NoError(t, err)
	return cache
}

func chartStore(t *testing.T, o Options) *Store {
	s := NewStore(t.Context(), o)
	s.pause = 0
	return s
}

func cachedFiles(cache string) (names []string) {
	_ = filepath.WalkDir(cache, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return nil
	})
	return names
}

// chartFiles are those of a Helm repository at /charts and of a registry at /v2/charts, by path.
func chartFiles(t *testing.T) map[string][]byte {
	files := map[string][]byte{"/v2/charts/web/tags/list": []byte(`{"tags": ["1.0.0", "1.2.0_b1", "2.0.0-rc.1", "latest"]}`)}
	index := "entries:\n  web:\n"
	for _, version := range []string{"1.0.0", "1.2.0+b1", "2.0.0-rc.1"} {
		data := chartArchive(t, version)
		sum := fmt.Sprintf("%x", sha256.Sum256(data))
		index += fmt.Sprintf("  - {version: %s, digest: %q, urls: [web-%[1]s.tgz]}\n", version, sum)
		files["/charts/web-"+version+".tgz"], files["/v2/charts/web/blobs/sha256:"+sum] = data, data
		files["/v2/charts/web/manifests/"+strings.ReplaceAll(version, "+", "_")] = fmt.Appendf(nil,
			`{"schemaVersion": 2, "layers": [{"mediaType": %q, "digest": "sha256:%s", "size": %d}]}`, chartLayers[0], sum, len(data))
	}
	files["/charts/index.yaml"] = []byte(index)
	return files
}

// serveCharts serves chartFiles, except where intercept answers. It returns the two repositories' URLs.
func serveCharts(t *testing.T, intercept func(w http.ResponseWriter, r *http.Request, data []byte) bool) []string {
	files := chartFiles(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch data, ok := files[r.URL.Path]; {
		case intercept != nil && intercept(w, r, data):
		case !ok:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			_, _ = w.Write(data)
		}
	}))
	t.Cleanup(server.Close)
	return []string{server.URL + "/charts", server.Listener.Addr().String() + "/charts"}
}

func isArchive(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, ".tgz") || strings.Contains(r.URL.Path, "/blobs/")
}

func TestAChartIsFetchedOnceAndOnlyWhenAsked(t *testing.T) {
	var requests atomic.Int32
	chartHome(t, nil)
	for _, url := range serveCharts(t, func(http.ResponseWriter, *http.Request, []byte) bool { requests.Add(1); return false }) {
		requests.Store(0)
		_, err := chartStore(t, Options{}).Chart(url, "web", "1.0.0")
		require.ErrorIs(t, err, ErrNotFetched, "another repository's chart of that name does not count")
		require.Zero(t, requests.Load())

		var progress strings.Builder
		fetching := chartStore(t, Options{Fetch: true, Progress: &progress})
		for asked, want := range map[string]string{"1.0.0": "1.0.0", "1.x": "1.2.0+b1", "": "1.2.0+b1", ">=2.0.0-0": "2.0.0-rc.1"} {
			a, err := fetching.Chart(url, "web", asked)
			require.NoError(t, err, url)
			assert.Equal(t, chartArchive(t, want), a.Data, asked)
		}
		assert.Equal(t, 3, strings.Count(progress.String(), "fetching the chart"))

		requests.Store(0)
		_, err = chartStore(t, Options{Fetch: true}).Chart(url+"/", "web", "1.0.0")
		require.NoError(t, err)
		a, err := chartStore(t, Options{}).Chart(url, "web", "^1")
		require.NoError(t, err)
		assert.Equal(t, "1.2.0+b1", a.Version)
		assert.Zero(t, requests.Load())
	}
}

func TestAFolderOfChartsIsSearchedByNameAndVersion(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"web-v1.2.0.tgz", "web-1.10.0.tgz", "web-ui-3.0.0.tgz"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	s := chartStore(t, Options{Charts: dir})
	for asked, want := range map[string]string{"1.2.0": "web-v1.2.0.tgz", "*": "web-1.10.0.tgz", "~1.2": "web-v1.2.0.tgz"} {
		a, err := s.Chart("https://charts.example.com", "web", asked)
		require.NoError(t, err)
		assert.Equal(t, want, string(a.Data))
	}
	_, err := s.Chart("https://charts.example.com", "web", "3.0.0")
	assert.ErrorIs(t, err, ErrNotFetched)
	_, err = s.Chart("https://charts.example.com", "../web", "1.10.0")
	assert.ErrorContains(t, err, "name that no chart can have")
}

func TestAFailedDownloadIsTriedAgainAndLeavesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(http.ResponseWriter, []byte)
		tries  int32
	}{
		"unavailable": {func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusServiceUnavailable) }, 3},
		"forbidden":   {func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusForbidden) }, 1},
		"other bytes": {func(w http.ResponseWriter, data []byte) { _, _ = w.Write(bytes.ToUpper(data)[:len(data)]) }, 3},
		"cut short": {func(w http.ResponseWriter, data []byte) {
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:20])
		}, 3},
	} {
		var tries, failures atomic.Int32
		for _, url := range serveCharts(t, func(w http.ResponseWriter, r *http.Request, data []byte) bool {
			fails := isArchive(r) && tries.Add(1) <= failures.Load()
			if fails {
				c.answer(w, data)
			}
			return fails
		}) {
			cache := chartHome(t, nil)
			tries.Store(0)
			failures.Store(9)
			_, err := chartStore(t, Options{Fetch: true}).Chart(url, "web", "1.0.0")
			assert.ErrorIs(t, err, ErrUnreachable, name)
			assert.Equal(t, c.tries, tries.Load(), name, url)
			assert.Empty(t, cachedFiles(cache), name)

			tries.Store(0)
			failures.Store(c.tries - 1)
			_, err = chartStore(t, Options{Fetch: true}).Chart(url, "web", "1.0.0")
			assert.NoError(t, err, name)
			assert.Equal(t, []string{"web-1.0.0.tgz"}, cachedFiles(cache), name)
		}
	}
}

func TestWhatIsNoChartIsNotKept(t *testing.T) {
	for index, want := range map[string]string{
		"<html>Sign in</html>": "not that of a Helm repository",
		"entries: {web: [{version: 1.0.0, urls: [index.yaml]}]}":        "not a chart's archive",
		"entries: {web: [{version: 1.0.0}]}":                            "no URL",
		"entries: {web: [{version: 1.0.0, urls: ['file:///web.tgz']}]}": "unsupported protocol",
	} {
		cache := chartHome(t, nil)
		urls := serveCharts(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
			_, _ = w.Write([]byte(index))
			return true
		})
		_, err := chartStore(t, Options{Fetch: true}).Chart(urls[0], "web", "1.0.0")
		assert.ErrorContains(t, err, want)
		assert.Empty(t, cachedFiles(cache))
	}
}

func TestAVersionThatTheRepositoryLacksIsTheManifestsFault(t *testing.T) {
	chartHome(t, nil)
	for _, url := range serveCharts(t, nil) {
		for _, version := range []string{"9.0.0", "9.x"} {
			_, err := chartStore(t, Options{Fetch: true}).Chart(url, "web", version)
			assert.ErrorIs(t, err, errNoSuchChart)
			assert.NotErrorIs(t, err, ErrUnreachable)
		}
	}
}

func TestACredentialGoesOnlyToItsOwnHost(t *testing.T) {
	var leaked, redirected atomic.Int32
	elsewhere := serveCharts(t, func(_ http.ResponseWriter, r *http.Request, _ []byte) bool {
		if redirected.Add(1); r.Header.Get("Authorization") != "" {
			leaked.Add(1)
		}
		return false
	})
	urls := serveCharts(t, func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
		switch user, password, _ := r.BasicAuth(); {
		case user != "ci" || password != "hunter2":
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		case isArchive(r):
			http.Redirect(w, r, strings.TrimSuffix(elsewhere[0], "/charts")+r.URL.Path, http.StatusTemporaryRedirect)
		default:
			return false
		}
		return true
	})
	chartHome(t, nil)
	for i, login := range []string{"helm repo add", "helm registry login"} {
		_, err := chartStore(t, Options{Fetch: true}).Chart(urls[i], "web", "1.0.0")
		assert.ErrorContains(t, err, login)
	}
	chartHome(t, map[string]string{
		"repositories.yaml":    fmt.Sprintf("repositories: [{name: ours, url: '%s/', username: ci, password: hunter2, pass_credentials_all: true}]", urls[0]),
		"registry/config.json": fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, strings.TrimSuffix(urls[1], "/charts"), base64.StdEncoding.EncodeToString([]byte("ci:hunter2"))),
	})
	var progress strings.Builder
	s := chartStore(t, Options{Fetch: true, Progress: &progress})
	for _, url := range append(urls, "@ours", strings.Replace(urls[0], "//", "//ci:hunter2@", 1), elsewhere[0], elsewhere[1]) {
		_, err := s.Chart(url, "web", "1.0.0")
		require.NoError(t, err, url)
	}
	assert.NotZero(t, redirected.Load())
	assert.Zero(t, leaked.Load())
	assert.NotContains(t, progress.String(), "hunter2")
}

func TestARegistrysTokenServiceIsUsed(t *testing.T) {
	chartHome(t, nil)
	urls := serveCharts(t, func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
		switch {
		case r.URL.Path == "/token":
			_, _ = w.Write([]byte(`{"token": "anonymous"}`))
		case r.Header.Get("Authorization") != "Bearer anonymous":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			return false
		}
		return true
	})
	_, err := chartStore(t, Options{Fetch: true}).Chart("oci://"+strings.TrimSuffix(urls[1], "/charts"), "charts/web", "1.x")
	assert.NoError(t, err)
}
