package tools

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// OracleFlags returns the flags of go build that [Cache.Oracle] uses. Unoptimised they are those of [Cache.ArgoCD],
// so that little is left to compile.
func OracleFlags(optimised bool) []string {
	flags := []string{"-mod=readonly", "-buildvcs=false", "-trimpath", "-ldflags=-s -w"}
	if optimised {
		return append(flags, "-gcflags=all=-dwarf=false")
	}
	return append(flags, unoptimisedFlags...)
}

// Oracle builds Argo CD's ApplicationSet renderer as a program of its own, and returns its path.
func (c *Cache) Oracle(ctx context.Context, optimised bool) (string, error) {
	// Its sources have a folder to themselves, so that a change to them does not rebuild Argo CD.
	files, module := pinFiles("argocd")
	sources, text := pinFiles("argocd-oracle")
	maps.Copy(files, sources)
	flags := OracleFlags(optimised)
	dir, err := c.ensure(ctx, cacheEntry{
		name: "argocd-oracle", recipe: module + text + strings.Join(flags, " "), activity: "building Argo CD's renderer", needs: []prerequisite{needGo}, files: files,
		install: func(ctx context.Context, j installJob) error {
			return j.runGo(ctx, slices.Concat([]string{"build", "-o", j.dir + string(filepath.Separator)}, flags, []string{"./oracle"})...)
		},
	})
	return filepath.Join(dir, "oracle"), err
}
