package scheduling

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/instancetype"
)

// NodeGroupLabel has the name in EKS of a node's group, which is not its name in the settings.
const NodeGroupLabel = "eks.amazonaws.com/nodegroup"

const (
	computeTypeLabel = "eks.amazonaws.com/compute-type"
	nodePoolLabel    = "karpenter.sh/nodepool"
	windows          = string(corev1.Windows)
)

// The labels whose values the settings do not tell: those of the kubelet, EKS and the cloud provider, and those that
// agents add once they have looked at a node.
var openLabels = []string{
	"kubernetes.io/hostname", "topology.", "failure-domain.beta.", "beta.kubernetes.io/", "node.kubernetes.io/", "eks.amazonaws.com/", "k8s.io/",
	"vpc.amazonaws.com/", "bottlerocket.aws/", "feature.node.kubernetes.io/", "nvidia.com/",
}

func newPool(name, os string, architectures ...string) Pool {
	return Pool{
		Name: name, Nodes: Unlimited, FreeSlots: Unlimited, OpenLabels: openLabels,
		Labels: map[string][]string{corev1.LabelOSStable: {os}, corev1.LabelArchStable: architectures},
	}
}

func noneOf(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

// NodeGroupPool returns the pool, of no limited size, of a valid entry of cluster.nodeGroups. It reads the entry as
// JSON, since its type comes with Pulumi.
func NodeGroupPool(name string, settings any) Pool {
	var g struct {
		OS                   string
		InstanceTypes, Zones []string
		Spot                 bool
		Labels               map[string]string
		Taints               []corev1.Taint
		Bottlerocket         struct {
			Kubernetes struct {
				Labels map[string]string `json:"node-labels"`
			}
		}
	}
	encoded, _ := json.Marshal(settings) // Validation reports what does not encode, or has another shape.
	_ = json.Unmarshal(encoded, &g)

	os, arch, capacity := "linux", "amd64", "ON_DEMAND"
	if strings.HasPrefix(g.OS, windows) {
		os = windows
	}
	if slices.ContainsFunc(g.InstanceTypes, instancetype.IsArm) {
		arch = "arm64"
	}
	if g.Spot {
		capacity = "SPOT"
	}
	pool := newPool(name, os, arch)
	pool.Taints, pool.Limits = g.Taints, []corev1.NodeSelectorRequirement{noneOf(computeTypeLabel, "auto", "fargate", "hybrid")}
	pool.Labels[corev1.LabelInstanceTypeStable], pool.Labels["eks.amazonaws.com/capacityType"] = g.InstanceTypes, []string{capacity}
	if len(g.Zones) > 0 {
		pool.Labels[corev1.LabelTopologyZone] = g.Zones
	}
	pool.label(g.Labels)
	pool.label(g.Bottlerocket.Kubernetes.Labels)
	return pool
}

func (p Pool) label(labels map[string]string) {
	for key, value := range labels {
		p.Labels[key] = []string{value}
	}
}

// AutoModePools returns those of Auto Mode's own pools that are named, or for nil all of them.
func AutoModePools(names []string) (pools []Pool) {
	if names == nil {
		names = []string{"general-purpose", "system"}
	}
	for _, name := range names {
		pool := newPool("Auto Mode's "+name, "linux", "amd64")
		pool.OpenLabels = append([]string{"karpenter.sh/"}, openLabels...)
		pool.label(map[string]string{nodePoolLabel: name, computeTypeLabel: "auto", "karpenter.sh/capacity-type": "on-demand"})
		if name == "system" {
			pool.Labels[corev1.LabelArchStable] = []string{"amd64", "arm64"}
			pool.Taints = []corev1.Taint{{Key: "CriticalAddonsOnly", Effect: corev1.TaintEffectNoSchedule}}
		}
		pools = append(pools, pool)
	}
	return pools
}

// A NodePool is Karpenter's object of that kind, which Auto Mode takes too.
type NodePool struct {
	Metadata struct{ Name string }
	Spec     struct {
		Template struct {
			Metadata struct{ Labels map[string]string }
			Spec     struct {
				Requirements []corev1.NodeSelectorRequirement
				Taints       []corev1.Taint
			}
		}
	}
}

// Pool returns the nodes that it may start.
func (n NodePool) Pool() Pool {
	template := n.Spec.Template
	pool := newPool("NodePool "+n.Metadata.Name, "linux", "amd64", "arm64")
	pool.OpenLabels = append([]string{"karpenter.sh/", "karpenter.k8s.aws/"}, openLabels...)
	pool.Taints, pool.Limits = template.Spec.Taints, slices.Clone(template.Spec.Requirements)
	// Which system runs is up to the node class.
	pool.Labels[corev1.LabelOSStable] = []string{"linux", windows}
	for _, r := range template.Spec.Requirements {
		values, known := pool.Labels[r.Key]
		if !known && r.Operator != corev1.NodeSelectorOpIn {
			continue
		}
		if !known {
			values = slices.Clone(r.Values)
		}
		pool.Labels[r.Key] = slices.DeleteFunc(values, func(value string) bool {
			return !holds([]corev1.NodeSelectorRequirement{r}, map[string]string{r.Key: value})
		})
	}
	pool.Limits = append(pool.Limits, noneOf(computeTypeLabel, "fargate", "hybrid"))
	pool.label(template.Metadata.Labels)
	pool.Labels[nodePoolLabel] = []string{n.Metadata.Name}
	return pool
}
