package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

const (
	// Git's other transports read local files, or run the program that the URL names.
	remoteProtocols = "https:http:ssh:git"
	cloneTimeout    = 10 * time.Minute
)

// ErrBadURL is for what names no Git server.
var ErrBadURL = errors.New("is not the address of a Git server; write https://HOST/PATH, ssh://HOST/PATH or USER@HOST:PATH")

// No user, host or path can start with a dash, which ssh or the server would take for an option.
var remoteURL = regexp.MustCompile(`^(?:(?:https?|ssh|git)://(?:\w[^\s/@]*@)?(?:\w[\w.-]*|\[[0-9a-fA-F:]+\])(?::\d+)?/|\w[\w.-]*@\w[\w.-]*:)[\w~./][^\s\x00-\x1f]*$`)

// Clone returns another Git repository at a branch, a tag, a range of versions or a commit. With Options.Fetch it
// brings the cache up to date first, with the user's own Git settings and credentials. Without, it returns what was
// fetched last, or ErrNotFetched. An error reads on from the repository's name.
func (s *Store) Clone(url, revision string) (*Repository, error) {
	url, revision = strings.TrimSpace(url), cmp.Or(revision, "HEAD")
	if !remoteURL.MatchString(url) {
		return nil, ErrBadURL
	}
	type cloneKey string
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")+"\x00"+revision)))[:32]
	return memo.Try(&s.opened, cloneKey(name), func() (*Repository, error) {
		cache, err := cacheFolder("git")
		if err != nil {
			return nil, err
		}
		c := clone{s, git{dir: filepath.Join(cache, name), bare: true}, url, revision}
		id := c.cached()
		if s.options.Fetch && (id == "" || !strings.HasPrefix(id, revision) || !isAbbreviation(revision)) {
			s.progressf("fetching %q at %q", url, revision)
			if err := s.retry(url, func() error { return c.update(id) }); err != nil {
				return nil, fmt.Errorf("cannot be fetched: %w", err)
			}
			id = c.cached()
		}
		if id == "" {
			return nil, ErrNotFetched
		}
		label := hostAndPath(url) + "@" + revision
		repo, err := s.commit(c.git, id).folder(&Repository{Dir: label, IsCheckout: true, url: url}, ".")
		if err == nil {
			repo.Revision = revision
		}
		return repo, err
	})
}

// A clone is a bare repository of the cache, whose HEAD is one revision of a URL.
type clone struct {
	store *Store
	git
	url, revision string
}

// cached returns the commit that the cache has, or "".
func (c clone) cached() string {
	head, _ := os.ReadFile(filepath.Join(c.dir, "HEAD")) // Then nothing is cached.
	if id := strings.TrimSpace(string(head)); isCommitID(id) {
		return id
	}
	return ""
}

// update fetches the revision, unless it is still the cached commit. The cache changes only once all has arrived.
func (c clone) update(cached string) error {
	ctx, cancel := context.WithTimeout(c.store.ctx, cloneTimeout)
	defer cancel()
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o700); err != nil {
		return permanentError{err}
	}
	scratch, err := os.MkdirTemp(filepath.Dir(c.dir), ".fetching-")
	if err != nil {
		return permanentError{err}
	}
	defer func() { _ = os.RemoveAll(scratch) }() // After a success it has been moved.
	g := git{dir: scratch, bare: true, protocols: remoteProtocols}
	online := func(args ...string) (string, error) {
		return g.run(ctx, append([]string{"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"}, args...)...)
	}
	fetch := func(args ...string) error {
		_, err := online(append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}, args...)...)
		return err
	}

	listing, err := online("ls-remote", "--", c.url)
	if err != nil {
		return err
	}
	all := parseRefs(listing)
	ref := all.find(c.revision)
	switch {
	case ref == "" && !isAbbreviation(c.revision):
		return permanentError{ErrNoRevision}
	case ref != "" && all[ref] == cached:
		return nil
	}
	format := "sha1"
	if len(cmp.Or(all[ref], all["HEAD"])) == 64 {
		format = "sha256"
	}
	if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return permanentError{err}
	}
	wanted := "refs/fetched"
	if ref != "" {
		// A server of plain files cannot cut the history short.
		if err = fetch("--depth=1", "--", c.url, ref+":"+wanted); err != nil {
			err = fetch("--", c.url, ref+":"+wanted)
		}
	} else if wanted = c.revision; !isCommitID(wanted) || fetch("--depth=1", "--", c.url, wanted) != nil {
		// Only the history can say what an abbreviation stands for, and not every server sends a commit by its ID.
		err = fetch("--", c.url, heads+"*:"+heads+"*", tags+"*:"+tags+"*")
	}
	if err != nil {
		return err
	}
	id := g.commit(ctx, wanted)
	if id == "" {
		return permanentError{cmp.Or(ctx.Err(), ErrNoRevision)}
	}
	if err := errors.Join(os.WriteFile(filepath.Join(scratch, "HEAD"), []byte(id+"\n"), 0o600), os.RemoveAll(c.dir)); err != nil {
		return permanentError{err}
	}
	if err := os.Rename(scratch, c.dir); err != nil && c.cached() == "" { // Another run may have been quicker.
		return permanentError{err}
	}
	return nil
}
