package sandbox

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/chartserver"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestAFetchedChartIsInstalledAndServedForItsRepositoryAlone(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	require.NoError(t, files.AddFS(fstest.MapFS{"argo-cd/Chart.yaml": {Data: []byte("{apiVersion: v2, name: argo-cd, version: 1.0.0}")}}))
	require.NoError(t, files.Close())
	require.NoError(t, zipped.Close())
	repository := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"charts/index.yaml": {Data: []byte("{apiVersion: v1, entries: {argo-cd: [{name: argo-cd, version: 1.0.0, urls: [a.tgz]}]}}")},
		"charts/a.tgz":      {Data: archive.Bytes()},
	}))
	defer repository.Close()
	var said bytes.Buffer
	s := &Sandbox{dir: supervisor.Dir(t.TempDir()), progress: &said, tools: tools.Set{ArgoCDChart: "local"}}
	chart := func(fetch bool, version string) string {
		s.charts.Fetch = fetch
		file, err := s.argoCDChart(t.Context(), argocd.Spec{Repository: repository.URL + "/charts/", Chart: "argo-cd", Version: version})
		require.NoError(t, err)
		return file
	}

	assert.Equal(t, "local", chart(false, "1.0.0"))
	assert.Regexp(t, "argo-cd 1.0.0 .* run with --fetch", said.String())
	assert.Equal(t, "local", chart(true, "2.0.0"))
	fetched := chart(true, "1.0.0")
	assert.Equal(t, fetched, chart(false, "1.0.0"))
	installed, err := os.ReadFile(fetched)
	require.NoError(t, err)
	assert.Equal(t, archive.Bytes(), installed)

	cache, err := s.ChartCache()
	require.NoError(t, err)
	for path, status := range map[string]int{"/charts/argo-cd-1.0.0.tgz": http.StatusOK, "/other/argo-cd-1.0.0.tgz": http.StatusNotFound} {
		answer := httptest.NewRecorder()
		chartserver.New(cache, http.NotFoundHandler()).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, repository.URL+path, nil))
		assert.Equal(t, status, answer.Code, path)
	}

	// An Application's chart is fetched too, here into a folder that is not there yet.
	wanted, folder := argoSource{repository.URL + "/charts", "argo-cd", "1.x"}, filepath.Join(t.TempDir(), "new")
	assert.ErrorIs(t, wanted.obstacle(source.NewStore(t.Context(), source.Options{Charts: folder})), source.ErrNotFetched)
	assert.NoError(t, wanted.obstacle(source.NewStore(t.Context(), source.Options{Charts: folder, Fetch: true})))
	assert.FileExists(t, filepath.Join(folder, "argo-cd-1.0.0.tgz"))
}
