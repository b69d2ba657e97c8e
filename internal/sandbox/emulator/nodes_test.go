package emulator

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func (a account) nodes(label string) (values []string) {
	for _, node := range a.plane().compute.Nodes {
		values = append(values, node.Labels[label])
	}
	return values
}

func TestNodesFollowTheirGroup(t *testing.T) {
	a := newCluster(t)
	const group = "/clusters/c/node-groups/g"
	a.eks(createGroup, groupBody, `"subnets":["subnet-a","subnet-b"],"labels":{"team":"a"},"capacityType":"SPOT","instanceTypes":["m5.large","m5a.large"]`).joins()
	first := a.plane().compute.Nodes[0].Name
	assert.Equal(t, "ip-10-0-0-4.ec2.internal", first)
	assert.Equal(t, []string{"use1-az1", "use1-az2"}, a.nodes(corev1.LabelTopologyZone))
	assert.Equal(t, []string{"m5.large", "m5a.large"}, a.nodes(corev1.LabelInstanceTypeStable))
	assert.Equal(t, []string{"SPOT", "SPOT"}, a.nodes("eks.amazonaws.com/capacityType"))
	assert.ElementsMatch(t, []string{"aws-node", "kube-proxy"}, a.plane().compute.DaemonSets)

	a.eks("POST "+group+"/update-config", `"scalingConfig":{"maxSize":3,"desiredSize":3},"labels":{"addOrUpdateLabels":{"team":"b"}}`,
		`"taints":{"addOrUpdateTaints":[{"key":"t","effect":"NO_EXECUTE"}]}`).ok()
	assert.Equal(t, []string{"b", "b", "b"}, a.nodes("team"))
	assert.Equal(t, first, a.plane().compute.Nodes[0].Name)
	assert.Equal(t, []corev1.Taint{{Key: "t", Effect: corev1.TaintEffectNoExecute}}, a.plane().compute.Nodes[0].Spec.Taints)

	a.eks("POST /clusters/c/updates", `"version":"1.36"`).ok()
	assert.Equal(t, "v1.35.0-eks", a.plane().compute.Nodes[0].Status.NodeInfo.KubeletVersion)
	a.eks("POST "+group+"/update-version", `"version":"1.36"`).ok()
	assert.Equal(t, "v1.36.0-eks", a.plane().compute.Nodes[0].Status.NodeInfo.KubeletVersion)
	assert.NotEqual(t, first, a.plane().compute.Nodes[0].Name)

	a.newGroup(`"subnets":["subnet-isolated"]`).cannotJoin("no way to the internet")
	a.eks("DELETE " + group).ok()
	assert.Empty(t, a.plane().compute.Nodes)
}

func TestANodesPodLimit(t *testing.T) {
	medium, large := shape{cpus: 2, interfaces: 3, addresses: 6, nitro: true}, shape{cpus: 96, interfaces: 15, addresses: 50, nitro: true}
	const custom, prefixes = `{"env":{"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG":"true"}}`, `{"env":{"ENABLE_PREFIX_DELEGATION":"true"}}`
	for name, c := range map[string]struct {
		machines
		cni  string
		want int
	}{
		"is its addresses":                {machines{shapes: []shape{medium}}, "", 17},
		"is the lowest among the types":   {machines{shapes: []shape{large, medium}}, "", 17},
		"has a ceiling":                   {machines{shapes: []shape{large}}, "", 250},
		"falls with custom networking":    {machines{shapes: []shape{medium}}, custom, 12},
		"rises with prefixes":             {machines{shapes: []shape{medium}}, prefixes, 110},
		"but not on a custom image":       {machines{shapes: []shape{medium}, AMIType: customAMI}, prefixes, 17},
		"is one interface's with Windows": {machines{shapes: []shape{medium}, image: system{windows: true}}, "", 5},
	} {
		cl := cluster{addons: map[string]*addon{vpcCNI: {Configuration: c.cni}}}
		assert.Equal(t, c.want, cl.maxPods(&c.machines), name)
	}
	_, allocatable := shape{cpus: 2, memoryMiB: 4096, interfaces: 3, addresses: 6}.resources(17)
	assert.Equal(t, "1930m 3554Mi", fmt.Sprint(allocatable.Cpu(), " ", allocatable.Memory()))
}

func TestUserDataSetsThePodLimit(t *testing.T) {
	for amiType, text := range map[string]string{
		"AL2023_x86_64_STANDARD": inMIME(nodeConfig + "spec: {kubelet: {config: {maxPods: 42}}}"),
		"BOTTLEROCKET_x86_64":    "[settings.kubernetes]\nmax-pods = 42",
	} {
		a := newCluster(t)
		a.newGroup(a.template(userData(text)), `"amiType":"`+amiType+`"`).joins()
		assert.Equal(t, "42", a.plane().compute.Nodes[0].Status.Allocatable.Pods().String(), amiType)
	}
}

func TestFargateAndAutoModeStartNodesForThePodsThatTheyTake(t *testing.T) {
	o := onDemand{zones: []string{"a", "b"}, pools: builtInNodePools, selectors: []fargateSelector{{Namespace: "batch-*"}}}
	for text, want := range map[string]string{
		`metadata: {namespace: batch-1}`:                                                              "fargate  amd64 a",
		`metadata: {namespace: batch-1}, spec: {hostNetwork: true}`:                                   "",
		`metadata: {namespace: batch-1, annotations: {eks.amazonaws.com/compute-type: ec2}}`:          "auto general-purpose amd64 a",
		`spec: {nodeSelector: {topology.kubernetes.io/zone: b}}`:                                      "auto general-purpose amd64 b",
		`spec: {nodeSelector: {kubernetes.io/arch: arm64}}`:                                           "",
		`spec: {nodeSelector: {kubernetes.io/arch: arm64}, tolerations: [{key: CriticalAddonsOnly}]}`: "auto system arm64 a",
		`spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}`:                            "",
	} {
		var pod corev1.Pod
		require.NoError(t, yaml.Unmarshal([]byte("{"+text+"}"), &pod))
		got := ""
		if node := o.launch(&pod); node != nil {
			l := node.Labels
			got = l["eks.amazonaws.com/compute-type"] + " " + l["karpenter.sh/nodepool"] + " " + l[corev1.LabelArchStable] + " " + l[corev1.LabelTopologyZone]
		}
		assert.Equal(t, want, got, text)
	}
}
