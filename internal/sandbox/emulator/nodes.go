package emulator

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
)

// maxNodes is the most that one group registers, whatever its size.
const maxNodes = 100

var taintEffects = map[string]corev1.TaintEffect{
	"NO_SCHEDULE": corev1.TaintEffectNoSchedule, "NO_EXECUTE": corev1.TaintEffectNoExecute, "PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule,
}

// windowsBuilds are by the year in an AMI type.
var windowsBuilds = map[string]string{"2019": "10.0.17763", "2022": "10.0.20348", "2025": "10.0.26100"}

// An instance is one of a node group's.
type instance struct {
	id      string
	address netip.Addr
	subnet  element
	shape   shape
}

// syncCompute makes the cluster's nodes those that its node groups now have.
func (c *cluster) syncCompute(ctx context.Context) {
	compute := dataplane.Compute{Launch: c.onDemand().launch}
	for _, name := range sortedKeys(c.nodeGroups) {
		g := c.nodeGroups[name]
		c.scale(g)
		for _, i := range g.instances {
			compute.Nodes = append(compute.Nodes, c.groupNode(g, i))
		}
	}
	for addon, name := range map[string]string{vpcCNI: cniServiceAccount, "kube-proxy": "kube-proxy", podIdentityAgent: podIdentityAgent} {
		if c.addons[addon] != nil || c.unmanagedCNI && addon != podIdentityAgent {
			compute.DaemonSets = append(compute.DaemonSets, name)
		}
	}
	abortOn(c.plane.SetCompute(ctx, compute))
}

// scale spreads a group's instances over its subnets. On demand they are all of its first type, and on Spot of each in turn.
func (c *cluster) scale(g *nodeGroup) {
	size := min(g.Scaling.Desired, maxNodes)
	if g.Status != active {
		size = 0
	}
	g.instances = g.instances[:min(size, len(g.instances))]
	for n := len(g.instances); n < size; n++ {
		i := instance{id: "i-0" + randomID()[:16], subnet: g.subnets[n%len(g.subnets)].element, shape: g.shapes[0]}
		if g.CapacityType == "SPOT" {
			i.shape = g.shapes[n%len(g.shapes)]
		}
		block, err := netip.ParsePrefix(i.subnet.text("cidrBlock"))
		abortOn(err)
		// AWS keeps a subnet's first four addresses.
		for i.address = block.Addr().Next().Next().Next().Next(); c.addresses[i.address]; {
			i.address = i.address.Next()
		}
		c.addresses[i.address], g.instances = true, append(g.instances, i)
	}
}

// newNode has the labels that the kubelet and AWS's cloud provider give any node.
func newNode(version, region, zone, instanceType string, image system) *corev1.Node {
	os, arch := string(corev1.Linux), "amd64"
	if image.windows {
		os = string(corev1.Windows)
	}
	if image.arm {
		arch = "arm64"
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{
		corev1.LabelOSStable: os, "beta.kubernetes.io/os": os,
		corev1.LabelArchStable: arch, "beta.kubernetes.io/arch": arch,
		corev1.LabelTopologyRegion: region, corev1.LabelFailureDomainBetaRegion: region,
		corev1.LabelTopologyZone: zone, corev1.LabelFailureDomainBetaZone: zone,
	}}}
	if instanceType != "" {
		node.Labels[corev1.LabelInstanceTypeStable], node.Labels[corev1.LabelInstanceType] = instanceType, instanceType
	}
	node.Status.NodeInfo = corev1.NodeSystemInfo{OperatingSystem: os, Architecture: arch, KubeletVersion: "v" + version + ".0-eks"}
	return node
}

func (c *cluster) groupNode(g *nodeGroup, i instance) *corev1.Node {
	region, zone := c.scope.region, i.subnet.text("availabilityZone")
	node := newNode(g.Version, region, zone, i.shape.name, g.image)
	domain := region + ".compute.internal"
	if region == "us-east-1" {
		domain = "ec2.internal"
	}
	node.Name = "ip-" + strings.ReplaceAll(i.address.String(), ".", "-") + "." + domain
	node.Spec.ProviderID = "aws:///" + zone + "/" + i.id
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: i.address.String()}}
	node.Status.Capacity, node.Status.Allocatable = i.shape.resources(g.maxPods)

	maps.Copy(node.Labels, g.kubelet.Labels)
	maps.Copy(node.Labels, g.Labels)
	maps.Copy(node.Labels, map[string]string{
		"topology.k8s.aws/zone-id":          i.subnet.text("availabilityZoneId"),
		"eks.amazonaws.com/nodegroup":       g.Name,
		"eks.amazonaws.com/capacityType":    g.CapacityType,
		"eks.amazonaws.com/nodegroup-image": cmp.Or(g.data.text("imageId"), "ami-00000000000000000"),
	})
	for year, build := range windowsBuilds {
		if isWindows(g.AMIType) && strings.Contains(g.AMIType, year) {
			node.Labels[corev1.LabelWindowsBuild] = build
		}
	}
	if t := g.Template; t != nil {
		node.Labels["eks.amazonaws.com/sourceLaunchTemplateId"], node.Labels["eks.amazonaws.com/sourceLaunchTemplateVersion"] = t.ID, t.Version
	}
	for _, t := range g.Taints {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: taintEffects[t.Effect]})
	}
	return node
}
