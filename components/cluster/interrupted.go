package cluster

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// explainInterruption says what to do about a cluster that a killed update made and never recorded. Creating it
// is most of a first update, and Pulumi's own advice, to refresh, does not bring it into the state.
func (b *builder) explainInterruption() (pulumi.ResourceOption, error) {
	if b.live == nil || b.live.Tags[keyTag] == "" || len(b.liveGroups) > 0 {
		return pulumi.Composite(), nil
	}
	name, region := b.args.Name, b.account.Region
	hook, err := b.ctx.RegisterResourceHook(fmt.Sprintf("create %s/%s/%s", b.account.ID, region, name), func(args *pulumi.ResourceHookArgs) error {
		// With a role that this stack owns, it is no other stack's.
		if role := args.NewInputs["roleArn"]; !role.IsString() || role.StringValue() != b.live.RoleArn {
			return nil
		}
		return fmt.Errorf("an interrupted update made cluster %s and did not record it. It has no nodes yet; run `aws eks delete-cluster --name %[1]s "+
			"--region %s`, wait until it has gone, then run `pulumi refresh --clear-pending-creates` and `pulumi up`", name, region)
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	return pulumi.Transforms([]pulumi.ResourceTransform{func(_ context.Context, child *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		if child.Type != "aws:eks/cluster:Cluster" {
			return nil
		}
		result := &pulumi.ResourceTransformResult{Props: child.Props, Opts: child.Opts}
		if result.Opts.Hooks == nil {
			result.Opts.Hooks = &pulumi.ResourceHookBinding{}
		}
		result.Opts.Hooks.BeforeCreate = append(result.Opts.Hooks.BeforeCreate, hook)
		return result
	}}), err
}
