package tools

import (
	"context"
	"maps"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// A Set says where the tools are.
type Set struct {
	// Programs maps a name to a path. Links of these names belong together in one folder on PATH.
	// Without pulumi-resource-aws, it has [TerraformBridge] and [TerraformProvider]. It has [GoHost] if the CLI came with one.
	Programs map[string]string
	// ArgoCDChart is a Helm chart with Argo CD's definitions and settings, and none of its workloads.
	ArgoCDChart string
}

// Install provides all that a stack needs to be published. Argo CD's program is left to [Cache.ArgoCD].
func (c *Cache) Install(ctx context.Context) (Set, error) {
	if err := c.checkPrerequisites(serversEntry, argoCDChartEntry()); err != nil {
		return Set{}, err
	}
	var set Set
	var serversDir string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		set.Programs, err = c.pulumiPrograms(ctx)
		return err
	})
	group.Go(func() (err error) {
		if serversDir, err = c.ensure(ctx, serversEntry); err == nil {
			set.ArgoCDChart, err = c.ensure(ctx, argoCDChartEntry())
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return Set{}, err
	}
	for _, name := range []string{"aws", "etcd", "helm", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "kustomize", "moto_server", "redis-server"} {
		set.Programs[name] = filepath.Join(serversDir, "bin", name)
	}
	if host := bundled(set.Programs["pulumi"], GoHost); host != "" {
		set.Programs[GoHost] = host
	}
	set.Programs["git"] = needGit.find()
	if useSystemEtcd {
		set.Programs["etcd"] = needEtcd.find()
	}
	return set, nil
}

// pulumiPrograms returns the CLI and the plugins, each from the best source that has it.
func (c *Cache) pulumiPrograms(ctx context.Context) (map[string]string, error) {
	official := c.officialPrograms(ctx)
	if len(official) == len(releases) || ctx.Err() != nil {
		return official, ctx.Err()
	}
	programs, err := c.buildPulumi(ctx)
	if err != nil {
		return nil, err
	}
	maps.Copy(programs, official)
	return programs, nil
}
