package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/process"
)

// BuildVariable names the environment variable that, set to 1, skips the user's own Pulumi and the official downloads.
const BuildVariable = "GITOPS_BRIDGE_BUILD_TOOLS"

// A Cache is a folder of installed tools. Any number of processes may use it at once.
type Cache struct {
	dir string

	mu       sync.Mutex // guards progress
	progress io.Writer
}

// NewCache returns the cache in dir, which reports slow work to progress.
func NewCache(dir string, progress io.Writer) *Cache {
	return &Cache{dir: dir, progress: progress}
}

// UserCache returns the cache in [UserDir].
func UserCache(progress io.Writer) (*Cache, error) {
	dir, err := UserDir("tools")
	return NewCache(dir, progress), err
}

// UserDir returns a path in our part of the user's cache folder.
func UserDir(elem ...string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("the sandbox needs a cache folder: %w", err)
	}
	return filepath.Join(append([]string{dir, "gitops-bridge"}, elem...)...), nil
}

// A cacheEntry is one folder of the cache, and the way to fill it.
type cacheEntry struct {
	name string
	// recipe is all that the content depends on. A new recipe gets a new folder.
	recipe string
	// activity completes the sentence "Now ...".
	activity string
	// minutes is about how long that takes on two cores, where it is long.
	minutes int
	needs   []prerequisite
	// files are in the scratch folder when install begins.
	files   map[string][]byte
	install func(ctx context.Context, j installJob) error
}

func (c *Cache) path(e cacheEntry) string {
	sum := sha256.Sum256([]byte(e.recipe))
	return filepath.Join(c.dir, fmt.Sprintf("%s-%x", e.name, sum[:5]))
}

// An entry is filled in place, as a conda environment cannot be moved. This file says that it is whole.
func (c *Cache) completeMarker(e cacheEntry) string { return filepath.Join(c.path(e), ".complete") }

func (c *Cache) installed(e cacheEntry) bool {
	_, err := os.Stat(c.completeMarker(e))
	return err == nil
}

// ensure fills an entry unless that has been done, and returns its folder.
func (c *Cache) ensure(ctx context.Context, e cacheEntry) (string, error) {
	dir := c.path(e)
	if c.installed(e) {
		return dir, nil
	}
	if err := c.checkPrerequisites(e); err != nil {
		return "", err
	}
	unlock, err := process.Lock(ctx, dir+".lock", func() { c.progressf("Waiting for another process, which is %s", e.activity) })
	if err != nil {
		return "", err
	}
	defer unlock()
	if c.installed(e) {
		return dir, nil
	}

	j := installJob{dir: dir, scratch: dir + ".scratch", log: dir + ".log"}
	// An attempt that was killed may have left files, and even a compiler that still writes them.
	if err := errors.Join(process.Sweep(j.sessionsDir()), os.RemoveAll(j.scratch), os.RemoveAll(dir), os.MkdirAll(j.scratch, 0o700), writeFiles(j.scratch, e.files)); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(j.scratch) }()

	done := c.startProgress(e)
	err = e.install(ctx, j)
	done(err)
	if err != nil {
		return "", fmt.Errorf("%s: %w", e.activity, err)
	}
	return dir, os.WriteFile(c.completeMarker(e), nil, 0o600)
}

// startProgress reports that some work has begun, and that it goes on until done is called.
func (c *Cache) startProgress(e cacheEntry) (done func(error)) {
	began := time.Now()
	elapsed := func() time.Duration { return time.Since(began).Round(time.Second) }
	if e.minutes > 0 {
		c.progressf("Now %s (first run only; about %d minutes on two cores)", e.activity, e.minutes)
	} else {
		c.progressf("Now %s (first run only)", e.activity)
	}
	stop := make(chan struct{})
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(30 * time.Second):
				c.progressf("  still %s (%s)", e.activity, elapsed())
			}
		}
	}()
	return func(err error) {
		stop <- struct{}{}
		if err == nil {
			c.progressf("  finished %s (%s)", e.activity, elapsed())
		}
	}
}

func (c *Cache) progressf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

// An installJob is one attempt to fill an entry.
type installJob struct {
	// dir is the folder to make.
	dir string
	// scratch is removed afterwards.
	scratch string
	log     string
}

func (j installJob) sessionsDir() string { return filepath.Join(j.scratch, ".processes") }

// run runs an installer in the user's own environment, which has their proxies and mirrors, plus env.
func (j installJob) run(ctx context.Context, dir string, env []string, program string, args ...string) error {
	log, err := os.Create(j.log)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append(cmd.Environ(), env...)
	err = process.Run(j.sessionsDir(), cmd)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return process.WithLog(fmt.Errorf("%s: %w", filepath.Base(program), err), j.log)
	}
	return nil
}
