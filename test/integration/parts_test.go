package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// partsCluster is a cluster with the CRDs of every part, and none of their controllers.
type partsCluster struct{ sandbox.Cluster }

func (c partsCluster) must(t *testing.T, args ...string) string {
	t.Helper()
	out, err := c.Kubectl(t.Context(), args...)
	require.NoError(t, err)
	return out
}

// validate has the API server check objects, and stores none.
func (c partsCluster) validate(t *testing.T, objects partstest.Objects) error {
	t.Helper()
	// Not as a List, which kubectl would check by itself.
	var text bytes.Buffer
	for _, object := range objects {
		require.NoError(t, json.NewEncoder(&text).Encode(object))
	}
	file := filepath.Join(t.TempDir(), "objects.json")
	require.NoError(t, os.WriteFile(file, text.Bytes(), 0o600))
	_, err := c.Kubectl(t.Context(), "apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--filename", file)
	return err
}

func TestParts(t *testing.T) {
	data := os.Getenv("GITOPS_BRIDGE_CONFORMANCE")
	if data == "" {
		t.Skip("GITOPS_BRIDGE_CONFORMANCE does not say where the upstream CRDs are")
	}
	t.Parallel()
	box := sandboxtest.Start(t)
	r := partstest.Write(t, bridge.Repo{URL: "https://github.com/acme/platform.git"}, parts.NamesFor("argocd")...)
	r.Configure(t, "Pulumi.management.yaml", `
gitops-bridge:addons: {external-secrets: {secretArns: ["arn:aws:secretsmanager:us-west-2:123456789012:secret:shop/*"]}}
gitops-bridge:annotations: {esc_organization: acme}
gitops-bridge:contract: {baseDomain: example.com}`)
	metadata := r.Plan(t, "management")
	// The add-ons' charts are on other hosts, so their Applications would only keep Argo CD busy.
	catalogSets := r.Manifests(t, "bootstrap/control-plane/addons/catalog/*.yaml")
	require.NoError(t, os.RemoveAll(filepath.Join(r.Dir, "bootstrap/control-plane/addons/catalog")))
	repository, err := box.NewRepository(t.Context(), r.Dir)
	require.NoError(t, err)
	stack := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: r.Dir, Name: "management", Config: settings{
		"gitops.repos.addons.url": repository.URL(), "gitops.repos.workload.url": repository.URL(),
		"network.zones": 2, "network.natGateways": "single", "network.flowLogs": false,
		// The example's policy is the user's to make.
		"roles.pulumi.policyArns": []any{},
	}})
	_, err = stack.Up(t.Context())
	require.NoError(t, err)

	c := partsCluster{stack.Cluster}
	install := []string{"apply", "--server-side"}
	for _, project := range []string{"pulumi-kubernetes-operator", "kargo", "argo-rollouts", "external-secrets"} {
		install = append(install, "--filename", filepath.Join(data, "crds", project))
	}
	c.must(t, install...)
	c.must(t, "wait", "--for=condition=Established", "customresourcedefinitions", "--all")
	for _, namespace := range []string{"platform", "pulumi-stacks", "external-secrets"} {
		c.must(t, "create", "namespace", namespace)
	}

	all := slices.Concat(catalogSets, r.Manifests(t, "bootstrap/control-plane/addons/*.yaml"), r.Manifests(t, "*/*.example.yaml"))
	for _, variant := range [][2]string{{"program", "unheard-of"}, {"repository", "dev"}, {"kargo", "prod"}} {
		metadata.Labels["pulumi_stacks"], metadata.Labels["environment"] = variant[0], variant[1]
		all = append(all, r.Objects(t, metadata)...)
	}

	t.Run("the API server accepts every manifest", func(t *testing.T) {
		require.NoError(t, c.validate(t, all))
		t.Logf("%d objects", len(all))
	})
	t.Run("it refuses a misspelt field in each custom kind", func(t *testing.T) {
		var misspelt partstest.Objects
		for _, kind := range []string{
			"AppProject", "ApplicationSet", "Stack", "Program", "Project", "ProjectConfig", "Warehouse", "Stage",
			"AnalysisTemplate", "Rollout", "ClusterSecretStore", "ExternalSecret",
		} {
			object, section := all.OfKind(kind)[0].DeepCopy(), "spec"
			if kind == "Program" {
				section = "program"
			}
			require.NoError(t, unstructured.SetNestedField(object.Object, true, section, "misspelt"+kind))
			misspelt = append(misspelt, object)
		}
		err := c.validate(t, misspelt)
		for _, object := range misspelt {
			if kind := object.GetKind(); kind == "Project" { // It has no spec at all.
				assert.ErrorContains(t, err, ".spec: field not declared")
			} else {
				assert.ErrorContains(t, err, "misspelt"+kind+": field not declared")
			}
		}
	})
	step(t, "Argo CD syncs every part from the bootstrap tree", func(t *testing.T) {
		want := append(slices.Collect(maps.Keys(r.Applications(t, metadata))), "cluster-addons")
		require.NoError(t, stack.StartArgoCD(t.Context()))
		require.EventuallyWithT(t, func(collect *assert.CollectT) {
			state, err := stack.AwaitGitOps(t.Context(), 0)
			require.NoError(collect, err)
			var synced []string
			for _, app := range state.Applications {
				if app.Sync == "Synced" {
					synced = append(synced, app.Name)
				}
			}
			assert.ElementsMatch(collect, want, synced, "%+v", state)
		}, 5*time.Minute, 2*time.Second)
		assert.Equal(t, repository.URL()+" "+metadata.Annotations["pulumi_backend"],
			c.must(t, "get", "stack", "prod", "--namespace", "pulumi-stacks", "--output=jsonpath={.spec.projectRepo} {.spec.backend}"))
	})
	t.Run("each approver may promote to one Stage", func(t *testing.T) { assertApprovers(t, c) })
	t.Run("verification passes only for the promoted commit", func(t *testing.T) {
		assertVerification(t, box, c, all.Get(t, "AnalysisTemplate", "platform", "stack-ran-commit"))
	})
}

func assertApprovers(t *testing.T, c partsCluster) {
	for _, role := range []string{"functional", "security"} {
		for _, stage := range []string{"functional-approval", "security-approval", "prod"} {
			// The answer no is an exit status too.
			_, err := c.Kubectl(t.Context(), "auth", "can-i", "promote", "stages.kargo.akuity.io/"+stage,
				"--namespace", "platform", "--as", "system:serviceaccount:platform:"+role+"-approver")
			assert.Equal(t, stage == role+"-approval", err == nil, "%s on %s: %v", role, stage, err)
		}
	}
}

// assertVerification runs the Job's script, as the Job's service account, against statuses that the operator writes.
func assertVerification(t *testing.T, box *sandbox.Sandbox, c partsCluster, analysis partstest.Object) {
	const pod = "spec.metrics.*.provider.job.spec.template.spec."
	account := "system:serviceaccount:platform:" + partstest.Field[string](t, analysis, pod+"serviceAccountName")
	command := partstest.Field[[]string](t, analysis, pod+"containers.*.command")
	// One look is enough: where the script would sleep, it ends with a status of its own.
	const waiting = 3
	prelude := fmt.Sprintf(`sleep() { exit %d; }; kubectl() { "$KUBECTL" --kubeconfig "$ADMIN" --as "$ACCOUNT" "$@"; }; `, waiting)
	environment := []string{"HOME=" + t.TempDir(), "KUBECTL=" + box.Program("kubectl"), "ADMIN=" + c.Kubeconfig, "ACCOUNT=" + account}
	arguments := strings.NewReplacer("{{args.namespace}}", "pulumi-stacks", "{{args.stack}}", "dev", "{{args.operation}}", "up", "{{args.commit}}", "abc")
	for _, variable := range partstest.Values[struct{ Name, Value string }](t, analysis, pod+"containers.*.env.*") {
		environment = append(environment, variable.Name+"="+arguments.Replace(variable.Value))
	}
	generation := c.must(t, "get", "stack", "dev", "--namespace", "pulumi-stacks", "--output=jsonpath={.metadata.generation}")
	const gaveUp = `{"type": "Stalled", "status": "True", "reason": "UpdateFailed", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}`

	for name, s := range map[string]struct {
		generation, operation, attempted, state, condition string
		exit                                               int
	}{
		"ran it":                   {generation, "up", "abc", "succeeded", "", 0},
		"ran another commit":       {generation, "up", "abcd", "succeeded", "", waiting},
		"ran an earlier spec":      {"99", "up", "abc", "succeeded", "", waiting},
		"only previewed it":        {generation, "preview", "abc", "succeeded", "", waiting},
		"will try again":           {generation, "up", "abc", "failed", "", waiting},
		"gave up on it":            {generation, "up", "abc", "failed", gaveUp, 1},
		"gave up on another since": {generation, "up", "def", "failed", gaveUp, waiting},
	} {
		c.must(t, "patch", "stack", "dev", "--namespace", "pulumi-stacks", "--subresource=status", "--type=merge", "--patch", fmt.Sprintf(
			`{"status": {"conditions": [%s], "lastUpdate": {"generation": %s, "type": %q, "lastAttemptedCommit": %q, "lastSuccessfulCommit": "abc", "state": %q}}}`,
			s.condition, s.generation, s.operation, s.attempted, s.state))
		script := exec.CommandContext(t.Context(), command[0], command[1], prelude+command[2])
		script.Env = environment
		out, _ := script.CombinedOutput() // The exit status is the answer.
		assert.Equal(t, s.exit, script.ProcessState.ExitCode(), "%s: %s", name, out)
	}
}
