package tools

import (
	"context"
	"os"
	"path/filepath"
)

// YAMLHost is the program that runs Pulumi YAML.
const YAMLHost = "pulumi-language-yaml"

// YAML returns the path of [YAMLHost]: the one that came with the Pulumi CLI at cli, or else one built here.
func (c *Cache) YAML(ctx context.Context, cli string) (string, error) {
	cli, err := filepath.EvalSymlinks(cli)
	if err != nil {
		return "", err
	}
	beside := filepath.Join(filepath.Dir(cli), YAMLHost)
	if _, err := os.Stat(beside); err == nil {
		return beside, nil
	}
	e := goEntry("pulumi", "building Pulumi's YAML host", 1, "", "github.com/pulumi/pulumi-yaml/cmd/"+YAMLHost)
	e.name = "yaml"
	dir, err := c.ensure(ctx, e)
	return filepath.Join(dir, YAMLHost), err
}
