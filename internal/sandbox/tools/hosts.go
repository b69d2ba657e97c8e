package tools

import (
	"context"
	"os/exec"
	"path/filepath"
)

// The programs that run Pulumi programs in Go and in YAML.
const (
	GoHost   = "pulumi-language-go"
	YAMLHost = "pulumi-language-yaml"
)

// bundled returns the path of a program that came with the Pulumi CLI at cli, or "".
func bundled(cli, program string) string {
	cli, err := filepath.EvalSymlinks(cli)
	if err != nil {
		return ""
	}
	path, _ := exec.LookPath(filepath.Join(filepath.Dir(cli), program)) // Empty with an error.
	return path
}

// YAML returns the path of [YAMLHost]: the one that came with the Pulumi CLI at cli, or else one built here.
func (c *Cache) YAML(ctx context.Context, cli string) (string, error) {
	if host := bundled(cli, YAMLHost); host != "" {
		return host, nil
	}
	e := goEntry("pulumi", "building Pulumi's YAML host", 1, "", "github.com/pulumi/pulumi-yaml/cmd/"+YAMLHost)
	e.name = "yaml"
	dir, err := c.ensure(ctx, e)
	return filepath.Join(dir, YAMLHost), err
}
