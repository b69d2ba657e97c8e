package tools

import (
	"context"
	"path/filepath"
)

// Kubernetes provides only a control plane and its clients, kubectl, helm and kustomize, and returns the folders that hold them.
func (c *Cache) Kubernetes(ctx context.Context) (path []string, err error) {
	dir, err := c.ensure(ctx, serversEntry)
	path = []string{filepath.Join(dir, "bin")}
	if useSystemEtcd {
		path = append(path, filepath.Dir(needEtcd.find()))
	}
	return path, err
}
