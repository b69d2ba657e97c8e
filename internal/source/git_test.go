package source

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

type checkout struct {
	*testing.T
	dir string
}

func newCheckout(t *testing.T, initArgs ...string) checkout {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	c := checkout{t, t.TempDir()}
	c.git(append([]string{"init", "--initial-branch=trunk"}, initArgs...)...)
	return c
}

func (c checkout) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", c.dir, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...).CombinedOutput()
	require.NoError(c, err, string(out))
	return strings.TrimSpace(string(out))
}

func (c checkout) write(name, text string) {
	require.NoError(c, os.MkdirAll(filepath.Dir(filepath.Join(c.dir, name)), 0o700))
	require.NoError(c, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600))
}

// commit writes a file, and returns the commit of all that is there.
func (c checkout) commit(name, text string) string {
	c.write(name, text)
	c.git("add", "--all")
	c.git("commit", "--message=Change")
	return c.git("rev-parse", "HEAD")
}

func (c checkout) open(folder string) *Repository {
	repo, err := Open(filepath.Join(c.dir, folder))
	require.NoError(c, err)
	c.Cleanup(func() { assert.NoError(c, repo.Close()) })
	return repo
}

func gitStore(t *testing.T, o Options) *Store {
	s := NewStore(t.Context(), o)
	s.pause = 0
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func textOf(t *testing.T, repo *Repository, name string) string {
	content, err := fs.ReadFile(repo.FS, name)
	require.NoError(t, err)
	return string(content)
}

func TestTagsAndCommitsComeFromGitAndBranchesFromTheWorkTree(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		c := newCheckout(t, "--object-format="+format)
		first := c.commit("sub/a.yaml", "first")
		c.git("tag", "--annotate", "--message=One", "v1.2.0")
		c.git("branch", "release")
		c.git("update-ref", "refs/remotes/origin/team/x", "HEAD")
		c.commit("sub/a.yaml", "second")
		c.git("tag", "v1.10.0")
		c.write("sub/a.yaml", "edited")
		s, repo := gitStore(t, Options{}), c.open("sub")
		for revision, want := range map[string]string{
			"": "edited", "HEAD": "edited", "trunk": "edited", "release": "edited", "team/x": "edited", "main": "edited", "refs/heads/gone": "edited",
			"v1.2.0": "first", "refs/tags/v1.2.0": "first", first: "first", first[:9]: "first", "1.*": "second", "<1.10.0": "first",
		} {
			at, err := s.At(repo, revision)
			require.NoError(t, err, revision)
			assert.Equal(t, want, textOf(t, at, "a.yaml"), revision)
		}
		for _, revision := range []string{"v3", "1.2.0", "2.*", "HEAD~1", ":/Change", "--all", "abcdef123"} {
			at, err := s.At(repo, revision)
			assert.ErrorIs(t, err, ErrNoRevision, revision)
			assert.Same(t, repo, at)
		}
	}
}

func TestARevisionIsConfinedLikeACheckout(t *testing.T) {
	c := newCheckout(t)
	c.write("outside.yaml", "outside")
	c.write("top/real/a.yaml", "a")
	c.write("top/real.yaml", "b")
	c.write("top/large.txt", strings.Repeat("x", yamldoc.MaxSize+1))
	for name, target := range map[string]string{"folder": "real", "real/up.yaml": "../real.yaml", "out": "../outside.yaml", "absolute": filepath.Join(c.dir, "outside.yaml"), "circle": "circle"} {
		require.NoError(t, os.Symlink(target, filepath.Join(c.dir, "top", name)))
	}
	now := c.open("top")
	then, err := gitStore(t, Options{}).At(now, c.commit("top/real/.hidden", ""))
	require.NoError(t, err)
	for _, repo := range []*Repository{now, then} {
		for _, name := range []string{"out", "absolute", "circle", "../outside.yaml", "large.txt", "real"} {
			_, err := fs.ReadFile(repo.FS, name)
			assert.Error(t, err, name)
			assert.NotErrorIs(t, err, fs.ErrNotExist, name)
		}
		assert.Equal(t, "b", textOf(t, repo, "folder/up.yaml"))
		assert.ErrorIs(t, repo.Find("real/none"), fs.ErrNotExist)
	}
	folder, err := fs.Sub(then.FS, "real")
	require.NoError(t, err)
	assert.NoError(t, fstest.TestFS(folder, "a.yaml", "up.yaml", ".hidden"))
}

func TestEveryReaderGetsTheSameText(t *testing.T) {
	c := newCheckout(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("kind: Pod\n")
	require.NoError(t, err)
	c.write("wide.yaml", wide)
	c.write("wide.bin", wide)
	c.write("marked.json", "\ufeff{}")
	c.write("aliases.yaml", "a: &a [*a]")
	c.write("committed-with-crlf.txt", "a\r\n")
	c.write(".gitattributes", "*.bat -text\n")
	id := c.commit("a.txt", "a\n")
	c.git("config", "core.autocrlf", "true")
	c.write("a.txt", "a\r\n")
	c.write("new.txt", "a\r\n")
	c.write("new.bat", "a\r\n")
	now := c.open(".")
	then, err := gitStore(t, Options{}).At(now, id)
	require.NoError(t, err)
	for _, repo := range []*Repository{now, then} {
		for name, want := range map[string]string{"wide.yaml": "kind: Pod\n", "wide.bin": wide, "marked.json": "{}", "a.txt": "a\n", "committed-with-crlf.txt": "a\r\n"} {
			assert.Equal(t, want, textOf(t, repo, name), name)
		}
		_, err := fs.ReadFile(repo.FS, "aliases.yaml")
		assert.ErrorIs(t, err, yamldoc.ErrAliases)
	}
	assert.Equal(t, "a\n", textOf(t, now, "new.txt"))
	assert.Equal(t, "a\r\n", textOf(t, now, "new.bat"))
}

func TestAPartialCloneDownloadsOnlyWithFetchAndSaysSo(t *testing.T) {
	origin, c := newCheckout(t), checkout{t, t.TempDir()}
	origin.commit("a.yaml", "first")
	origin.commit("a.yaml", "second")
	origin.git("config", "uploadpack.allowFilter", "true")
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	c.git("clone", "--filter=blob:none", "file://"+origin.dir, ".")
	assert.Equal(t, []string{"file://" + origin.dir}, c.open(".").Remotes())
	for _, fetch := range []bool{false, true} {
		var progress strings.Builder
		commit, err := gitStore(t, Options{Fetch: fetch, Progress: &progress}).Resolve(c.dir, "HEAD~")
		require.NoError(t, err)
		content, _ := fs.ReadFile(commit.Files(), "a.yaml")
		if fetch {
			assert.Equal(t, "first", string(content))
			assert.Contains(t, progress.String(), "fetching files that the clone")
		} else {
			assert.ErrorContains(t, commit.Lacks(), "a.yaml, as it was, is not in this clone: in a partial clone run with --fetch")
		}
	}
}

func TestChangedFilesGoByContent(t *testing.T) {
	c := newCheckout(t)
	for _, name := range []string{"outside", "sub/touched", "sub/edited", "sub/gone"} {
		c.write(name, "old")
	}
	c.commit(".gitignore", "ignored\n")
	for name, text := range map[string]string{"outside": "new", "sub/touched": "old", "sub/edited": "new", "sub/untracked": "new", "sub/ignored": "new"} {
		c.write(name, text)
	}
	require.NoError(t, os.Remove(filepath.Join(c.dir, "sub/gone")))
	commit, err := gitStore(t, Options{}).Resolve(c.dir, "HEAD")
	require.NoError(t, err)
	changed, err := commit.Changed(c.open("sub"))
	require.NoError(t, err)
	assert.Equal(t, []string{"edited", "gone", "untracked"}, changed)
}

func FuzzParseTree(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("i", 20) + "40000 ..\x00" + strings.Repeat("i", 20) + "120000 .GIT\x00" + strings.Repeat("i", 20)))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, _ := parseTree(content, 20)
		for _, entry := range entries {
			assert.NotContains(t, []string{"", ".", "..", ".git"}, strings.ToLower(entry.name))
			assert.NotContains(t, entry.name, "/")
		}
	})
}
