package scheduling

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Nodes are all that a cluster may run pods on.
type Nodes struct {
	Pools   []Pool
	Fargate []FargateSelector
}

// A FargateSelector sends pods to Fargate. Its namespace, keys and values may hold * and ?.
type FargateSelector struct {
	Profile, Namespace string
	Labels             map[string]string
}

func (s FargateSelector) selects(namespace string, labels map[string]string) bool {
	matches := func(pattern, text string) bool {
		// A label's key may have a slash, which is nothing special here.
		ok, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " "))
		return ok
	}
	for key, value := range s.Labels {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(labels)), func(k string) bool { return matches(key, k) && matches(value, labels[k]) }) {
			return false
		}
	}
	return matches(s.Namespace, namespace)
}

// A Pod is the little of a pod's template that decides where it runs.
type Pod struct {
	Placement
	labels map[string]string
	// notOnFargate is what it needs that Fargate lacks, if anything, and shunsFargate is set if it asks for EC2.
	notOnFargate string
	shunsFargate bool
}

// NewPod returns nil for a pod that something other than its own spec places.
func NewPod(template corev1.PodTemplateSpec) *Pod {
	spec := template.Spec
	if spec.NodeName != "" || spec.RuntimeClassName != nil {
		return nil
	}
	pod := &Pod{
		Placement: Placement{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations},
		labels:    template.Labels, shunsFargate: template.Annotations[computeTypeLabel] == "ec2",
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	if spec.HostNetwork {
		pod.notOnFargate = "the host's network"
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		if s := c.SecurityContext; s != nil && s.Privileged != nil && *s.Privileged {
			pod.notOnFargate = "a privileged container"
		}
		for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
			// EKS admits a pod that asks for an extended resource with a toleration of the taint of that name.
			if amount := c.Resources.Limits[name]; strings.Contains(string(name), "/") {
				pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
				if strings.HasSuffix(string(name), "/gpu") && !amount.IsZero() {
					pod.notOnFargate = "a GPU"
				}
			}
		}
	}
	return pod
}

// Obstacle says why a pod in a namespace would find no node. It is empty if there is one that would do.
func (n Nodes) Obstacle(namespace string, pod *Pod) string {
	for _, s := range n.Fargate {
		if pod.shunsFargate || !s.selects(namespace, pod.labels) {
			continue
		}
		// It gets Fargate's scheduler, whatever other nodes there are.
		fargate := newPool(s.Profile, "linux", "amd64")
		fargate.Labels[computeTypeLabel] = []string{"fargate"}
		switch {
		case pod.notOnFargate != "":
			return "the Fargate profile " + s.Profile + " selects it, and it needs " + pod.notOnFargate
		case !fargate.matches(pod.Placement):
			return "the Fargate profile " + s.Profile + " selects it, and Fargate lacks the labels that are asked for: " + pod.requirements()
		}
		return ""
	}
	// A pod that would do on Linux is taken to be for Linux.
	pools := n.Pools
	if !slices.ContainsFunc(slices.Concat(pod.terms()...), func(r corev1.NodeSelectorRequirement) bool {
		return strings.Contains(r.Key, windows) || r.Operator == corev1.NodeSelectorOpIn && slices.Contains(r.Values, windows)
	}) {
		pools = slices.DeleteFunc(slices.Clone(pools), func(p Pool) bool { return slices.Equal(p.Labels[corev1.LabelOSStable], []string{windows}) })
	}
	switch shortfalls := Fit(pools, []Workload{{Placement: pod.Placement, Replicas: 1}}); {
	case len(shortfalls) == 0:
		return ""
	case shortfalls[0].Cause == NoNodes && len(n.Fargate) > 0:
		return "no Fargate profile selects it, and there is no other node"
	default:
		return shortfalls[0].Reason
	}
}
