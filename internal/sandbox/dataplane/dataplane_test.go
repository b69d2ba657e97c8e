package dataplane_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/kubetest"
)

type cluster struct {
	*kubetest.Server
	plane *dataplane.DataPlane
}

func node(name, pool string, taints ...corev1.Taint) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": pool, corev1.LabelOSStable: "linux"}},
		Spec:       corev1.NodeSpec{Taints: taints},
		Status: corev1.NodeStatus{
			Capacity:  corev1.ResourceList{corev1.ResourcePods: resource.MustParse("20")},
			Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		},
	}
}

func deployment(name string, replicas int, pool string) string {
	return fmt.Sprintf(`
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: %[2]d, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {nodeSelector: {pool: %[3]s}, containers: [{name: a, image: a}],
    initContainers: [{name: first, image: a}, {name: sidecar, image: a, restartPolicy: Always}]}}}}`, name, replicas, pool)
}

func (c cluster) set(t *testing.T, nodes ...*corev1.Node) {
	require.NoError(t, c.plane.Set(t.Context(), dataplane.Compute{Nodes: nodes, DaemonSets: []string{"aws-node"}}))
}

func (c cluster) kubectl(t *testing.T, command string) string {
	t.Helper()
	out, err := c.Kubectl(t.Context(), strings.Fields(command)...)
	require.NoError(t, err)
	return out
}

// await waits until a field of some objects has these values.
func (c cluster) await(t *testing.T, objects, field, want string) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		got, err := c.Kubectl(t.Context(), append(strings.Fields("get "+objects), "--output=jsonpath={"+field+"}")...)
		require.NoError(collect, err)
		assert.Equal(collect, want, got)
	}, 2*time.Minute, 300*time.Millisecond)
}

func TestOnAnAPIServer(t *testing.T) {
	c := cluster{Server: kubetest.Start(t)}
	var err error
	c.plane, err = dataplane.Start(t.Context(), c.Kubeconfig)
	require.NoError(t, err)
	c.set(t, node("a", "main"))
	c.await(t, "daemonset/aws-node --namespace=kube-system", ".status.numberReady", "1")

	t.Run("Helm waits for a hook and for pods that have a node", c.helmWaits)
	t.Run("a drain keeps to a disruption budget", c.drains)
	t.Run("a node follows its group, and keeps what others gave it", c.relabels)
	t.Run("a launched node lasts as long as its pod", c.launches)
	t.Run("an Ingress gets an address once its class is there", c.servesIngresses)
	t.Run("what would call a pod holds nothing up", c.callsNoPod)
}

func (c cluster) helmWaits(t *testing.T) {
	install := func(name, pool, timeout string) error {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, fstest.MapFS{
			"Chart.yaml": {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
			"templates/all.yaml": {Data: []byte(`{apiVersion: v1, kind: Service, metadata: {name: ` + name + `}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `, annotations: {helm.sh/hook: post-install}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}` + deployment(name, 2, pool))},
		}))
		_, err := c.Helm(t.Context(), "install", name, dir, "--wait", "--timeout="+timeout)
		return err
	}
	require.NoError(t, install("fits", "main", "2m"))
	assert.Equal(t, "2 1", c.kubectl(t, "get deployment/fits job/fits --output=jsonpath={.items[*].status['availableReplicas','succeeded']}"))

	assert.ErrorContains(t, install("pending", "none", "2s"), "deadline exceeded")
	c.await(t, "pods --selector=app=pending", ".items[*].status.conditions[*].reason", "Unschedulable Unschedulable")
	c.kubectl(t, "delete deployment/fits deployment/pending --cascade=foreground")
}

func (c cluster) drains(t *testing.T) {
	require.NoError(t, c.Apply(t.Context(), `---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}`+deployment("web", 2, "main")))
	c.await(t, "pdb/web", ".status.disruptionsAllowed", "1")

	// The first pod's successor has no other node, so the second must stay.
	_, err := c.Kubectl(t.Context(), "drain", "a", "--ignore-daemonsets", "--timeout=4s")
	assert.ErrorContains(t, err, "would violate the pod's disruption budget")
	c.await(t, "pods --selector=app=web", ".items[*].spec.nodeName", "a")

	c.set(t, node("a", "main"), node("b", "main"))
	c.await(t, "pdb/web", ".status.disruptionsAllowed", "1")
	c.kubectl(t, "drain a --ignore-daemonsets --timeout=2m")
	c.await(t, "pods --selector=app=web", ".items[*].spec.nodeName", "b b")
}

func (c cluster) relabels(t *testing.T) {
	c.kubectl(t, "label node/b mine=yes")
	c.kubectl(t, "taint node b mine:PreferNoSchedule")
	c.set(t, node("b", "other", corev1.Taint{Key: "out", Effect: corev1.TaintEffectNoExecute}), node("c", "main"))
	assert.Equal(t, "other,yes,mine out", c.kubectl(t, "get node/b --output=jsonpath={.metadata.labels.pool},{.metadata.labels.mine},{.spec.taints[*].key}"))
	c.await(t, "pods --selector=app=web", ".items[*].spec.nodeName", "c c")

	c.set(t, node("d", "main"))
	assert.Equal(t, "node/d\n", c.kubectl(t, "get nodes --output=name"))
	c.await(t, "pods --selector=app=web", ".items[*].spec.nodeName", "d d")
}

func (c cluster) launches(t *testing.T) {
	require.NoError(t, c.Apply(t.Context(), deployment("batch", 2, "launched")))
	require.NoError(t, c.plane.Set(t.Context(), dataplane.Compute{Nodes: []*corev1.Node{node("d", "main")}, Launch: func(*corev1.Pod) *corev1.Node {
		launched := node("", "launched")
		launched.GenerateName, launched.Status.Capacity = "fargate-", nil
		return launched
	}}))
	c.await(t, "deployment/batch", ".status.availableReplicas", "2")
	c.await(t, "nodes", ".items[*].metadata.labels.pool", "main launched launched")
	c.kubectl(t, "delete deployment/batch")
	c.await(t, "nodes", ".items[*].metadata.labels.pool", "main")
}

func (c cluster) servesIngresses(t *testing.T) {
	c.kubectl(t, "create ingress a --class=nginx --default-backend=web:80")
	c.kubectl(t, "create ingress b --class=alb --default-backend=web:80")
	require.NoError(t, c.Apply(t.Context(), `---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: alb}, spec: {controller: ingress.k8s.aws/alb}}`))
	c.await(t, "ingresses", "..hostname", "b.default.elb.invalid")
}

func (c cluster) callsNoPod(t *testing.T) {
	require.NoError(t, c.Apply(t.Context(), `---
{apiVersion: v1, kind: List, items: [
  {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: web}, webhooks: [{name: web.example.com,
    admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: default, name: web}},
    rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: ["*"]}]}]},
  {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 443}]}},
  {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics.example.com},
    spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: default, name: web}}}]}`))
	c.await(t, "apiservice/v1.metrics.example.com", ".status.conditions[*].status", "True")
	c.kubectl(t, "create namespace passing")
	c.kubectl(t, "delete namespace passing --timeout=2m")

	_, err := c.Kubectl(t.Context(), "logs", "deployment/web")
	assert.ErrorContains(t, err, dataplane.NoContainers)
}
