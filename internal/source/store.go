package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

var (
	// ErrNotFetched is for a chart or a Git repository that is not in the cache, while Options.Fetch is off.
	ErrNotFetched = errors.New("is not fetched; run with --fetch")
	// ErrNoRevision is for a branch, tag or commit that a repository does not have.
	ErrNoRevision = errors.New("no such branch, tag or commit")
)

// Options say where a Store may look.
type Options struct {
	// Charts is a folder of NAME-VERSION.tgz, to use in place of the user's cache.
	Charts string
	// Fetch allows the use of the network.
	Fetch bool
	// Progress is told of each download. It may be nil.
	Progress io.Writer
}

// A Store has what a checkout refers to: its other revisions, other Git repositories, and charts. It opens each once,
// and is safe for concurrent use.
type Store struct {
	// ctx is that of the command. The readers of an fs.FS have no way to pass their own.
	ctx     context.Context
	stop    context.CancelFunc
	options Options
	// pause is the wait before the first retry of a download.
	pause time.Duration

	opened   memo.Cache
	children sync.WaitGroup
	printing sync.Mutex
}

// NewStore returns a Store whose work ends when ctx does.
func NewStore(ctx context.Context, o Options) *Store {
	s := &Store{options: o, pause: time.Second}
	s.ctx, s.stop = context.WithCancel(ctx)
	return s
}

// Close ends the Git processes. The Store's repositories cannot be read after it.
func (s *Store) Close() error {
	s.stop()
	s.children.Wait()
	return nil
}

// cacheFolder returns the folder in the user's cache for a kind of download. It may not exist.
func cacheFolder(kind string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for downloads (%w); set HOME or XDG_CACHE_HOME", err)
	}
	return filepath.Join(dir, "gitops-bridge", kind), nil
}

// progressf prints a line. Its arguments come from a repository, so start format with a word and quote them.
func (s *Store) progressf(format string, args ...any) {
	if s.options.Progress == nil {
		return
	}
	s.printing.Lock()
	defer s.printing.Unlock()
	_, _ = fmt.Fprintln(s.options.Progress, redact.URLs(fmt.Sprintf(format, args...))) // The download is good without it.
}

// A permanentError is one that another try would meet again.
type permanentError struct{ error }

func (p permanentError) Unwrap() error { return p.error }

// retry tries a download up to three times.
func (s *Store) retry(what string, download func() error) error {
	const tries = 3
	for try := 1; ; try++ {
		err := download()
		if err == nil || try == tries || s.ctx.Err() != nil || errors.As(err, &permanentError{}) {
			return err
		}
		s.progressf("retrying %q (%d of %d)", what, try+1, tries)
		select {
		case <-time.After(s.pause * time.Duration(try)):
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
}
