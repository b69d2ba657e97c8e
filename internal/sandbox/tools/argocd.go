package tools

import (
	"context"
	"path/filepath"
)

const argoCDModule = "github.com/argoproj/argo-cd/v3"

// ArgoCD builds Argo CD and returns the program's path. A release of Argo CD would not do:
// its application controller cannot be kept from listening on every interface.
func (c *Cache) ArgoCD(ctx context.Context) (string, error) {
	dir, err := c.ensure(ctx, argoCDEntry())
	return filepath.Join(dir, "argocd"), err
}

// HasArgoCD reports whether [Cache.ArgoCD] would return at once.
func (c *Cache) HasArgoCD() bool { return c.installed(argoCDEntry()) }

func argoCDEntry() cacheEntry { return goEntry("argocd", "building Argo CD", 3, "", "./argocd") }
