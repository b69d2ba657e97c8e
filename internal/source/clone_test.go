package source

import (
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A gitServer serves a checkout on loopback, unless its gate answers first.
type gitServer struct {
	checkout
	url, cache string
	requests   atomic.Int32
}

func newGitServer(t *testing.T, gate func(http.ResponseWriter, *http.Request) bool) *gitServer {
	s := &gitServer{checkout: newCheckout(t)}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.StripPrefix("/team/repo", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.requests.Add(1); gate == nil || gate(w, r) {
			backend.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(server.Close)
	s.url = server.URL + "/team/repo"
	s.cache, err = cacheFolder("git")
	require.NoError(t, err)
	return s
}

func (s *gitServer) cached() []os.DirEntry {
	entries, _ := os.ReadDir(s.cache)
	return entries
}

func TestCloneFillsTheCacheOnlyWithFetch(t *testing.T) {
	server := newGitServer(t, nil)
	first := server.commit("a.yaml", "first")
	server.git("tag", "--annotate", "--message=One", "v1.0.0")
	server.commit("a.yaml", "second")
	_, err := gitStore(t, Options{}).Clone(server.url, "")
	assert.ErrorIs(t, err, ErrNotFetched)
	assert.Zero(t, server.requests.Load())

	var progress strings.Builder
	revisions := map[string]string{"": "second", "trunk": "second", "v1.0.0": "first", "1.x": "first", first: "first", first[:8]: "first"}
	for _, fetch := range []bool{true, false} {
		server.requests.Store(0)
		s := gitStore(t, Options{Fetch: fetch, Progress: &progress})
		for revision, want := range revisions {
			repo, err := s.Clone(server.url, revision)
			require.NoError(t, err, revision)
			assert.Equal(t, want, textOf(t, repo, "a.yaml"), revision)
		}
		assert.Equal(t, fetch, server.requests.Load() > 0)
	}
	assert.Equal(t, len(revisions), strings.Count(progress.String(), "fetching "))

	server.commit("a.yaml", "third")
	s := gitStore(t, Options{Fetch: true})
	repo, err := s.Clone(server.url, "trunk")
	require.NoError(t, err)
	assert.Equal(t, "third", textOf(t, repo, "a.yaml"), "a branch moves")
	for _, revision := range []string{"gone", "--upload-pack=false", strings.Repeat("a", 40)} {
		_, err = s.Clone(server.url, revision)
		assert.ErrorIs(t, err, ErrNoRevision)
	}
	assert.Len(t, server.cached(), len(revisions))
}

func TestASubmoduleOfACloneIsRefusedByNameAndPassedByAWalk(t *testing.T) {
	server := newGitServer(t, nil)
	server.git("update-index", "--add", "--cacheinfo", "160000,"+server.commit("a.yaml", "first")+",theme")
	server.git("commit", "--message=Change")
	repo, err := gitStore(t, Options{Fetch: true}).Clone(server.url, "")
	require.NoError(t, err)
	assert.NoError(t, fs.WalkDir(repo.FS, ".", func(_ string, _ fs.DirEntry, err error) error { return err }))
	assert.ErrorIs(t, repo.Find("theme"), errSubmodule)
	_, err = fs.ReadFile(repo.FS, "theme/a.yaml")
	assert.ErrorIs(t, err, errSubmodule)
}

func TestCloneRetriesAndLeavesNothingOfAFailure(t *testing.T) {
	var failures atomic.Int32
	server := newGitServer(t, func(w http.ResponseWriter, r *http.Request) bool {
		// The list of refs gets through, so that the download has begun.
		if r.Method == http.MethodPost && r.ContentLength > 0 && failures.Load() != 0 {
			if entries, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "*/git/.fetching-*/objects")); len(entries) > 0 {
				failures.Add(-1)
				w.WriteHeader(http.StatusBadGateway)
				return false
			}
		}
		return true
	})
	server.commit("a.yaml", "first")
	failures.Store(-1)
	withPassword := strings.Replace(server.url, "://", "://me:hunter2@", 1)
	var progress strings.Builder
	_, err := gitStore(t, Options{Fetch: true, Progress: &progress}).Clone(withPassword, "")
	require.ErrorContains(t, err, "502")
	assert.Contains(t, progress.String(), "(3 of 3)")
	assert.NotContains(t, err.Error()+progress.String(), "hunter2")
	assert.Empty(t, server.cached())

	failures.Store(2)
	repo, err := gitStore(t, Options{Fetch: true}).Clone(withPassword, "")
	require.NoError(t, err)
	assert.Equal(t, "first", textOf(t, repo, "a.yaml"))
	assert.NotContains(t, repo.Place("a.yaml", 1).Where(), "hunter2")
}

func TestCloneUsesTheUsersCredentials(t *testing.T) {
	server := newGitServer(t, func(w http.ResponseWriter, r *http.Request) bool {
		if _, password, _ := r.BasicAuth(); password == "hunter2" {
			return true
		}
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
		return false
	})
	server.commit("a.yaml", "first")
	t.Setenv("GIT_ASKPASS", "")
	_, err := gitStore(t, Options{Fetch: true}).Clone(server.url, "")
	assert.ErrorContains(t, err, "cannot be fetched")

	home := checkout{t, os.Getenv("HOME")}
	home.write(".git-credentials", strings.Replace(strings.TrimSuffix(server.url, "/team/repo"), "://", "://me:hunter2@", 1)+"\n")
	home.write(".gitconfig", "[credential]\nhelper = store\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home.dir, ".gitconfig"))
	_, err = gitStore(t, Options{Fetch: true}).Clone(server.url, "")
	assert.NoError(t, err)
}

func TestAURLNeitherRunsAProgramNorReadsAFile(t *testing.T) {
	private := newCheckout(t)
	private.commit("a.yaml", "first")
	local := private.dir
	server := newGitServer(t, func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, "file://"+local+"/.git/info/refs", http.StatusFound)
		return false
	})
	ran := filepath.Join(t.TempDir(), "ran")
	s := gitStore(t, Options{Fetch: true})
	for _, url := range []string{
		local, "file://" + local, "../repo", "", "ext::touch " + ran, "fd::0", "--upload-pack=touch " + ran,
		"ssh://-oProxyCommand=touch%20" + ran + "/x", "-oProxyCommand=x@127.0.0.1:y", "git@127.0.0.1:-x", "http://127.0.0.1/a\nb",
	} {
		_, err := s.Clone(url, "")
		assert.ErrorIs(t, err, ErrBadURL, url)
	}
	_, err := s.Clone(server.url, "")
	assert.ErrorContains(t, err, "cannot be fetched")
	assert.NoFileExists(t, ran)
	assert.Empty(t, server.cached())
	for _, url := range []string{"https://example.com/a/b.git", "git@example.com:a/b.git", "ssh://git@example.com:2222/~a/b", "https://me:t%2Fn@example.com/My%20Project/_git/b"} {
		_, err := gitStore(t, Options{}).Clone(url, "")
		assert.ErrorIs(t, err, ErrNotFetched, url)
	}
}
