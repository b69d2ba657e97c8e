package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A ChartCache is where a Store keeps charts. Another process can read it, whatever its own home folder.
type ChartCache struct {
	Dir string
	// ByRepository says that each repository has a folder in Dir.
	ByRepository bool
}

// A KeptChart is an archive in a ChartCache.
type KeptChart struct{ Name, Version, File string }

// ChartCache returns the folder of Options.Charts, or else the user's cache.
func (o Options) ChartCache() (ChartCache, error) {
	if o.Charts != "" {
		return ChartCache{Dir: o.Charts}, nil
	}
	dir, err := cacheFolder("charts")
	return ChartCache{dir, true}, err
}

func (c ChartCache) folder(repository string) string {
	if !c.ByRepository {
		return c.Dir
	}
	sum := sha256.Sum256([]byte(repository))
	return filepath.Join(c.Dir, fmt.Sprintf("%x", sum[:12]))
}

var archiveName = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+(?:\.\d+)?(?:[-+].+)?)\.tgz$`)

// List returns the charts that are kept for a repository's URL, but for those kept by digest.
func (c ChartCache) List(repoURL string) (kept []KeptChart, err error) {
	folder := c.folder(strings.TrimRight(repoURL, "/"))
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if parts := archiveName.FindStringSubmatch(entry.Name()); parts != nil {
			kept = append(kept, KeptChart{parts[1], parts[2], filepath.Join(folder, entry.Name())})
		}
	}
	return kept, err
}
