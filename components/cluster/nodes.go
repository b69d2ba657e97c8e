package cluster

import (
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/names"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// The provider ends a prefixed name with this many digits, within EKS's limit of 63.
const (
	suffixLength = 26
	prefixLimit  = 63 - suffixLength
)

var eksEffects = map[string]string{"NoSchedule": "NO_SCHEDULE", "PreferNoSchedule": "PREFER_NO_SCHEDULE", "NoExecute": "NO_EXECUTE"}

func groupPrefix(name string) string { return names.Fit(prefixLimit-1, name) + "-" }

func (g NodeGroup) capacityType() string {
	if g.Spot {
		return "SPOT"
	}
	return "ON_DEMAND"
}

// nodeGroup declares one group. Its name is only a prefix, so that a replacement comes up before the old nodes go.
func (b *builder) nodeGroup(key string, g NodeGroup, plane eks.ClusterOutput, role pulumi.StringInput, after []pulumi.Resource) (pulumi.Resource, error) {
	name := b.name + "-nodes-" + key
	template, err := b.launchTemplate(name, key, g)
	if err != nil {
		return nil, err
	}
	opts := []pulumi.ResourceOption{b.parent, pulumi.DependsOn(after)}
	live := b.liveGroups[key]
	size, ignore := g.size(live, b.args.Autoscaled)
	if ignore && live != nil {
		if ignore, err = b.keepsSubnets(live); err != nil {
			return nil, err
		}
	}
	if ignore {
		opts = append(opts, pulumi.IgnoreChanges([]string{"scalingConfig.desiredSize"}))
	}
	version := plane.Version()
	if g.Version != "" {
		version = pulumi.String(g.Version).ToStringOutput()
	}
	var taints eks.NodeGroupTaintArray
	for _, t := range g.Taints {
		taints = append(taints, eks.NodeGroupTaintArgs{Key: pulumi.String(t.Key), Value: outputs.Optional(t.Value), Effect: pulumi.String(eksEffects[t.Effect])})
	}
	return eks.NewNodeGroup(b.ctx, name, &eks.NodeGroupArgs{
		ClusterName:         plane.Name(),
		NodeGroupNamePrefix: pulumi.String(groupPrefix(key)),
		NodeRoleArn:         role,
		SubnetIds:           b.args.NodeSubnetIDs,
		Version:             version,
		ReleaseVersion:      outputs.Optional(g.ReleaseVersion),
		AmiType:             pulumi.String(g.amiType(g.InstanceTypes[0])),
		InstanceTypes:       pulumi.ToStringArray(g.InstanceTypes),
		CapacityType:        pulumi.String(g.capacityType()),
		LaunchTemplate:      eks.NodeGroupLaunchTemplateArgs{Id: template.ID(), Version: pulumi.Sprintf("%d", template.LatestVersion)},
		ScalingConfig:       eks.NodeGroupScalingConfigArgs{MinSize: pulumi.Int(*g.Min), MaxSize: pulumi.Int(*g.Max), DesiredSize: pulumi.Int(size)},
		UpdateConfig:        eks.NodeGroupUpdateConfigArgs{MaxUnavailable: pulumi.Int(1)},
		Labels:              pulumi.ToStringMap(g.Labels),
		Taints:              taints,
		Tags:                b.tags(),
	}, opts...)
}

// size returns the desired size to declare, and whether Pulumi must leave the live one alone.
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
	return min(max(now.DesiredSize, *g.Min), *g.Max), now.MinSize == *g.Min && now.MaxSize == *g.Max && g.keeps(live)
}

// keeps reports whether the live group can become g without being replaced.
func (g NodeGroup) keeps(live *eks.LookupNodeGroupResult) bool {
	return live != nil && slices.Equal(live.InstanceTypes, g.InstanceTypes) &&
		live.CapacityType == g.capacityType() && live.AmiType == g.amiType(g.InstanceTypes[0])
}

// keepsSubnets reports whether a group stays in its subnets; other ones replace it. It waits for them,
// since the answer decides a resource option.
func (b *builder) keepsSubnets(live *eks.LookupNodeGroupResult) (bool, error) {
	subnets, err := internals.UnsafeAwaitOutput(b.ctx.Context(), b.args.NodeSubnetIDs.ToStringArrayOutput())
	ids, _ := subnets.Value.([]string)
	return subnets.Known && slices.Equal(distinct(ids), distinct(live.SubnetIds)), err
}

func (b *builder) launchTemplate(name, key string, g NodeGroup) (*ec2.LaunchTemplate, error) {
	disk := func(device string, size pulumi.IntPtrInput) ec2.LaunchTemplateBlockDeviceMappingArgs {
		return ec2.LaunchTemplateBlockDeviceMappingArgs{
			DeviceName: pulumi.String(device),
			Ebs: ec2.LaunchTemplateBlockDeviceMappingEbsArgs{
				VolumeSize:          size,
				VolumeType:          pulumi.String("gp3"),
				Encrypted:           pulumi.String("true"),
				DeleteOnTermination: pulumi.String("true"),
			},
		}
	}
	disks := ec2.LaunchTemplateBlockDeviceMappingArray{disk("/dev/xvda", pulumi.Int(g.DiskSize))}
	if g.OS == "bottlerocket" { // Its system disk has the image's own size; containers are on a second one.
		disks = ec2.LaunchTemplateBlockDeviceMappingArray{disk("/dev/xvda", nil), disk("/dev/xvdb", pulumi.Int(g.DiskSize))}
	}
	var tagged ec2.LaunchTemplateTagSpecificationArray
	for _, kind := range []string{"instance", "volume", "network-interface"} {
		tagged = append(tagged, ec2.LaunchTemplateTagSpecificationArgs{ResourceType: pulumi.String(kind), Tags: b.tags("Name", b.args.Name+"-"+key)})
	}
	return ec2.NewLaunchTemplate(b.ctx, name, &ec2.LaunchTemplateArgs{
		NamePrefix:          pulumi.String(names.Fit(90, b.args.Name, key) + "-"),
		BlockDeviceMappings: disks,
		// One hop keeps the node's role from every pod that is not on the host's network.
		MetadataOptions: ec2.LaunchTemplateMetadataOptionsArgs{
			HttpEndpoint:            pulumi.String("enabled"),
			HttpTokens:              pulumi.String("required"),
			HttpPutResponseHopLimit: pulumi.Int(1),
		},
		TagSpecifications: tagged,
		Tags:              b.tags(),
	}, b.parent)
}
