package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// fleet is examples/fleet in a sandbox.
type fleet struct {
	box                *sandbox.Sandbox
	dir                string
	hub, staging, prod *sandbox.Stack
	offer              struct{ RoleARN, RegistrarRoleARN string }
}

func TestFleet(t *testing.T) {
	t.Parallel()
	f := &fleet{}
	f.box, f.dir = sandboxtest.StartFor(t, "../../examples/fleet")

	step(t, "sandbox up syncs the workload to both spokes", f.comesUp)
	t.Run("the hub's role is for its controllers and for spokes' roles alone", f.hubRoleIsConfined)
	t.Run("the registrar has rights in one namespace", f.registrarIsConfined)
	t.Run("a spoke has nothing to change, whatever its teardown settings", func(t *testing.T) { assertTeardownIsIdle(t, f.open(t, "prod", skipAll())) })
	t.Run("--replace leaves the Secret as it is", func(t *testing.T) {
		before := f.secrets(t)
		assertNotReplaced(t, f.prod, "**ClusterSecret$kubernetes:core/v1:Secret::*", "Secret argocd/prod")
		assert.Equal(t, before, f.secrets(t))
	})
	t.Run("status finds a spoke's Secret and Applications on the hub", func(t *testing.T) {
		code, out := runStatus(t, f.box, f.dir, "prod")
		assert.Zero(t, code)
		assert.Regexp(t, `Secret argocd/\S+ on hub: as published`, out)
		assert.Regexp(t, `Application +argocd/workload-sample\.\S+ +Synced`, out)
	})
	step(t, "a spoke without its access entry is out of reach", f.needsTheAccessEntry)
	step(t, "the hub moves to Pod Identity, and no spoke changes", f.movesToPodIdentity)
	step(t, "destroying a spoke leaves the other alone", f.destroysOneSpoke)
	step(t, "losing a Secret deletes no workload", f.keepsWorkloads)
}

func (f *fleet) open(t *testing.T, name string, edits settings) *sandbox.Stack {
	return sandboxtest.Open(t, f.box, sandbox.StackOptions{Dir: f.dir, Name: name, Config: edits})
}

func (f *fleet) eventually(t *testing.T, check func(argo)) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { check(argo{c, t, f.hub.Cluster}) }, 5*time.Minute, 2*time.Second)
}

// uids returns those of a cluster's objects, by name.
func uids(t *testing.T, of *sandbox.Stack, namespace string, query ...string) map[string]string {
	t.Helper()
	var list struct {
		Items []metav1.PartialObjectMetadata
	}
	require.NoError(t, of.Cluster.Get(t.Context(), &list, append(query, "--namespace="+namespace)...))
	found := map[string]string{}
	for _, object := range list.Items {
		if object.DeletionTimestamp == nil {
			found[object.Name] = string(object.UID)
		}
	}
	return found
}

func skipAll() settings {
	return settings{"teardown.skip": []any{"hub", "cluster", "vpc"}, "teardown.timeout": "1s"}
}

func assertTeardownIsIdle(t *testing.T, stack *sandbox.Stack) {
	t.Helper()
	preview, err := stack.Preview(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, preview.Events)
	for _, step := range preview.Changes {
		t.Errorf("%s %s %v", step.Op, step.URN, step.Diffs)
	}
}

func assertNotReplaced(t *testing.T, stack *sandbox.Stack, urns, object string) {
	t.Helper()
	_, err := stack.Up(t.Context(), optup.Replace([]string{urns}))
	assert.ErrorContains(t, err, object+" is only ever updated in place")
}

func (f *fleet) secrets(t *testing.T) map[string]string {
	return uids(t, f.hub, "argocd", "secrets", "--selector=argocd.argoproj.io/secret-type=cluster")
}

// roleOf returns the role by which the hub's Secret says to reach a spoke.
func (f *fleet) roleOf(t *testing.T, spoke *sandbox.Stack) string {
	t.Helper()
	var secret struct{ Data map[string][]byte }
	require.NoError(t, f.hub.Cluster.Get(t.Context(), &secret, "--namespace=argocd", "secret", spoke.Cluster.Ref.Name))
	var config struct {
		AWSAuthConfig   struct{ ClusterName, RoleARN string }
		TLSClientConfig struct {
			CAData   []byte
			Insecure bool
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(secret.Data["config"]))
	decoder.DisallowUnknownFields() // Any other field would be a stored credential.
	require.NoError(t, decoder.Decode(&config))
	require.False(t, config.TLSClientConfig.Insecure)
	return config.AWSAuthConfig.RoleARN
}

func awsAs(t *testing.T, stack *sandbox.Stack, args ...string) string {
	t.Helper()
	out, err := stack.Run(t.Context(), "aws", append(args, "--output=text")...)
	require.NoError(t, err)
	return strings.TrimSpace(out)
}

func (f *fleet) comesUp(t *testing.T) {
	var stdout bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), []string{"-C", f.dir, "sandbox", "up", "--json"}, &stdout, t.Output()))
	type stack struct {
		Stack     string
		Published []sandbox.Object
	}
	var report struct {
		stack
		Others []stack
		GitOps sandbox.GitOps
	}
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &report))
	var published []string
	for _, s := range append(report.Others, report.stack) {
		for _, object := range s.Published {
			published = append(published, s.Stack+" "+object.Metadata.Name)
		}
	}
	assert.Equal(t, []string{"prod cluster-metadata", "prod prod", "staging cluster-metadata", "staging staging", "hub cluster-metadata", "hub hub"}, published)
	assert.Empty(t, report.GitOps.Problems)
	// One root Application, whatever the number of clusters.
	require.Equal(t, []sandbox.Application{
		{Name: rootApplication, Sync: "Synced", Health: "Healthy"}, {Name: "workload-sample.prod", Sync: "Synced", Health: "Healthy"}, {Name: "workload-sample.staging", Sync: "Synced", Health: "Healthy"},
	}, report.GitOps.Applications)

	f.hub, f.staging, f.prod = f.open(t, "hub", nil), f.open(t, "staging", nil), f.open(t, "prod", nil)
	outputs, err := f.hub.Pulumi.Outputs(t.Context())
	require.NoError(t, err)
	offer, err := json.Marshal(outputs["hub"].Value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(offer, &f.offer))

	assert.Empty(t, uids(t, f.hub, "shop", "deployments"))
	for _, spoke := range []*sandbox.Stack{f.staging, f.prod} {
		assert.Contains(t, uids(t, spoke, "shop", "deployments"), "sample")
		assert.NotContains(t, uids(t, spoke, "", "customresourcedefinitions"), "applications.argoproj.io")
	}
	assert.Contains(t, f.roleOf(t, f.prod), ":iam::210987654321:role/gitops-bridge/spoke/")
	assert.Equal(t, "443", awsAs(t, f.prod, "ec2", "describe-security-group-rules", "--query=SecurityGroupRules[?CidrIpv4=='10.0.0.0/16'].ToPort"),
		"the private endpoint is open to the hub's range")

	// EKS gives a pod its role only as the pod is created, which is before any patch of its service account.
	manifests, err := f.hub.Run(t.Context(), "helm", "get", "manifest", "argo-cd", "--namespace=argocd", "--kubeconfig", f.hub.Cluster.Kubeconfig)
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(manifests, f.offer.RoleARN))
}

func (f *fleet) assumeInPod(t *testing.T, serviceAccount, role string) error {
	_, err := f.hub.Cluster.RunInPod(t.Context(), "argocd", serviceAccount, "aws", "sts", "assume-role", "--role-session-name=test", "--role-arn", role)
	return err
}

func (f *fleet) hubRoleIsConfined(t *testing.T) {
	spoke := f.roleOf(t, f.prod)
	assert.NoError(t, f.assumeInPod(t, "argocd-server", spoke))
	assert.ErrorContains(t, f.assumeInPod(t, "argocd-repo-server", spoke), "Unable to locate credentials")

	trust := fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": %q}}]}`, f.offer.RoleARN)
	outside := awsAs(t, f.prod, "iam", "create-role", "--role-name=outside", "--assume-role-policy-document", trust, "--query=Role.Arn")
	assert.ErrorContains(t, f.assumeInPod(t, "argocd-server", outside), "no identity-based policy allows")
}

func (f *fleet) registrarIsConfined(t *testing.T) {
	hub := f.hub.Cluster
	out, err := f.prod.Run(t.Context(), "aws", "eks", "get-token", "--cluster-name", hub.Ref.Name, "--role-arn", f.offer.RegistrarRoleARN, "--output=json")
	require.NoError(t, err)
	var credential struct{ Status struct{ Token string } }
	require.NoError(t, json.Unmarshal([]byte(out), &credential))
	for request, want := range map[string]string{
		"create secrets --namespace=argocd":                  "yes",
		"create applications.argoproj.io --namespace=argocd": "no",
		"create rolebindings --namespace=argocd":             "no",
		"create pods --namespace=argocd":                     "no",
		"list secrets --namespace=kube-system":               "no",
		"create secrets --namespace=default":                 "no",
		"create namespaces":                                  "no",
		"list nodes":                                         "no",
	} {
		// kubectl fails when the answer is no.
		answer, err := hub.Kubectl(t.Context(), append([]string{"--token", credential.Status.Token, "auth", "can-i"}, strings.Fields(request)...)...)
		assert.True(t, strings.HasPrefix(answer, want), "%s: %s %v", request, answer, err)
	}
}

// commit adds a ConfigMap to the sample workload.
func (f *fleet) commit(t *testing.T, name string) {
	repository, err := f.box.Repository(t.Context())
	require.NoError(t, err)
	file := filepath.Join(repository.Dir, "bootstrap/workloads/sample/base/service.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, fmt.Appendf(text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}\n", name), 0o600))
	require.NoError(t, repository.Commit(t.Context(), "Add "+name))
	_, err = f.hub.Cluster.Kubectl(t.Context(), "annotate", "--namespace=argocd", "applications.argoproj.io", "--selector=workload=sample", "--overwrite", "argocd.argoproj.io/refresh=normal")
	require.NoError(t, err)
}

func (f *fleet) awaitConfigMap(t *testing.T, spoke *sandbox.Stack, name string) {
	t.Helper()
	f.eventually(t, func(a argo) {
		_, err := spoke.Cluster.Kubectl(t.Context(), "get", "--namespace=shop", "configmap", name)
		require.NoError(a, err, "%+v", a.application("workload-sample."+spoke.Cluster.Ref.Name).Status)
	})
}

func (f *fleet) needsTheAccessEntry(t *testing.T) {
	entry := []string{"--cluster-name=prod", "--principal-arn", f.roleOf(t, f.prod)}
	awsAs(t, f.prod, append([]string{"eks", "delete-access-entry"}, entry...)...)
	f.commit(t, "first")

	f.awaitConfigMap(t, f.staging, "first")
	f.eventually(t, func(a argo) {
		var prod struct{ Status json.RawMessage }
		a.get(&prod, "--namespace=argocd", "applications.argoproj.io", "workload-sample.prod")
		assert.Contains(a, string(prod.Status), "Unauthorized")
	})
	assert.NotContains(t, uids(t, f.prod, "shop", "configmaps"), "first")

	awsAs(t, f.prod, append([]string{"eks", "create-access-entry"}, entry...)...)
	awsAs(t, f.prod, append([]string{
		"eks", "associate-access-policy", "--access-scope=type=cluster", "--policy-arn=arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
	}, entry...)...)
}

func (f *fleet) movesToPodIdentity(t *testing.T) {
	f.hub = f.open(t, "hub", settings{"identity": "pod-identity"})
	_, err := f.hub.Up(t.Context())
	require.NoError(t, err)
	require.NoError(t, f.hub.StartArgoCD(t.Context()))
	trust := awsAs(t, f.hub, "iam", "get-role", "--role-name", path.Base(f.offer.RoleARN), "--query=to_string(Role.AssumeRolePolicyDocument)")
	require.NotContains(t, trust, "WebIdentity")

	f.commit(t, "second")

	f.awaitConfigMap(t, f.staging, "second")
	f.awaitConfigMap(t, f.prod, "second")
}

func (f *fleet) awaitGone(t *testing.T, application string) {
	t.Helper()
	f.eventually(t, func(a argo) {
		var list struct {
			Items []metav1.PartialObjectMetadata
		}
		a.get(&list, "--namespace=argocd", "applications.argoproj.io", "--field-selector=metadata.name="+application)
		assert.Empty(a, list.Items)
	})
}

func (f *fleet) destroysOneSpoke(t *testing.T) {
	secrets, applications := f.secrets(t), uids(t, f.hub, "argocd", "applications.argoproj.io")
	workloads := uids(t, f.staging, "shop", "deployments")

	_, err := f.prod.Destroy(t.Context())
	require.NoError(t, err)

	f.awaitGone(t, "workload-sample.prod")
	delete(secrets, "prod")
	delete(applications, "workload-sample.prod")
	assert.Equal(t, secrets, f.secrets(t))
	assert.Equal(t, applications, uids(t, f.hub, "argocd", "applications.argoproj.io"))
	assert.Equal(t, workloads, uids(t, f.staging, "shop", "deployments"))
	assert.Empty(t, awsAs(t, f.prod, "eks", "list-clusters"))
}

func (f *fleet) keepsWorkloads(t *testing.T) {
	workloads, sets := uids(t, f.staging, "shop", "deployments,configmaps"), uids(t, f.hub, "argocd", "applicationsets.argoproj.io")
	require.Contains(t, workloads, "sample")

	_, err := f.hub.Cluster.Kubectl(t.Context(), "delete", "--namespace=argocd", "secret", "hub")
	require.NoError(t, err)
	f.awaitGone(t, rootApplication)
	assert.Equal(t, sets, uids(t, f.hub, "argocd", "applicationsets.argoproj.io"))
	assert.Contains(t, uids(t, f.hub, "argocd", "applications.argoproj.io"), "workload-sample.staging")

	_, err = f.open(t, "staging", settings{"gitops": settings{"argocd": settings{"install": false}}}).Up(t.Context())
	require.NoError(t, err)
	f.awaitGone(t, "workload-sample.staging")
	assert.Empty(t, f.secrets(t))
	assert.Equal(t, workloads, uids(t, f.staging, "shop", "deployments,configmaps"))
}
