package drain

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/kubetest"
)

// server is a real API server on which the test plays the controllers.
type server struct {
	*kubetest.Server
	t      *testing.T
	client dynamic.Interface
}

func (s server) kubectl(args ...string) string {
	s.t.Helper()
	out, err := s.Kubectl(s.t.Context(), args...)
	require.NoError(s.t, err)
	return strings.Join(strings.Fields(out), " ")
}

func (s server) apply(manifests ...string) {
	s.t.Helper()
	require.NoError(s.t, s.Apply(s.t.Context(), "---\n"+strings.Join(manifests, "\n---\n")))
}

func (s server) release(object string) {
	s.t.Helper()
	s.kubectl("patch", object, "--type=merge", `--patch={"metadata":{"finalizers":null}}`)
}

func definition(k kind, name, scope, version string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}},
  spec: {group: %[2]s, scope: %[4]s, names: {kind: %[3]s, plural: %[1]s}, versions: [{name: %[5]s, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, k.resource, k.group, name, scope, version)
}

const balancer = `{apiVersion: v1, kind: Service, metadata: {name: shop, finalizers: [service.k8s.aws/resources]}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`

func TestDrain(t *testing.T) {
	started := kubetest.Start(t)
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(started.KubeconfigText))
	require.NoError(t, err)
	config.QPS = -1
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	s := server{started, t, client}
	s.apply(
		definition(appProjects, "AppProject", "Namespaced", "v1alpha1"),
		definition(kustomizations, "Kustomization", "Namespaced", "v1"),
		definition(helmReleases, "HelmRelease", "Namespaced", "v2"),
		definition(kind{group: gatewayAPI, resource: "gateways"}, "Gateway", "Namespaced", "v1beta1"),
		definition(waves[1][0], "NodePool", "Cluster", "v1"),
		definition(waves[1][1], "NodeClaim", "Cluster", "v1"),
		definition(waves[2][0], "EC2NodeClass", "Cluster", "v1"),
	)
	s.kubectl("wait", "--for=condition=Established", "crd", "--all")

	for _, c := range []struct {
		name string
		run  func(*testing.T, server)
	}{
		{"a spoke leaves an Argo CD hub", leaveArgoCDHub},
		{"a spoke leaves a Flux hub", leaveFluxHub},
		{"a cluster is emptied in waves", emptyInWaves},
		{"what comes back is deleted again, and its maker named", comesBack},
		{"Auto Mode's load balancers go, and its nodes are left to EKS", leaveAutoModesNodes},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, server{started, t, client}) })
	}
}

func leaveArgoCDHub(t *testing.T, s server) {
	s.apply(
		`{apiVersion: v1, kind: Secret, metadata: {name: ours}, stringData: {server: "https://ours"}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: taken}, stringData: {server: "https://another"}}`,
	)
	for _, name := range []string{"ours", "ours", "taken"} {
		h := &hub{apiServer: newAPIServer(s.client, "default"), secret: name, servers: []string{"https://ours"}}
		require.NoError(t, h.unregister(t.Context()))
	}
	assert.Equal(t, "secret/taken", s.kubectl("get", "secrets", "--output=name"))
}

func leaveFluxHub(t *testing.T, s server) {
	for _, spoke := range []string{"a", "b"} {
		label := "labels: {kustomize.toolkit.fluxcd.io/name: root." + spoke + "}"
		s.apply(
			`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: root.`+spoke+`}, spec: {prune: false}}`,
			`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: dns.`+spoke+`, finalizers: [finalizers.fluxcd.io/hold], `+label+`}, spec: {}}`,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: values.`+spoke+`, `+label+`}}`,
		)
	}
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: kubeconfig}, data: {cluster: "arn:a"}}`)
	// The second stands for a spoke that was refused, because another cluster has its name.
	for root, arn := range map[string]string{"root.a": "arn:a", "root.b": "arn:refused"} {
		h := &hub{apiServer: newAPIServer(s.client, "default"), root: root, configMap: "kubeconfig", servers: []string{arn}}
		require.NoError(t, h.unregister(t.Context()))
	}
	s.kubectl("delete", "configmap/kubeconfig")

	assert.Equal(t, "root.a:suspended root.b dns.a:suspended:deleted dns.b values.b", s.kubectl("get", "kustomizations,helmreleases,configmaps",
		`--output=go-template={{range .items}}{{.metadata.name}}{{with .spec}}{{if .suspend}}:suspended{{end}}{{end}}{{if .metadata.deletionTimestamp}}:deleted{{end}} {{end}}`))
}

func emptyInWaves(t *testing.T, s server) {
	s.apply(balancer,
		`{apiVersion: v1, kind: Service, metadata: {name: inner}, spec: {ports: [{port: 80}]}}`,
		`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: kube-system}, spec: {defaultBackend: {service: {name: inner, port: {number: 80}}}}}`,
		`{apiVersion: gateway.networking.k8s.io/v1beta1, kind: Gateway, metadata: {name: edge}}`,
		`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}}`,
		`{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: node, finalizers: [karpenter.sh/termination]}}`,
		`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default}}`,
		`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: team}, spec: {namespaceResourceBlacklist: [{group: "", kind: ResourceQuota}]}}`,
		`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: kube-system}, spec: {}}`,
		`{apiVersion: v1, kind: PersistentVolume, metadata: {name: orders}, spec: {capacity: {storage: 8Gi}, accessModes: [ReadWriteOnce],
  persistentVolumeReclaimPolicy: Delete, csi: {driver: ebs.csi.aws.com, volumeHandle: vol-0abc}, claimRef: {namespace: shop, name: data}}}`,
		`{apiVersion: v1, kind: PersistentVolume, metadata: {name: scratch}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}`,
	)
	var warnings, said []string
	// With no time to wait, a run stops at the first thing that is left.
	run := func(v *vpc) error {
		warnings = nil
		d := &drain{cluster: newAPIServer(s.client, ""), vpc: v, warn: func(m string) { warnings = append(warnings, m) }}
		return d.run(t.Context())
	}
	const karpenter = "nodepools,nodeclaims,ec2nodeclasses"

	assert.ErrorContains(t, run(vpcWith("", "- {GroupId: sg-1, GroupName: orders}")), "security group sg-1 (orders)")
	assert.Empty(t, s.kubectl("get", "service/shop", "--output=jsonpath={.metadata.deletionTimestamp}"), "a stranger in the VPC stops the drain before it begins")

	assert.ErrorContains(t, run(nil), "\n  Gateway default/edge\n  Ingress kube-system/web\n  Service default/shop, held by service.k8s.aws/resources\n")
	assert.ErrorContains(t, run(nil), "have not gone:\n  Service default/shop, held by service.k8s.aws/resources\n")
	assert.Equal(t, "NodePool NodeClaim EC2NodeClass", s.kubectl("get", karpenter, "--output=jsonpath={.items[*].kind}"), "the controllers need their nodes")
	assert.Equal(t, "** ; ** ResourceQuota", s.kubectl("get", "appproject/team",
		"--output=jsonpath={.spec.clusterResourceBlacklist[*].kind} ; {.spec.namespaceResourceBlacklist[*].kind}"))
	assert.Equal(t, "true true true true true", s.kubectl("get", "kustomizations,helmreleases", "--all-namespaces", "--output=jsonpath={.items[*].spec.suspend}"))
	assert.Equal(t, "Retain Retain", s.kubectl("get", "pv", "--output=jsonpath={.items[*].spec.persistentVolumeReclaimPolicy}"))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "\n  vol-0abc (8Gi) of claim shop/data\n  scratch (1Gi), which is on a node's own disk and is LOST with the node")

	s.release("service/shop")
	assert.ErrorContains(t, run(nil), "NodeClaim node, held by karpenter.sh/termination")
	assert.Equal(t, "NodeClaim EC2NodeClass", s.kubectl("get", karpenter, "--output=jsonpath={.items[*].kind}"))
	_, err := time.Parse(time.RFC3339, s.kubectl("get", "nodeclaim/node", `--output=go-template={{index .metadata.annotations "`+terminationAnnotation+`"}}`))
	assert.NoError(t, err)

	// Each thing goes when the drain says that it waits for it.
	v := vpcWith("- {NetworkInterfaceId: eni-1, Description: ELB net/k8s-shop/1}", "")
	d := &drain{cluster: newAPIServer(s.client, ""), vpc: v, timeout: time.Minute, warn: func(string) {}, say: func(message string) {
		_, what, _ := strings.Cut(message, " for ")
		if said = append(said, what); strings.HasPrefix(what, "NodeClaim") {
			s.release("nodeclaim/node")
		} else if strings.HasPrefix(what, "load balancer") {
			*v = *vpcWith("", "")
		}
	}}
	require.NoError(t, d.run(t.Context()))
	assert.Equal(t, []string{"NodeClaim node, held by karpenter.sh/termination", "EC2NodeClass default", "load balancer net/k8s-shop/1"}, said)
	assert.Equal(t, "service/inner service/kubernetes", s.kubectl("get", "services,"+karpenter, "--output=name"))

	// The manual's way to keep the cluster after all.
	manual, err := os.ReadFile("../../../docs/teardown.md")
	require.NoError(t, err)
	undo := regexp.MustCompile(`patch --type=json -p '([^']+)'`).FindSubmatch(manual)
	require.NotNil(t, undo)
	s.kubectl("patch", "appproject/team", "--type=json", "-p", string(undo[1]))
	assert.Equal(t, "; ResourceQuota", s.kubectl("get", "appproject/team",
		"--output=jsonpath={.spec.clusterResourceBlacklist[*].kind} ; {.spec.namespaceResourceBlacklist[*].kind}"))
}

func comesBack(t *testing.T, s server) {
	a := newAPIServer(s.client, "")
	pass := func(ctx context.Context) []leftover {
		s.kubectl("create", "service", "loadbalancer", "broker", "--tcp=80", "--field-manager=an-operator")
		left, err := a.removeNextWave(ctx)
		require.NoError(t, err)
		return left
	}
	assert.Equal(t, []leftover{{what: "Service default/broker"}}, pass(t.Context()))
	assert.Equal(t, []leftover{{what: "Service default/broker, which is made again by an-operator"}}, pass(t.Context()))
}

func leaveAutoModesNodes(t *testing.T, s server) {
	const class = "nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}"
	s.apply(
		`{apiVersion: v1, kind: Service, metadata: {name: nlb}, spec: {type: LoadBalancer, loadBalancerClass: eks.amazonaws.com/nlb, ports: [{port: 80}]}}`,
		`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: system}, spec: {template: {spec: {`+class+`}}}}`,
		`{apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: system-1, finalizers: [karpenter.sh/termination]}, spec: {`+class+`}}`,
		`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: own}, spec: {template: {spec: {nodeClassRef: {group: karpenter.k8s.aws}}}}}`,
	)
	d := &drain{cluster: newAPIServer(s.client, ""), timeout: time.Minute, warn: func(string) {}, say: func(string) {}}
	require.NoError(t, d.run(t.Context()))
	assert.Equal(t, "inner kubernetes system system-1", s.kubectl("get", "services,nodepools,nodeclaims",
		"--output=jsonpath={.items[*].metadata.name} {.items[*].metadata.deletionTimestamp}"))
}
