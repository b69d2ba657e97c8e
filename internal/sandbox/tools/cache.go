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

// An entry is one folder of the cache, and the way to fill it.
type entry struct {
	name string
	// recipe is all that the content depends on. A new recipe gets a new folder.
	recipe string
	// doing completes the sentence "Now ...".
	doing string
	// minutes is about how long that takes on two cores, where it is long.
	minutes int
	needs   []prerequisite
	fill    func(ctx context.Context, j job) error
}

func (c *Cache) path(e entry) string {
	sum := sha256.Sum256([]byte(e.recipe))
	return filepath.Join(c.dir, fmt.Sprintf("%s-%x", e.name, sum[:5]))
}

// An entry is filled in place, as a conda environment cannot be moved. This file says that it is whole.
func (c *Cache) marker(e entry) string { return filepath.Join(c.path(e), ".complete") }

func (c *Cache) has(e entry) bool {
	_, err := os.Stat(c.marker(e))
	return err == nil
}

// ensure fills an entry unless that has been done, and returns its folder.
func (c *Cache) ensure(ctx context.Context, e entry) (string, error) {
	dir := c.path(e)
	if c.has(e) {
		return dir, nil
	}
	if err := c.check(e); err != nil {
		return "", err
	}
	unlock, err := process.Lock(ctx, dir+".lock", func() { c.sayf("Waiting for another process, which is %s", e.doing) })
	if err != nil {
		return "", err
	}
	defer unlock()
	if c.has(e) {
		return dir, nil
	}

	j := job{dir: dir, scratch: dir + ".scratch", log: dir + ".log"}
	// An attempt that was killed may have left files, and even a compiler that still writes them.
	if err := errors.Join(process.Sweep(j.records()), os.RemoveAll(j.scratch), os.RemoveAll(dir), os.MkdirAll(j.scratch, 0o700)); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(j.scratch) }()

	done := c.announce(e)
	err = e.fill(ctx, j)
	done(err)
	if err != nil {
		return "", fmt.Errorf("%s: %w", e.doing, err)
	}
	return dir, os.WriteFile(c.marker(e), nil, 0o600)
}

// announce reports that some work has begun, and that it goes on until done is called.
func (c *Cache) announce(e entry) (done func(error)) {
	began := time.Now()
	elapsed := func() time.Duration { return time.Since(began).Round(time.Second) }
	if e.minutes > 0 {
		c.sayf("Now %s (first run only; about %d minutes on two cores)", e.doing, e.minutes)
	} else {
		c.sayf("Now %s (first run only)", e.doing)
	}
	stop := make(chan struct{})
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(30 * time.Second):
				c.sayf("  still %s (%s)", e.doing, elapsed())
			}
		}
	}()
	return func(err error) {
		stop <- struct{}{}
		if err == nil {
			c.sayf("  finished %s (%s)", e.doing, elapsed())
		}
	}
}

func (c *Cache) sayf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = fmt.Fprintf(c.progress, format+"\n", args...)
}

// A job is one attempt to fill an entry.
type job struct {
	// dir is the folder to make.
	dir string
	// scratch is removed afterwards.
	scratch string
	log     string
}

func (j job) records() string { return filepath.Join(j.scratch, ".processes") }

// run runs an installer in the user's own environment, which has their proxies and mirrors, plus env.
func (j job) run(ctx context.Context, dir string, env []string, program string, args ...string) error {
	log, err := os.Create(j.log)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append(cmd.Environ(), env...)
	err = process.Run(j.records(), cmd)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return process.WithLog(fmt.Errorf("%s: %w", filepath.Base(program), err), j.log)
	}
	return nil
}
