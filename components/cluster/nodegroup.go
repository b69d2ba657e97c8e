package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// NodeGroup describes a managed node group.
type NodeGroup struct {
	// Instance types, all x86 or all Arm; the image follows from them. A change brings up a new group before the old one goes.
	InstanceTypes []string `json:"instanceTypes,omitempty" default:"[\"m6i.large\"]"`
	// The nodes' operating system.
	OS string `json:"os,omitempty" default:"al2023" enum:"al2023,bottlerocket,windows-2019,windows-2022"`
	// An image of your own, which is built on os. Kubernetes's version is then the image's.
	AMI string `json:"ami,omitempty" late:"ami-%s"`
	// Uses Spot instances.
	Spot bool `json:"spot,omitempty"`
	// The fewest nodes.
	Min *int `json:"min,omitempty" default:"1"`
	// The most nodes. The default is desired, or else min.
	Max *int `json:"max,omitempty"`
	// The number of nodes. Unset, or with an autoscaler on, the group keeps whatever size it has between min and max.
	Desired *int `json:"desired,omitempty"`
	// The size of each node's encrypted disk, in GiB.
	DiskSize int `json:"diskSize,omitempty" default:"50"`
	// That disk's type, speed and key.
	Disk Disk `json:"disk,omitzero"`
	// Kubernetes labels of the nodes.
	Labels map[string]string `json:"labels,omitempty"`
	// Kubernetes taints of the nodes.
	Taints []Taint `json:"taints,omitempty"`
	// Holds the nodes at this Kubernetes version while the cluster goes up by one. The default is the cluster's.
	Version string `json:"version,omitempty"`
	// Holds the nodes at this image release, which needs version; or latest, to move them to the newest on each update.
	ReleaseVersion string `json:"releaseVersion,omitempty"`
	// Keeps the group to these of the network's zones.
	Zones []string `json:"zones,omitempty"`
	// Subnets of an existing VPC for this group, in place of the network's.
	SubnetIDs []string `json:"subnetIds,omitempty" late:"subnet-%s,list"`
	// Puts the nodes in the public subnets, where each gets a public address.
	Public bool `json:"public,omitempty"`
	// Up to four security groups for the nodes, beside the cluster's.
	SecurityGroupIDs []string `json:"securityGroupIds,omitempty" late:"sg-%s"`
	// Tags of the group, its instances and its Auto Scaling group, over those of the stack.
	Tags map[string]string `json:"tags,omitempty" late:"true"`
	// Fields of a KubeletConfiguration, such as maxPods. They are written in the form that os needs.
	Kubelet map[string]any `json:"kubelet,omitempty"`
	// Commands that run before a node joins: in Bash, or on Windows in PowerShell. Bottlerocket runs none.
	PreBootstrap []string `json:"preBootstrap,omitempty"`
	// Bottlerocket's settings, without the leading "settings".
	Bottlerocket map[string]any `json:"bottlerocket,omitempty"`
	// Further managed policies for the nodes. The group then has a role of its own.
	PolicyARNs []string `json:"policyArns,omitempty" late:"true"`
	// A node role that you manage, with all its policies.
	RoleARN string `json:"roleArn,omitempty" late:"true"`
	// Lets Systems Manager open sessions on the nodes. The group then has a role of its own.
	SSM bool `json:"ssm,omitempty"`
	// An EC2 key pair for the nodes. No port is opened: do that in one of securityGroupIds.
	SSHKeyName string `json:"sshKeyName,omitempty" late:"true"`
	// How many nodes an update replaces at once: a count, or a share such as 25%. The default is 1.
	MaxUnavailable string `json:"maxUnavailable,omitempty" also:"integer"`
	// Lets EKS replace nodes that turn unhealthy. Unset, it stays as it is: off at first.
	Repair *bool `json:"repair,omitempty"`
	// An On-Demand Capacity Reservation to launch into. It needs one instance type and one zone.
	CapacityReservationID string `json:"capacityReservationId,omitempty" late:"cr-%s"`
	// Gives the nodes Elastic Fabric Adapters, in a cluster placement group. It needs one zone.
	EFA bool `json:"efa,omitempty"`
}

// Disk describes the EBS volume that holds a node's containers.
type Disk struct {
	// The volume's type. The default is gp3.
	Type string `json:"type,omitempty" enum:"gp2,gp3,io1,io2"`
	// Its IOPS, which io1 and io2 need and gp2 does not take.
	IOPS int `json:"iops,omitempty"`
	// Its throughput in MiB/s, for gp3.
	Throughput int `json:"throughput,omitempty"`
	// The key that encrypts the node's disks. Its policy must admit the role AWSServiceRoleForAutoScaling. The default is the account's key for EBS.
	KMSKeyARN string `json:"kmsKeyArn,omitempty" late:"true"`
}

// Taint keeps pods that do not tolerate it off a group's nodes.
type Taint struct {
	// The taint's key.
	Key string `json:"key,omitempty" required:"true"`
	// Its value.
	Value string `json:"value,omitempty"`
	// What it does to those pods. EKS's spelling, NO_SCHEDULE, works too.
	Effect string `json:"effect,omitempty" default:"NoSchedule" enum:"NoSchedule,PreferNoSchedule,NoExecute"`
}

func (g NodeGroup) withDefaults() NodeGroup {
	g.Version = trimVersion(g.Version)
	// Bottlerocket's own documentation writes each setting with this prefix.
	if settings, ok := g.Bottlerocket["settings"].(map[string]any); ok && len(g.Bottlerocket) == 1 {
		g.Bottlerocket = settings
	}
	if g.Max == nil {
		g.Max = new(max(*g.Min, g.initialSize(), 1))
	}
	return g
}

func (g NodeGroup) initialSize() int {
	return *cmp.Or(g.Desired, g.Min)
}

func (g NodeGroup) admitsCoreDNS() bool {
	return !g.windows() && !slices.ContainsFunc(g.Taints, func(t Taint) bool { return t.Key != "CriticalAddonsOnly" && t.Effect != "PreferNoSchedule" })
}

func (g NodeGroup) windows() bool { return strings.HasPrefix(g.OS, "windows") }

func (g NodeGroup) bottlerocket() bool { return g.OS == "bottlerocket" }

// maxUnavailable returns how many nodes an update takes at once, or 0 if the setting cannot be read.
func (g NodeGroup) maxUnavailable() (n int, percent bool) {
	text, percent := strings.CutSuffix(cmp.Or(g.MaxUnavailable, "1"), "%")
	n, _ = strconv.Atoi(strings.TrimSpace(text))
	return n, percent
}

func (s Spec) hasGroup(matches func(NodeGroup) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.NodeGroups)), matches)
}
