package rules

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

func unschedulablePods(p *pass, s *apiServer) {
	in := s.infrastructure()
	if in == nil {
		return
	}
	nodes := in.Nodes
	nodes.Pools = slices.Clone(nodes.Pools)
	for _, o := range s.objects {
		if o.Kind == "NodePool" && o.Group() == "karpenter.sh" {
			var pool scheduling.NodePool
			_ = o.Decode(&pool) // A wrong type is another rule's.
			nodes.Pools = append(nodes.Pools, pool.Pool())
		}
	}
	doubt := sync.OnceValue(func() string { return p.schedulingCaveat(s) })
	for u, o := range s.objects {
		if !isWorkload(o) {
			continue
		}
		pod := memo.Get(p.cache, podKey(o.JSON), func() *scheduling.Pod { return podOf(o) })
		if pod == nil {
			continue
		}
		switch obstacle := nodes.Obstacle(s.namespace(u, o), pod); {
		case obstacle == "":
		case doubt() != "":
			p.reportObject(u, o, finding.NotChecked, "%s would stay Pending, since %s; unless %s", p.describe(u, o), obstacle, doubt())
		default:
			p.reportObject(u, o, finding.Error, "%s would stay Pending, since %s", p.describe(u, o), obstacle)
		}
	}
}

// isWorkload leaves out DaemonSets, which are often meant for nodes that a cluster lacks.
func isWorkload(o model.Object) bool {
	switch kindOf(o) {
	case groupKind{"", "Pod"}, groupKind{"apps", "Deployment"}, groupKind{"apps", "StatefulSet"}, groupKind{"apps", "ReplicaSet"},
		groupKind{"batch", "Job"}, groupKind{"batch", "CronJob"}, groupKind{"argoproj.io", "Rollout"}:
		return true
	}
	return false
}

// podOf returns nil for a workload that starts no pod, or that cannot be read.
func podOf(o model.Object) *scheduling.Pod {
	if o.Kind == "Pod" {
		var pod corev1.PodTemplateSpec
		if o.Decode(&pod) != nil {
			return nil
		}
		return scheduling.NewPod(pod)
	}
	var workload struct {
		Spec struct {
			Replicas    *int
			Suspend     bool
			Template    corev1.PodTemplateSpec
			JobTemplate struct {
				Spec struct{ Template corev1.PodTemplateSpec }
			}
		}
	}
	err := o.Decode(&workload)
	spec := workload.Spec
	if o.Kind == "CronJob" {
		spec.Template = spec.JobTemplate.Spec.Template
	}
	if err != nil || spec.Suspend || spec.Replicas != nil && *spec.Replicas == 0 || len(spec.Template.Spec.Containers) == 0 {
		return nil
	}
	return scheduling.NewPod(spec.Template)
}

// schedulingCaveat says what could still find a node for a pod that fits none of the known ones.
func (p *pass) schedulingCaveat(s *apiServer) string {
	if s.has(placesPods) {
		return "an admission policy places it"
	}
	units, more := p.unreadUnits(s.cluster)
	isKarpenter := func(u *model.Unit) bool { return strings.Contains(u.Main().Chart+u.Main().Path, "karpenter") }
	takesPools := slices.Contains(s.infrastructure().APIGroups, "karpenter.sh") || slices.Contains(s.cluster.Addons, "karpenter") ||
		s.crds[groupKind{"karpenter.sh", "NodePool"}] != nil || slices.ContainsFunc(s.units, isKarpenter)
	// No published chart of the catalog has pools, but Karpenter's folder in the repository has.
	mayHavePools := func(u *model.Unit) bool {
		return u.Target == s.cluster && (u.Addon == "" || u.Addon == "karpenter" && (u.Incomplete || u.Broken))
	}
	if takesPools && (more || slices.ContainsFunc(units, mayHavePools)) {
		return "a NodePool for it is in what was not read"
	}
	return ""
}

func placesPods(o model.Object) bool {
	written := o.JSON.Value()
	mutates := o.Kind == "MutatingAdmissionPolicy" || o.Kind == "MutatingPolicy" || o.Group() == "mutations.gatekeeper.sh" ||
		o.Group() == "kyverno.io" && strings.Contains(written, `"mutate"`)
	return mutates && (strings.Contains(written, "tolerations") || strings.Contains(written, "nodeSelector") || strings.Contains(written, "affinity"))
}
