package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// A guard checks the engine's steps for one resource against what EKS has.
//
// The provider compares the inputs with the state alone, and records an update that failed as if it had been made.
// Only a hook is shown the state. Nor does one run in a destroy or a refresh, which must stay possible.
type guard struct {
	ctx     *pulumi.Context
	subject string
	hooks   pulumi.ResourceHookBinding
	// changed says that the engine has a step for the resource.
	changed atomic.Bool
}

const staleState = "the stack's state has %s %s for %s, but EKS has %s: an update failed, or a change was made outside Pulumi; " +
	"check that the settings say what you want, and run `%s`"

// refreshFor returns the command that mends a property in the state. A refresh ends by comparing what it read with
// the old inputs, which the provider refuses to do once Auto Mode is on; the variable leaves that out.
func refreshFor(path string) string {
	if strings.HasPrefix(path, "computeConfig") {
		return "PULUMI_ENABLE_LEGACY_REFRESH_DIFF=true pulumi up --refresh"
	}
	return "pulumi up --refresh"
}

// hook registers a check that runs in previews too.
func (b *builder) hook(verb, subject string, check pulumi.ResourceHookFunction) ([]*pulumi.ResourceHook, error) {
	name := fmt.Sprintf("%s %s/%s/%s %s", verb, b.account.ID, b.account.Region, b.args.Name, subject)
	hook, err := b.ctx.RegisterResourceHook(name, check, &pulumi.ResourceHookOptions{OnDryRun: true})
	return []*pulumi.ResourceHook{hook}, err
}

// newGuard returns a guard that asks beforeCreate, and refuses an update while the state disagrees with EKS on an
// input. live returns EKS's values by property path.
func (b *builder) newGuard(subject string, beforeCreate pulumi.ResourceHookFunction, live func() (map[string]string, error)) (g *guard, err error) {
	g = &guard{ctx: b.ctx, subject: subject}
	if b.live == nil {
		return g, nil
	}
	if beforeCreate != nil {
		if g.hooks.BeforeCreate, err = b.hook("create", subject, func(args *pulumi.ResourceHookArgs) error {
			g.changed.Store(true)
			return beforeCreate(args)
		}); err != nil {
			return nil, err
		}
	}
	g.hooks.BeforeUpdate, err = b.hook("update", subject, func(args *pulumi.ResourceHookArgs) error {
		g.changed.Store(true)
		values, err := live()
		for _, path := range slices.Sorted(maps.Keys(values)) {
			recorded := text(args.OldOutputs, path)
			if strings.HasSuffix(path, ".enabled") { // EKS may leave out what is off.
				recorded = cmp.Or(recorded, "false")
			}
			if recorded != "" && recorded != values[path] && text(args.NewInputs, path) != "" {
				return fmt.Errorf(staleState, path, recorded, subject, values[path], refreshFor(path))
			}
		}
		return err
	})
	return g, err
}

// text returns a text or a boolean among a resource's properties, and nothing for one that is absent or unknown.
func text(properties resource.PropertyMap, path string) string {
	value := resource.NewProperty(properties)
	for name := range strings.SplitSeq(path, ".") {
		if !value.IsObject() {
			return ""
		}
		for value = value.ObjectValue()[resource.PropertyKey(name)]; value.IsSecret(); {
			value = value.SecretValue().Element
		}
	}
	if value.IsString() || value.IsBool() {
		return fmt.Sprint(value.V)
	}
	return ""
}

// warnIfStale tells of a version that is wrong in the state of a resource with no step, as after a rollback.
func (g *guard) warnIfStale(on pulumi.Resource, recorded pulumi.StringOutput, live string) {
	if g.ctx.RunningWithMocks() { // No hook runs, so every edit would look like this.
		return
	}
	recorded.ApplyT(func(recorded string) (bool, error) {
		if g.changed.Load() || recorded == "" || recorded == live {
			return false, nil
		}
		return true, g.ctx.Log.Warn(fmt.Sprintf(staleState, "version", recorded, g.subject, live, refreshFor("version")), &pulumi.LogArgs{Resource: on})
	})
}

func (b *builder) guardControlPlane() (*guard, error) {
	return b.newGuard("the control plane", b.explainInterruption, func() (map[string]string, error) {
		return map[string]string{
			"version":                  b.live.Version,
			"computeConfig.enabled":    strconv.FormatBool(b.liveCompute().Enabled),
			"zonalShiftConfig.enabled": strconv.FormatBool(len(b.live.ZonalShiftConfigs) > 0 && b.live.ZonalShiftConfigs[0].Enabled),
		}, nil
	})
}

// attachToCluster is a transform that puts the hooks on the EKS cluster, which pulumi-eks declares.
func (g *guard) attachToCluster(_ context.Context, child *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	if child.Type != clusterType {
		return nil
	}
	hooks := cmp.Or(child.Opts.Hooks, &pulumi.ResourceHookBinding{})
	hooks.BeforeCreate = append(hooks.BeforeCreate, g.hooks.BeforeCreate...)
	hooks.BeforeUpdate = append(hooks.BeforeUpdate, g.hooks.BeforeUpdate...)
	child.Opts.Hooks = hooks
	return &pulumi.ResourceTransformResult{Props: child.Props, Opts: child.Opts}
}

// guardGroup also refuses to replace a group that is held back, for whatever reason the engine has.
func (b *builder) guardGroup(key string) (*guard, error) {
	return b.newGuard("node group "+key, func(*pulumi.ResourceHookArgs) error {
		if !b.holdsVersion(b.args.NodeGroups[key]) {
			return nil
		}
		return fmt.Errorf("cluster.nodeGroups.%s.version: the group would be created anew, as for other subnets or another launch template, "+
			"which EKS does only at the cluster's version; undo that edit, or set the version to %q", key, b.args.Version)
	}, func() (map[string]string, error) {
		live := b.liveGroups[key].serving
		if live == nil {
			return nil, nil
		}
		values := map[string]string{"version": live.Version, "releaseVersion": live.ReleaseVersion}
		for _, template := range live.LaunchTemplates {
			values["launchTemplate.version"] = template.Version
		}
		return values, nil
	})
}

// guardAddon looks an add-on up only when it is to be updated.
func (b *builder) guardAddon(name string) (*guard, error) {
	return b.newGuard("add-on "+name, nil, func() (map[string]string, error) {
		live, err := eks.LookupAddon(b.ctx, &eks.LookupAddonArgs{ClusterName: b.args.Name, AddonName: name}, b.parent)
		if err != nil {
			return nil, fmt.Errorf("reading add-on %s; if it has been deleted, run `pulumi up --refresh`: %w", name, err)
		}
		return map[string]string{"addonVersion": live.AddonVersion}, nil
	})
}
