package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/autoscaling"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

var eksEffects = map[string]string{"NoSchedule": "NO_SCHEDULE", "PreferNoSchedule": "PREFER_NO_SCHEDULE", "NoExecute": "NO_EXECUTE"}

func (g NodeGroup) capacityType() string {
	if g.Spot {
		return "SPOT"
	}
	return "ON_DEMAND"
}

// nodeGroup declares one group. Its name is only a prefix, so that a replacement comes up before the old nodes go.
func (b *builder) nodeGroup(key string, plane eks.ClusterOutput, after []pulumi.Resource) (pulumi.Resource, error) {
	name, g, live := b.name+"-nodes-"+key, b.args.NodeGroups[key], b.liveGroups[key].serving
	role, err := b.nodeRole(key, g, plane.Name())
	if err != nil {
		return nil, err
	}
	template, err := b.launchTemplate(name, key, plane)
	if err != nil {
		return nil, err
	}
	subnets := b.groupSubnets(key, g)
	guard, err := b.guardGroup(key)
	if err != nil {
		return nil, err
	}
	opts := []pulumi.ResourceOption{
		b.parent, pulumi.DependsOn(slices.Concat(after, role.needs)), pulumi.ResourceHooks(&guard.hooks),
		pulumi.Timeouts(&pulumi.CustomTimeouts{Update: g.rollTimeout().String()}),
	}
	// With a new template the provider sends no version or release that has not changed, and EKS then takes the newest.
	// It sends both for a new group.
	if b.holdsVersion(g) || g.pinsRelease() {
		opts = append(opts, pulumi.ReplaceOnChanges([]string{"launchTemplate"}))
	}
	size, ignore := g.size(live, b.args.Autoscaled)
	if ignore && (live == nil || b.keeps(key) && b.keepsSubnets(live, subnets)) {
		opts = append(opts, pulumi.IgnoreChanges([]string{"scalingConfig.desiredSize"}))
	}
	var taints eks.NodeGroupTaintArray
	for _, t := range g.Taints {
		taints = append(taints, eks.NodeGroupTaintArgs{Key: pulumi.String(t.Key), Value: outputs.Optional(t.Value), Effect: pulumi.String(eksEffects[t.Effect])})
	}
	args := &eks.NodeGroupArgs{
		ClusterName:         plane.Name(),
		NodeGroupNamePrefix: pulumi.String(groupPrefix(key, b.liveGroups[key].attempt)),
		NodeRoleArn:         role.arn,
		SubnetIds:           subnets,
		InstanceTypes:       pulumi.ToStringArray(g.InstanceTypes),
		CapacityType:        pulumi.String(g.capacityType()),
		LaunchTemplate:      eks.NodeGroupLaunchTemplateArgs{Id: template.ID(), Version: pulumi.Sprintf("%d", template.LatestVersion)},
		ScalingConfig:       eks.NodeGroupScalingConfigArgs{MinSize: pulumi.Int(*g.Min), MaxSize: pulumi.Int(*g.Max), DesiredSize: pulumi.Int(size)},
		UpdateConfig:        g.updateConfig(),
		Labels:              pulumi.ToStringMap(g.Labels),
		Taints:              taints,
		Tags:                b.groupTags(g),
	}
	if g.AMI == "" { // EKS takes none of these beside an image.
		args.AmiType, args.Version, args.ReleaseVersion = pulumi.String(g.liveAMIType()), plane.Version(), outputs.Optional(b.releases[key])
	}
	if g.Version != "" {
		args.Version = pulumi.String(g.Version)
	}
	if g.Repair != nil {
		args.NodeRepairConfig = eks.NodeGroupNodeRepairConfigArgs{Enabled: pulumi.Bool(*g.Repair)}
	}
	group, err := eks.NewNodeGroup(b.ctx, name, args, opts...)
	if err != nil {
		return nil, err
	}
	if live != nil && g.AMI == "" {
		guard.warnIfStale(group, group.Version, live.Version)
	}
	return group, b.tagAutoScalingGroup(name, g, group)
}

// rollTimeout is how long Pulumi waits for EKS to replace every node of a full group. Each batch gets the 15 minutes
// in which new nodes must join and the 15 in which pods must leave, beyond the provider's own hour.
func (g NodeGroup) rollTimeout() time.Duration {
	batch, percent := g.maxUnavailable()
	if percent {
		batch = *g.Max * batch / 100
	}
	batch = min(max(batch, 1), 100)
	return time.Hour + time.Duration((*g.Max+batch-1)/batch)*30*time.Minute
}

func (g NodeGroup) updateConfig() eks.NodeGroupUpdateConfigArgs {
	n, percent := g.maxUnavailable()
	if percent {
		return eks.NodeGroupUpdateConfigArgs{MaxUnavailablePercentage: pulumi.Int(n)}
	}
	return eks.NodeGroupUpdateConfigArgs{MaxUnavailable: pulumi.Int(n)}
}

// groupTags returns the stack's tags, then ours, then the group's own.
func (b *builder) groupTags(g NodeGroup, ours ...string) pulumi.StringMap {
	all := b.tags(ours...)
	maps.Copy(all, pulumi.ToStringMap(g.Tags))
	return all
}

// tagAutoScalingGroup puts a group's tags where cluster-autoscaler reads them while there is no node. EKS passes none on.
func (b *builder) tagAutoScalingGroup(name string, g NodeGroup, group *eks.NodeGroup) error {
	scalingGroup := group.Resources.ApplyT(func(resources []eks.NodeGroupResource) *string {
		if len(resources) == 0 || len(resources[0].AutoscalingGroups) == 0 {
			return nil
		}
		return resources[0].AutoscalingGroups[0].Name
	}).(pulumi.StringPtrOutput).Elem()
	for _, key := range slices.Sorted(maps.Keys(g.Tags)) {
		if _, err := autoscaling.NewTag(b.ctx, name+"-"+key, &autoscaling.TagArgs{
			AutoscalingGroupName: scalingGroup,
			// The launch template tags the instances.
			Tag: autoscaling.TagTagArgs{Key: pulumi.String(key), Value: pulumi.String(g.Tags[key]), PropagateAtLaunch: pulumi.Bool(false)},
		}, b.parent); err != nil {
			return err
		}
	}
	return nil
}

// size returns the desired size to declare, and whether Pulumi must leave that of a group which stays alone.
//
// EKS takes min, max and desired together. So when the limits change or the group is replaced, ignoring the size
// would send the stale one from state: that undoes an autoscaler's work, or falls outside the new limits.
func (g NodeGroup) size(live *eks.LookupNodeGroupResult, autoscaled bool) (size int, ignore bool) {
	if g.Desired != nil && !autoscaled {
		return *g.Desired, false
	}
	if live == nil || len(live.ScalingConfigs) == 0 {
		return g.initialSize(), true
	}
	now := live.ScalingConfigs[0]
	return min(max(now.DesiredSize, *g.Min), *g.Max), now.MinSize == *g.Min && now.MaxSize == *g.Max
}

// keeps reports whether a group runs, and can follow its settings without being replaced. Its subnets and template are not judged.
func (b *builder) keeps(key string) bool {
	g, live := b.args.NodeGroups[key], b.liveGroups[key].serving
	role := cmp.Or(g.RoleARN, aws.RoleName(b.args.Name, b.account.Region, g.rolePurpose(key)))
	return live != nil && b.liveGroups[key].failed == nil && slices.Equal(live.InstanceTypes, g.InstanceTypes) && live.CapacityType == g.capacityType() &&
		live.AmiType == g.liveAMIType() && path.Base(live.NodeRoleArn) == path.Base(role)
}

// keepsSubnets reports whether a group stays in its subnets; other ones replace it. It waits for them,
// since the answer decides a resource option.
func (b *builder) keepsSubnets(live *eks.LookupNodeGroupResult, subnets pulumi.StringArrayOutput) bool {
	return slices.Equal(distinct(outputs.Known[[]string](b.ctx.Context(), subnets)), distinct(live.SubnetIds))
}
