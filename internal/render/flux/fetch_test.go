package flux_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// serve returns the URL of a Git repository that has some files on the branch master.
func serve(t *testing.T, tree files) string {
	t.Helper()
	dir := write(t, t.TempDir(), tree)
	git(t, dir, "init -q -b master", "add -A", "commit -q -m first")
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	server := httptest.NewServer(http.StripPrefix("/team.git",
		&cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}))
	t.Cleanup(server.Close)
	return server.URL + "/team.git"
}

func TestAnotherRepositoryIsFetchedOnceAndFollowed(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	const theirs = "sourceRef: {kind: GitRepository, name: team}"
	url := serve(t, webChart().with("app/web.yaml", release("web", "chart: {spec: {chart: charts/web, "+theirs+"}}")).
		with("base/kustomization.yaml", "resources: [a.yaml]").with("base/a.yaml", configMap("remote", "a: base")))
	dir := bootstrapped(t, files{
		"clusters/dev/team.yaml": fluxSource("GitRepository", "team", "url: '"+url+"'") + kustomization("team", "path: app, "+theirs) + kustomization("own", ours+"path: own"),
		"own/kustomization.yaml": "resources: ['" + url + "//base?ref=master']",
		"app/decoy.yaml":         configMap("out", "a: decoy"),
	})
	renderCluster(t, dir).hasGaps("^not fetched", "^not fetched")
	for _, fetch := range []bool{true, false} {
		got := renderWith(t, source.Options{Fetch: fetch}, dir)
		got.hasGaps()
		assert.Contains(t, got.object("ConfigMap", "out"), "a:chart")
		assert.Contains(t, got.object("ConfigMap", "remote"), "base")
		assert.False(t, got.unit("web").Main().Local)
	}
}
