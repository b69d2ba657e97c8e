package emulator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
)

// onDemand is a copy of what Fargate and Auto Mode need of a cluster, since they start nodes outside any call to EKS.
type onDemand struct {
	version, region string
	zones, pools    []string
	selectors       []fargateSelector
}

func (c *cluster) onDemand() onDemand {
	o := onDemand{version: c.Version, region: c.scope.region, zones: slices.Clone(c.zones)}
	if c.hasAutoNodes() {
		o.pools = slices.Sorted(slices.Values(c.Compute.NodePools))
	}
	for _, p := range c.fargateProfiles {
		if p.Status != "DELETING" {
			o.selectors = append(o.selectors, p.Selectors...)
		}
	}
	return o
}

// launch returns the node that EKS would start for a pod, or nil.
func (o onDemand) launch(pod *corev1.Pod) *corev1.Node {
	toFargate := pod.Annotations[dataplane.ComputeTypeLabel] != "ec2" &&
		slices.ContainsFunc(o.selectors, func(s fargateSelector) bool { return s.selects(deployment{pod.Namespace, pod.Labels}) })
	var candidates []*corev1.Node
	for _, zone := range o.zones {
		if !toFargate {
			candidates = append(candidates, o.autoNodes(zone, pod.Spec.Tolerations)...)
		} else if !needsInstance(pod) {
			candidates = append(candidates, o.fargateNode(zone))
		}
	}
	for _, node := range candidates {
		// An affinity that does not parse matches no node.
		if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); matches && !needsGPU(pod) {
			return node
		}
	}
	return nil
}

func needsInstance(pod *corev1.Pod) bool {
	return pod.Spec.HostNetwork || slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return c.SecurityContext != nil && c.SecurityContext.Privileged != nil && *c.SecurityContext.Privileged
	})
}

func needsGPU(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return !c.Resources.Limits.Name(gpuResource, resource.DecimalSI).IsZero()
	})
}

func (o onDemand) fargateNode(zone string) *corev1.Node {
	node := newNode(o.version, o.region, zone, "", system{})
	node.GenerateName, node.Labels[dataplane.ComputeTypeLabel] = "fargate-", "fargate"
	node.Spec.Taints = []corev1.Taint{{Key: dataplane.ComputeTypeLabel, Value: "fargate", Effect: corev1.TaintEffectNoSchedule}}
	// With no room to win, no pod that tolerates the taint preempts the node's own.
	node.Status.Capacity = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}
	return node
}

// autoNodes returns a node of each kind that the built-in pools have for a pod with these tolerations.
func (o onDemand) autoNodes(zone string, tolerations []corev1.Toleration) (nodes []*corev1.Node) {
	for _, pool := range o.pools {
		var taints []corev1.Taint
		types := map[string]system{"m6a.xlarge": {}}
		if pool == "system" {
			taints, types["m6g.xlarge"] = []corev1.Taint{{Key: "CriticalAddonsOnly", Effect: corev1.TaintEffectNoSchedule}}, system{arm: true}
		}
		if _, found := helpers.FindMatchingUntoleratedTaint(klog.Logger{}, taints, tolerations, nil, false); found {
			continue
		}
		for _, name := range sortedKeys(types) {
			node := newNode(o.version, o.region, zone, name, types[name])
			node.GenerateName, node.Spec.Taints = "i-", taints
			node.Labels[dataplane.ComputeTypeLabel], node.Labels["karpenter.sh/nodepool"], node.Labels["karpenter.sh/capacity-type"] = "auto", pool, "on-demand"
			node.Status.Capacity, node.Status.Allocatable = shape{cpus: 4, memoryMiB: 16 << 10}.resources(110)
			nodes = append(nodes, node)
		}
	}
	return nodes
}
