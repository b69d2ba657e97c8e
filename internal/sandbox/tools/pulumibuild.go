package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// The programs behind the built aws plugin. The bridge takes the package's name from the provider's file name.
const (
	TerraformBridge   = "pulumi-terraform-bridge"
	TerraformProvider = "terraform-provider-aws"
)

// pulumiEntry is one build, since its programs share most of their packages.
func pulumiEntry() cacheEntry {
	return goEntry("pulumi", "building Pulumi and its plugins", 5,
		"-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v"+cliVersion.String()+
			" -X github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=v4.24.1",
		"github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
		"github.com/pulumi/pulumi-terraform-bridge/v3/dynamic",
		"./pulumi-resource-kubernetes")
}

// eksLauncher is run through a link, which it follows to find the package.
const eksLauncher = `#!/bin/sh
exec node "$(dirname "$(readlink "$0")")/node_modules/@pulumi/eks/cmd/provider" "$@"
`

// eksPluginEntry pins the SDKs to the versions inside the official plugin, so that it behaves as that one does.
func (c *Cache) eksPluginEntry() cacheEntry {
	files, text := pinFiles("eks")
	return cacheEntry{
		name: "eks", recipe: text + eksLauncher, activity: "installing the eks plugin from npm",
		install: func(ctx context.Context, j installJob) error {
			if err := c.installPackages(ctx, j, files); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(j.dir, "pulumi-resource-eks"), []byte(eksLauncher), 0o700)
		},
	}
}

// installPackages installs what the package-lock.json among files pins, with the npm of pluginDepsEntry.
func (c *Cache) installPackages(ctx context.Context, j installJob, files map[string][]byte) error {
	if err := writeFiles(j.dir, files); err != nil {
		return err
	}
	bin := filepath.Join(c.path(pluginDepsEntry), "bin")
	env := []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
	return j.run(ctx, j.dir, env, filepath.Join(bin, "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund")
}

// buildPulumi returns the Pulumi CLI and plugins as built here, without the aws plugin but with what is behind it.
func (c *Cache) buildPulumi(ctx context.Context) (map[string]string, error) {
	var pulumi, parts, eks string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		pulumi, err = c.ensure(ctx, pulumiEntry())
		return err
	})
	group.Go(func() (err error) {
		if parts, err = c.ensure(ctx, pluginDepsEntry); err == nil {
			eks, err = c.ensure(ctx, c.eksPluginEntry())
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	provider := fmt.Sprintf("plugins/registry.terraform.io/hashicorp/aws/%[1]s/%[2]s_%[3]s/terraform-provider-aws_v%[1]s", terraformAWSVersion, runtime.GOOS, runtime.GOARCH)
	return map[string]string{
		"pulumi":                     filepath.Join(pulumi, "pulumi"),
		"pulumi-resource-kubernetes": filepath.Join(pulumi, "pulumi-resource-kubernetes"),
		"pulumi-resource-eks":        filepath.Join(eks, "pulumi-resource-eks"),
		"node":                       filepath.Join(parts, "bin", "node"),
		TerraformBridge:              filepath.Join(pulumi, "dynamic"),
		TerraformProvider:            filepath.Join(parts, provider),
	}, nil
}
