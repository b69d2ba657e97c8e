package rules_test

import (
	"testing"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

func withNodes(groups ...string) change {
	var in inventory.Infrastructure
	for _, group := range groups {
		in.Nodes.Pools = append(in.Nodes.Pools, scheduling.NodeGroupPool("work", fromYAML(group)))
	}
	return built(in)
}

func TestEachWorkloadFitsSomeNode(t *testing.T) {
	const intel, arm = "{instanceTypes: [m6i.large]}", "nodeSelector: {kubernetes.io/arch: arm64}"
	const tainted = "{instanceTypes: [g5.xlarge], taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}"
	pending := func(says string) []found { return anError("unschedulable", says) }
	pods := func(spec string, more ...string) []*model.Unit {
		return units(app("a", append(more, workload("a", spec))...))
	}
	nodes := func(groups ...string) []change { return []change{withNodes(groups...)} }
	karpenter := []change{withNodes(intel), func(c *model.Cluster) { c.Settings.Infrastructure.APIGroups = []string{"karpenter.sh"} }}
	pool := func(requirement string) string {
		return object("karpenter.sh/v1 NodePool a", "spec: {template: {spec: {requirements: [{"+requirement+"}]}}}")
	}
	fargate := func(selector scheduling.FargateSelector) []change {
		return []change{built(inventory.Infrastructure{Nodes: scheduling.Nodes{Fargate: []scheduling.FargateSelector{selector}}})}
	}
	auto := []change{built(inventory.Infrastructure{Nodes: scheduling.Nodes{Pools: scheduling.AutoModePools(nil)}})}
	judge(t, map[string]deployed{
		"no Arm":                 {cluster: nodes(intel), units: pods(arm), want: pending("kubernetes.io/arch In arm64")},
		"Graviton":               {cluster: nodes(intel, "{instanceTypes: [m7g.large]}"), units: pods(arm)},
		"nodes that are unknown": {units: pods(arm)},
		"a taint":                {cluster: nodes(tainted), units: pods(""), want: pending("not tolerated: nvidia.com/gpu")},
		"tolerated for a GPU":    {cluster: nodes(tainted), units: pods("initContainers: [{name: b, image: b, resources: {limits: {nvidia.com/gpu: 1}}}]")},
		"Linux on Windows":       {cluster: nodes(tainted, "{os: windows-2022}"), units: pods(""), want: pending("not tolerated")},
		"Windows on Windows":     {cluster: nodes(intel, "{os: windows-2022}"), units: pods("nodeSelector: {kubernetes.io/os: windows}")},
		"a runtime class":        {cluster: nodes(tainted), units: pods("runtimeClassName: a")},
		"a label of a driver":    {cluster: nodes(intel), units: pods("nodeSelector: {topology.ebs.csi.aws.com/zone: a}")},
		"for Auto Mode only":     {cluster: nodes(intel), units: pods("nodeSelector: {eks.amazonaws.com/compute-type: auto}"), want: pending("compute-type")},
		"Auto Mode's Arm":        {cluster: auto, units: pods(arm), want: pending("CriticalAddonsOnly")},
		"Karpenter's Arm":        {cluster: karpenter, units: pods(arm, pool("key: team, operator: Exists"))},
		"Karpenter's no Arm":     {cluster: karpenter, units: pods(arm, pool("key: kubernetes.io/arch, operator: NotIn, values: [arm64]")), want: pending("arm64")},
		"a generation too old": {
			cluster: karpenter, want: pending("instance-generation"),
			units: pods("nodeSelector: {karpenter.k8s.aws/instance-generation: '3'}", pool("key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['4']")),
		},
		"a pool may be unread":    {cluster: karpenter, units: append(pods(arm), changed(app("b"), unread)), want: aDoubt("unschedulable", "a NodePool")},
		"not without Karpenter":   {cluster: nodes(intel), units: append(pods(arm), changed(app("b"), unread)), want: pending("arm64")},
		"on Fargate":              {cluster: fargate(scheduling.FargateSelector{Namespace: "sh*", Labels: entries{"a?p": "*"}}), units: pods("")},
		"outside its profile":     {cluster: fargate(scheduling.FargateSelector{Namespace: "batch"}), units: pods(""), want: pending("no Fargate profile selects it")},
		"with what Fargate lacks": {cluster: fargate(scheduling.FargateSelector{Namespace: "shop"}), units: pods("hostNetwork: true"), want: pending("the host's network")},
	})
}
