package scaffold

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

// A verdict is an object, and part of the reason for refusing it or else nothing.
type verdict struct {
	object  object
	refusal string
}

// assertVerdicts asks about all the objects at once, under names of its own.
func assertVerdicts(t *testing.T, s apiServer, verdicts []verdict) {
	t.Helper()
	var objects []object
	for i, v := range verdicts {
		v.object["metadata"].(object)["name"] = fmt.Sprintf("case-%d", i)
		objects = append(objects, v.object)
	}
	refusals := strings.Split(fmt.Sprint(s.try(t, objects...)), "\n")
	for i, v := range verdicts {
		refusal := ""
		for _, line := range refusals {
			if strings.Contains(line, fmt.Sprintf(`"case-%d"`, i)) {
				refusal = line
			}
		}
		if v.refusal == "" {
			assert.Empty(t, refusal, "%v", v.object)
		} else {
			assert.Contains(t, refusal, "denied request: "+v.refusal, "%v", v.object)
		}
	}
}

// running returns a workload of a kind. Its pod has one container, of which container is the inside, and more.
func running(t *testing.T, kind, namespace, container, more string) object {
	t.Helper()
	pod := fmt.Sprintf("{containers: [{name: a, %s}], %s}", container, more)
	apps := "{selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: " + pod + "}}"
	job := "{template: {spec: {restartPolicy: Never, " + pod[1:] + "}}"
	version, spec := "apps/v1", apps
	switch kind {
	case "Pod":
		version, spec = "v1", pod
	case "Job":
		version, spec = "batch/v1", job
	case "CronJob":
		version, spec = "batch/v1", "{schedule: '@daily', jobTemplate: {spec: "+job+"}}"
	}
	return decodeAs[object](t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: old, namespace: %s}, spec: %s}", version, kind, namespace, spec))
}

func clusterSecret(t *testing.T, metadata, data string) object {
	t.Helper()
	o := decodeAs[object](t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {namespace: argocd, %s}, stringData: {%s}}", metadata, data))
	labels, _ := o["metadata"].(object)["labels"].(object)
	if labels == nil {
		labels = object{}
	}
	labels["argocd.argoproj.io/secret-type"], o["metadata"].(object)["labels"] = "cluster", labels
	return o
}

func assertAdmission(t *testing.T, s apiServer) {
	const pinned, privileged = "image: 'app:1.0'", "image: 'app:1.0', securityContext: {privileged: true}"
	s.must(t, "create", "deployment", "old", "--namespace=shop", "--image=app:latest")
	s.must(t, "run", "old", "--namespace=shop", "--image=app:1.0")
	dir := t.TempDir()
	_, err := Write(dir, Options{With: []string{"policy"}})
	require.NoError(t, err)
	s.must(t, "apply", "--server-side", "--kustomize", filepath.Join(dir, "admission"))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		secret := clusterSecret(t, "name: a", "")
		err := s.try(t, secret, running(t, "Job", "shop", "image: app", ""), running(t, "CronJob", "shop", privileged, ""))
		assert.Equal(c, 3, strings.Count(fmt.Sprint(err), "denied request"), err)
	}, time.Minute, 300*time.Millisecond)

	t.Run("cluster Secrets", func(t *testing.T) { assertClusterSecrets(t, s) })
	t.Run("workloads", func(t *testing.T) {
		var verdicts []verdict
		for _, kind := range []string{"Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"} {
			verdicts = append(verdicts,
				verdict{running(t, kind, "shop", pinned, ""), ""},
				verdict{running(t, kind, "shop", "image: 'app:latest'", ""), "the image app:latest is latest"},
				verdict{running(t, kind, "shop", privileged, ""), "the container a is privileged"})
		}
		for _, c := range [][3]string{
			{"image: app", "", "the image app is latest or has no tag"},
			{"image: 'registry:5000/app'", "", "the image registry:5000/app is"},
			{"image: 'registry:5000/app:not-latest'", "", ""},
			{"image: 'app:latest@sha256:" + strings.Repeat("a", 64) + "'", "", ""},
			{pinned, "initContainers: [{name: b, image: busybox}]", "the image busybox is"},
			{pinned, "initContainers: [{name: b, " + privileged + "}]", "the container b is privileged"},
			{pinned + ", securityContext: {capabilities: {add: [sys_admin]}}", "", "the container a is privileged"},
			{pinned + ", securityContext: {privileged: false, capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}}", "volumes: [{name: v, emptyDir: {}}]", ""},
			{pinned, "hostPID: true", "hostPID"},
			{pinned, "hostIPC: true", "hostPID"},
			{pinned, "hostNetwork: true", "hostPID"},
			{pinned, "volumes: [{name: v, hostPath: {path: /}}]", "a hostPath volume"},
		} {
			verdicts = append(verdicts, verdict{running(t, "Pod", "shop", c[0], c[1]), c[2]})
		}
		for _, namespace := range []string{"kube-system", "agents"} {
			verdicts = append(verdicts, verdict{running(t, "DaemonSet", namespace, "image: app, securityContext: {privileged: true}", "hostPID: true"), ""})
		}
		assertVerdicts(t, s, verdicts)
	})
	t.Run("what was there can be changed, but not made worse", func(t *testing.T) {
		s.must(t, "patch", "deployment", "old", "--namespace=shop", "--patch", `{"spec": {"replicas": 0}}`)
		_, err := s.Kubectl(t.Context(), "set", "image", "deployment/old", "app=other", "--namespace=shop")
		assert.ErrorContains(t, err, "the image other is")
		_, err = s.Kubectl(t.Context(), "debug", "old", "--namespace=shop", "--image=busybox:1", "--profile=sysadmin", "--container=shell")
		assert.ErrorContains(t, err, "the container shell is privileged")
	})
}

func assertClusterSecrets(t *testing.T, s apiServer) {
	metadata := everything(t, sampleCluster("irsa"))
	ours := declared(t, func(ctx *pulumi.Context, hub *target.Target) (all error) {
		for name, connection := range map[string]argocd.Connection{
			"in-cluster": {},
			"capability": {ARN: pulumi.String(spokeARN)},
			"kubeconfig": {Kubeconfig: pulumi.String(kubeconfig)},
			"spoke": {EKS: &argocd.EKS{
				Name: pulumi.String("a"), Endpoint: pulumi.String("https://A1.gr7.us-west-2.eks.amazonaws.com"),
				CertificateAuthority: pulumi.String(certificate), RoleARN: pulumi.String(roleARN("spoke")),
			}},
		} {
			_, err := argocd.NewCluster(ctx, name, &argocd.ClusterArgs{
				Target: hub, Name: name, Connection: connection,
				Labels: pulumi.ToStringMap(metadata.Labels), Annotations: pulumi.ToStringMap(metadata.Annotations),
			})
			all = errors.Join(all, err)
		}
		return all
	})
	require.Len(t, ours, 4)
	require.NoError(t, s.try(t, ours...))

	const sound = "name: a, server: 'https://a', config: '{}'"
	verdicts := []verdict{{decodeAs[object](t, "{apiVersion: v1, kind: Secret, metadata: {namespace: argocd}}"), ""}}
	for _, c := range [][3]string{
		{"labels: {enable_keda: 'false'}", sound, ""},
		{"", "name: a, server: 'https://kubernetes.default.svc'", ""},
		{"", `name: a, server: 'https://1.2.3.4', config: "\n  {}\n"`, ""},
		{"", "", "a cluster Secret needs the key name"},
		{"", "name: a, config: '{}'", "the key server must be"},
		{"", "name: a, server: 'http://a', config: '{}'", "the key server must be"},
		{"", "name: a, server: 'https://', config: '{}'", "the key server must be"},
		{"", "name: a, server: 'https://a'", "a cluster Secret needs the key config"},
		{"", "name: a, server: 'https://a', config: 'bearerToken: t'", "the key config must be a JSON object"},
		{"", "name: a, server: 'https://a', config: e30=", "the key config must be a JSON object"},
		{"", `name: "a\n", server: 'https://a', config: '{}'`, "the key name or server ends in a line break"},
		{"labels: {enable_keda: 'True'}", sound, "the label enable_keda must be true or false"},
		{"annotations: {aws_account_id: '12345678912'}", sound, "the annotation aws_account_id must be 12 digits"},
	} {
		verdicts = append(verdicts, verdict{clusterSecret(t, c[0], c[1]), c[2]})
	}
	// How base64 ends depends on the length. A J or a j differs from a line break in the high bits alone.
	for _, host := range []string{"a", "ab", "abc"} {
		for end, refusal := range map[string]string{`\n`: "the key name or server ends in a line break", "j": "", "J": "", "z": ""} {
			verdicts = append(verdicts, verdict{clusterSecret(t, "", `name: a, config: '{}', server: "https://`+host+end+`"`), refusal})
		}
	}
	assertVerdicts(t, s, verdicts)
}
