package tools

import (
	"context"
	"path/filepath"
)

// IAMSimulator returns the path of Node.js, and the folder from which it can import AWS's service reference and a
// simulator of IAM. Only tests use them.
func (c *Cache) IAMSimulator(ctx context.Context) (node, dir string, err error) {
	parts, err := c.ensure(ctx, pluginDepsEntry)
	if err != nil {
		return "", "", err
	}
	files, text := pinFiles("iam")
	dir, err = c.ensure(ctx, cacheEntry{
		name: "iam", recipe: text, activity: "installing the IAM simulator from npm",
		install: func(ctx context.Context, j installJob) error { return c.installPackages(ctx, j, files) },
	})
	return filepath.Join(parts, "bin", "node"), dir, err
}
