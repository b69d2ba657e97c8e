package integration

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/instancetype"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory/stacks"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

// variedCompute has a node in each zone that a group names, so that the settings tell all of a node's labels below.
const variedCompute = `
fargate:
  batch: {selectors: [{namespace: batch}]}
nodeGroups:
  system: {instanceTypes: [t3.medium], min: 2, max: 3, zones: [us-west-2a, us-west-2b]}
  small: {instanceTypes: [t3.small], min: 1, zones: [us-west-2a], spot: true, labels: {team: web, tier: "1"}, taints: [{key: spot, effect: PreferNoSchedule}]}
  arm:
    {instanceTypes: [m7g.large], min: 1, zones: [us-west-2b], os: bottlerocket, kubelet: {maxPods: 40}, bottlerocket: {kubernetes: {node-labels: {tier: "3"}}},
     labels: {team: data}, taints: [{key: dedicated, value: data, effect: NoExecute}]}
  gpu: {instanceTypes: [g5.xlarge], min: 1, zones: [us-west-2a], labels: {team: ml}, taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]}
  win: {instanceTypes: [m6i.large], min: 1, zones: [us-west-2b], os: windows-2022, labels: {team: web, tier: "5"}, taints: [{key: dedicated, value: win, effect: NoSchedule}]}`

var (
	// settledLabels are those whose values the settings tell. Some of the values are on no node.
	settledLabels = map[string][]string{
		corev1.LabelOSStable: {"linux", "windows"}, corev1.LabelArchStable: {"amd64", "arm64"},
		corev1.LabelTopologyZone:         {"us-west-2a", "us-west-2b", "us-west-2c"},
		corev1.LabelInstanceTypeStable:   {"t3.medium", "t3.small", "m7g.large", "c5.large"},
		"eks.amazonaws.com/capacityType": {"SPOT", "ON_DEMAND"},
		"team":                           {"web", "data", "ml", "none"}, "tier": {"1", "3", "5"}, "absent": {"1"},
	}
	// openLabels are those of which check grants what it cannot know.
	openLabels = map[string][]string{
		corev1.LabelTopologyRegion: {"us-west-2", "eu-west-1"}, "beta.kubernetes.io/arch": {"amd64", "arm64"},
		"eks.amazonaws.com/nodegroup": {"system", "other"}, "eks.amazonaws.com/compute-type": {"fargate", "auto"},
		"topology.k8s.aws/zone-id": {"usw2-az1", "usw2-az2"},
	}
)

// schedules gives the stack varied nodes, which reach the scheduler by way of Pulumi and the emulator, and check by way of the settings.
func (d deployment) schedules(t *testing.T) {
	var compute settings
	require.NoError(t, yaml.Unmarshal([]byte(variedCompute), &compute))
	d = d.with(settings{"cluster.nodeGroups": compute["nodeGroups"], "cluster.fargate": compute["fargate"]})
	d.up(t)
	config, err := clientcmd.BuildConfigFromFlags("", d.open(t).Cluster.Kubeconfig)
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client := kubernetes.NewForConfigOrDie(config)

	t.Run("each group has its nodes", func(t *testing.T) {
		nodes, err := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		var got []string
		for _, n := range nodes.Items {
			got = append(got, fmt.Sprint(n.Labels[corev1.LabelInstanceTypeStable], " ", n.Labels[corev1.LabelTopologyZone], " ",
				n.Labels[corev1.LabelOSStable], n.Labels[corev1.LabelWindowsBuild], "/", n.Labels[corev1.LabelArchStable], " ", n.Status.Allocatable.Pods()))
		}
		assert.ElementsMatch(t, []string{
			"t3.medium us-west-2a linux/amd64 17", "t3.medium us-west-2b linux/amd64 17", "t3.small us-west-2a linux/amd64 11",
			"m7g.large us-west-2b linux/arm64 40", "g5.xlarge us-west-2a linux/amd64 58", "m6i.large us-west-2b windows10.0.20348/amd64 9",
		}, got)
	})
	t.Run("check finds no node where the scheduler finds none", func(t *testing.T) { agreesWithTheScheduler(t, client, compute) })
	t.Run("a node takes as many pods as the preview counts on", func(t *testing.T) {
		room, _ := instancetype.PodAddresses("t3.small", false)
		spec := corev1.PodSpec{NodeSelector: map[string]string{"tier": "1"}, Containers: []corev1.Container{{Name: "a", Image: "a"}}}
		for i := range room + 1 {
			assert.Equal(t, i < room, schedule(t, client, spec).Spec.NodeName != "", "pod %d", i+1)
		}
	})
	t.Run("Fargate takes the pods that it selects", func(t *testing.T) {
		d.administer(t, "create", "namespace", "batch")
		d.administer(t, "create", "deployment", "report", "--namespace=batch", "--image=a", "--replicas=0")
		d.administer(t, "patch", "deployment/report", "--namespace=batch",
			`--patch={"spec": {"replicas": 1, "template": {"spec": {"nodeSelector": {"eks.amazonaws.com/compute-type": "fargate"}}}}}`)
		d.administer(t, "rollout", "status", "deployment/report", "--namespace=batch", "--timeout=2m")
	})
}

func agreesWithTheScheduler(t *testing.T, client kubernetes.Interface, compute settings) {
	dir := t.TempDir()
	stack, err := yaml.Marshal(settings{"config": settings{"aws:region": region, "p:cluster": compute, "p:defaults": settings{"cluster": settings{"version": "1.36"}}}})
	require.NoError(t, err)
	writeUnder(t, dir, "Pulumi.yaml", "{name: p, runtime: go}")
	writeUnder(t, dir, "Pulumi.dev.yaml", string(stack))
	project, err := stacks.Load(dir)
	require.NoError(t, err)
	require.Empty(t, project.Clusters[0].Problems)
	nodes, trials := project.Clusters[0].Settings.Infrastructure.Nodes, scheduleRandomPods(t, client)

	pending := len(slices.DeleteFunc(slices.Clone(trials), func(tr trial) bool { return tr.node != "" }))
	t.Logf("the scheduler found no node for %d of %d pods", pending, len(trials))
	assert.InDelta(t, len(trials)/2, pending, float64(len(trials)/4), "both verdicts must be common")
	for _, d := range disagreements(nodes, trials) {
		t.Error(d)
	}

	for mistake, commit := range map[string]func(*scheduling.Pool){
		"ignores taints":           func(p *scheduling.Pool) { p.Taints = nil },
		"takes every node for x86": func(p *scheduling.Pool) { p.Labels[corev1.LabelArchStable] = []string{"amd64"} },
		"does not know the zones":  func(p *scheduling.Pool) { delete(p.Labels, corev1.LabelTopologyZone) },
		"loses a label":            func(p *scheduling.Pool) { delete(p.Labels, "tier") },
	} {
		mistaken := slices.Clone(nodes.Pools)
		for i := range mistaken {
			mistaken[i].Labels = maps.Clone(mistaken[i].Labels)
			commit(&mistaken[i])
		}
		found := disagreements(scheduling.Nodes{Pools: mistaken}, trials)
		t.Logf("a check that %s is wrong about %d", mistake, len(found))
		assert.NotEmpty(t, found, "these pods would not expose a check that %s", mistake)
	}
}

// A trial is a pod, and the node that the scheduler gave it, if any.
type trial struct {
	spec corev1.PodSpec
	node string
	// exact says that the settings tell all that the pod asks about.
	exact bool
}

func scheduleRandomPods(t *testing.T, client kubernetes.Interface) (trials []trial) {
	windows, err := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{LabelSelector: corev1.LabelOSStable + "=windows"})
	require.NoError(t, err)
	require.Len(t, windows.Items, 1)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		tr := trial{exact: i%4 > 0}
		tr.spec = randomPodSpec(random, tr.exact)
		pod := schedule(t, client, tr.spec)
		require.NoError(t, client.CoreV1().Pods("default").Delete(t.Context(), pod.Name, *metav1.NewDeleteOptions(0)))
		// The scheduler puts a pod for Linux on Windows, where it cannot run.
		if tr.node = pod.Spec.NodeName; tr.node != windows.Items[0].Name || asksForWindows(tr.spec) {
			trials = append(trials, tr)
		}
	}
	return trials
}

// disagreements describes the pods that check refuses and the scheduler binds, and the exact ones that it lets by in vain.
func disagreements(nodes scheduling.Nodes, trials []trial) (found []string) {
	for _, tr := range trials {
		obstacle := nodes.Obstacle("default", scheduling.NewPod(corev1.PodTemplateSpec{Spec: *tr.spec.DeepCopy()}))
		if obstacle != "" && tr.node != "" || obstacle == "" && tr.node == "" && tr.exact {
			text, _ := yaml.Marshal(tr.spec) // The API server has taken it.
			found = append(found, fmt.Sprintf("check's obstacle is %q, and the scheduler's node %q, for:\n%s", obstacle, tr.node, text))
		}
	}
	return found
}

func asksForWindows(spec corev1.PodSpec) bool {
	asks := spec.NodeSelector[corev1.LabelOSStable] == "windows"
	if spec.Affinity != nil {
		for _, term := range spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			asks = asks || slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
				return r.Operator == corev1.NodeSelectorOpIn && slices.Contains(r.Values, "windows")
			})
		}
	}
	return asks
}

// schedule returns a new pod once the scheduler has bound it or given up.
func schedule(t *testing.T, client kubernetes.Interface, spec corev1.PodSpec) *corev1.Pod {
	pods := client.CoreV1().Pods("default")
	pod, err := pods.Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "pod-"}, Spec: spec}, metav1.CreateOptions{})
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		latest, err := pods.Get(t.Context(), pod.Name, metav1.GetOptions{})
		if err == nil {
			pod = latest
		}
		return len(pod.Status.Conditions) > 0
	}, time.Minute, 10*time.Millisecond)
	return pod
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomPodSpec asks, if exact, only for what the settings tell.
func randomPodSpec(random *rand.Rand, exact bool) corev1.PodSpec {
	spec := corev1.PodSpec{NodeSelector: map[string]string{}, Containers: []corev1.Container{{Name: "a", Image: "a"}}}
	labels := maps.Clone(settledLabels)
	if !exact {
		maps.Copy(labels, openLabels)
		if random.IntN(4) == 0 {
			spec.Containers[0].Resources.Limits = corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("1")}
		}
	}
	keys := slices.Sorted(maps.Keys(labels))
	for range pick(random, 0, 0, 1, 1, 2) {
		key := pick(random, keys...)
		spec.NodeSelector[key] = pick(random, labels[key]...)
	}
	var required corev1.NodeSelector
	for range random.IntN(3) {
		var term corev1.NodeSelectorTerm
		for range 1 + random.IntN(2) {
			r := corev1.NodeSelectorRequirement{Key: pick(random, keys...)}
			switch r.Operator = pick[corev1.NodeSelectorOperator](random, "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"); r.Operator {
			case "In", "NotIn":
				r.Values = []string{pick(random, labels[r.Key]...), pick(random, labels[r.Key]...)}
			case "Gt", "Lt":
				r.Key, r.Values = "tier", []string{pick(random, "0", "2", "4")}
			}
			term.MatchExpressions = append(term.MatchExpressions, r)
		}
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, term)
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &required}}
	}
	for range random.IntN(3) {
		key, value, equal := strings.Cut(pick(random, "", "dedicated", "dedicated=data", "dedicated=win", "nvidia.com/gpu", "nvidia.com/gpu=false"), "=")
		toleration := corev1.Toleration{Key: key, Value: value, Effect: pick[corev1.TaintEffect](random, "", "", "NoSchedule", "NoExecute")}
		if !equal {
			toleration.Operator = corev1.TolerationOpExists
		}
		spec.Tolerations = append(spec.Tolerations, toleration)
	}
	return spec
}
