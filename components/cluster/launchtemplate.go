package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// hardware is what EC2 says of a group's image and instance types.
type hardware struct {
	rootDevice   string
	networkCards int
}

// lookUpHardware runs before anything is declared, so that an image or a type that cannot work stops nothing halfway.
func (b *builder) lookUpHardware() error {
	b.hardware = map[string]hardware{}
	for _, key := range slices.Sorted(maps.Keys(b.args.NodeGroups)) {
		g := b.args.NodeGroups[key]
		device, err := b.rootDevice(key, g)
		if err != nil {
			return err
		}
		cards, err := b.efaCards(key, g)
		if err != nil {
			return err
		}
		b.hardware[key] = hardware{device, cards}
	}
	return nil
}

// efaCards returns the number of network cards that all of a group's types have, or 0 without EFA.
func (b *builder) efaCards(key string, g NodeGroup) (int, error) {
	if !g.EFA {
		return 0, nil
	}
	cards := math.MaxInt
	for _, name := range g.InstanceTypes {
		found, err := ec2.GetInstanceType(b.ctx, &ec2.GetInstanceTypeArgs{InstanceType: name}, b.parent)
		if err != nil {
			return 0, fmt.Errorf("cluster.nodeGroups.%s.instanceTypes: %s cannot be read in %s; check its name: %w", key, name, b.account.Region, err)
		}
		if !found.EfaSupported {
			return 0, fmt.Errorf("cluster.nodeGroups.%s.efa: %s has no EFA; take a type from "+
				"`aws ec2 describe-instance-types --filters Name=network-info.efa-supported,Values=true`", key, name)
		}
		cards = min(cards, max(found.MaximumNetworkCards, 1))
	}
	return cards, nil
}

func (b *builder) launchTemplate(name, key string, plane eks.ClusterOutput) (*ec2.LaunchTemplate, error) {
	g := b.args.NodeGroups[key]
	var tagged ec2.LaunchTemplateTagSpecificationArray
	for _, kind := range []string{"instance", "volume", "network-interface"} {
		tagged = append(tagged, ec2.LaunchTemplateTagSpecificationArgs{ResourceType: pulumi.String(kind), Tags: b.groupTags(g, "Name", b.args.Name+"-"+key)})
	}
	prefix := aws.FitName(90, b.args.Name, key) + "-"
	if g.AMI != "" { // EKS needs a new group for a change to or from a custom image, and a new template brings one.
		prefix += "ami-"
	}
	args := &ec2.LaunchTemplateArgs{
		NamePrefix:          pulumi.String(prefix),
		ImageId:             outputs.Optional(g.AMI),
		KeyName:             outputs.Optional(g.SSHKeyName),
		UserData:            g.userDataInput(plane),
		BlockDeviceMappings: g.disks(b.hardware[key].rootDevice),
		// One hop keeps the node's role from every pod that is not on the host's network.
		MetadataOptions: ec2.LaunchTemplateMetadataOptionsArgs{
			HttpEndpoint:            pulumi.String("enabled"),
			HttpTokens:              pulumi.String("required"),
			HttpPutResponseHopLimit: pulumi.Int(1),
		},
		TagSpecifications: tagged,
		Tags:              b.groupTags(g),
	}
	if g.CapacityReservationID != "" {
		args.CapacityReservationSpecification = ec2.LaunchTemplateCapacityReservationSpecificationArgs{
			CapacityReservationTarget: ec2.LaunchTemplateCapacityReservationSpecificationCapacityReservationTargetArgs{
				CapacityReservationId: pulumi.String(g.CapacityReservationID),
			},
		}
	}
	// Once a template names any group, EKS no longer adds the cluster's.
	groups := append(pulumi.StringArray{plane.VpcConfig().ClusterSecurityGroupId().Elem()}, pulumi.ToStringArray(distinct(g.SecurityGroupIDs))...)
	if g.EFA {
		if err := b.addEFA(name, key, args, groups); err != nil {
			return nil, err
		}
	} else if len(g.SecurityGroupIDs) > 0 {
		args.VpcSecurityGroupIds = groups
	}
	return ec2.NewLaunchTemplate(b.ctx, name, args, b.parent)
}

func (g NodeGroup) disks(rootDevice string) ec2.LaunchTemplateBlockDeviceMappingArray {
	system := ec2.LaunchTemplateBlockDeviceMappingEbsArgs{
		VolumeType:          pulumi.String("gp3"),
		Encrypted:           pulumi.String("true"),
		KmsKeyId:            outputs.Optional(g.Disk.KMSKeyARN),
		DeleteOnTermination: pulumi.String("true"),
	}
	data := system
	data.VolumeSize, data.VolumeType = pulumi.Int(g.DiskSize), pulumi.String(cmp.Or(g.Disk.Type, "gp3"))
	if g.Disk.IOPS != 0 {
		data.Iops = pulumi.Int(g.Disk.IOPS)
	}
	if g.Disk.Throughput != 0 {
		data.Throughput = pulumi.Int(g.Disk.Throughput)
	}
	disk := func(device string, ebs ec2.LaunchTemplateBlockDeviceMappingEbsArgs) ec2.LaunchTemplateBlockDeviceMappingArgs {
		return ec2.LaunchTemplateBlockDeviceMappingArgs{DeviceName: pulumi.String(device), Ebs: ebs}
	}
	if g.bottlerocket() { // Its system disk has the image's own size; containers are on a second one.
		return ec2.LaunchTemplateBlockDeviceMappingArray{disk(rootDevice, system), disk("/dev/xvdb", data)}
	}
	return ec2.LaunchTemplateBlockDeviceMappingArray{disk(rootDevice, data)}
}

// addEFA gives a template an adapter on each network card, and what those need.
func (b *builder) addEFA(name, key string, template *ec2.LaunchTemplateArgs, groups pulumi.StringArray) error {
	// EFA's traffic is not IP, so only a rule that names the group itself lets it out.
	all, none := pulumi.String("-1"), pulumi.Int(0)
	group, err := ec2.NewSecurityGroup(b.ctx, name+"-efa", &ec2.SecurityGroupArgs{
		NamePrefix:  pulumi.String(aws.FitName(90, b.args.Name, key, "efa") + "-"),
		Description: pulumi.String("EFA between the nodes of one group"),
		VpcId:       b.args.VPCID.ToStringOutput(),
		Ingress:     ec2.SecurityGroupIngressArray{ec2.SecurityGroupIngressArgs{Protocol: all, FromPort: none, ToPort: none, Self: pulumi.Bool(true)}},
		Egress:      ec2.SecurityGroupEgressArray{ec2.SecurityGroupEgressArgs{Protocol: all, FromPort: none, ToPort: none, Self: pulumi.Bool(true)}},
		Tags:        b.tags(),
	}, b.parent)
	if err != nil {
		return err
	}
	groups = append(groups, group.ID())
	var interfaces ec2.LaunchTemplateNetworkInterfaceArray
	for card := range b.hardware[key].networkCards {
		interfaces = append(interfaces, ec2.LaunchTemplateNetworkInterfaceArgs{
			InterfaceType: pulumi.String("efa"), NetworkCardIndex: pulumi.Int(card), DeviceIndex: pulumi.Int(min(card, 1)),
			SecurityGroups: groups, DeleteOnTermination: pulumi.String("true"),
		})
	}
	template.NetworkInterfaces = interfaces
	// A reservation has its own place.
	if b.args.NodeGroups[key].CapacityReservationID != "" {
		return nil
	}
	placement, err := ec2.NewPlacementGroup(b.ctx, name, &ec2.PlacementGroupArgs{Strategy: pulumi.String("cluster"), Tags: b.tags()}, b.parent)
	if err != nil {
		return err
	}
	template.Placement = ec2.LaunchTemplatePlacementArgs{GroupName: placement.Name}
	return nil
}
