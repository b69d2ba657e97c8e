package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func invoke(t testing.TB, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), args, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// withStack returns a copy of the shipped project whose dev stack has this text.
func withStack(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	project, err := os.ReadFile("../../Pulumi.yaml")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), project, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.dev.yaml"), []byte(text), 0o600))
	return dir
}

const stackHead = "config:\n  aws:region: us-west-2\n"

func planOf(t *testing.T, dir, stack string) plan.Plan {
	t.Helper()
	got := invoke(t, "plan", "-C", dir, "--stack", stack, "--json")
	require.Zero(t, got.code, got.stderr)
	var p plan.Plan
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &p))
	return p
}

func TestTheShippedStacksPublishTheFourKeys(t *testing.T) {
	for _, stack := range []string{"dev", "prod"} {
		p := planOf(t, "../..", stack)
		assert.Subset(t, p.ConfigMap, map[string]string{
			"aws_account_id": "123456789012", "cluster_name": stack,
			"iam_role_arn": "arn:aws:iam::123456789012:role/" + stack + "-us-west-2-role-default",
		})
		assert.Regexp(t, `^oidc\.eks\.`, p.ConfigMap["oidc_provider"])
		assert.Equal(t, stack, p.Labels["environment"])

		urns, protected := map[string]bool{}, false
		for _, r := range p.Resources {
			urns[r.URN], protected = true, protected || r.Protect
		}
		assert.Equal(t, stack == "prod", protected)
		for _, r := range p.Resources {
			for _, dependency := range r.DependsOn {
				assert.True(t, urns[dependency], "%s depends on %s", r.Name, dependency)
			}
		}
	}
}

func TestPlanPutsResultsOnStdoutAndWarningsOnStderr(t *testing.T) {
	got := invoke(t, "plan", "-C", "../..", "--stack", "prod")
	assert.Regexp(t, `aws:eks/cluster:Cluster +platform-cluster-eksCluster`, got.stdout)
	assert.Regexp(t, `kubernetes_version +1.36`, got.stdout)
	assert.NotContains(t, got.stdout, "warning")
	assert.Contains(t, got.stderr, "warning: cluster.publicAccessCidrs")
}

func TestPlanSaysWhereTheBridgeIsPublished(t *testing.T) {
	for gitOps, want := range map[string][]string{
		`{name: shop, namespace: cd}`: {"Labels of Secret cd/shop", "Its annotations, which are also in the cluster's ConfigMap cd/cluster-metadata"},
		`{engine: flux}`:              {"Labels, which select the add-ons", "Data of ConfigMap flux-system/cluster-metadata"},
		`{mode: spoke, namespace: cd, hub: {stack: acme/other/hub}}`: {"Labels of Secret cd/dev on the hub"},
	} {
		got := invoke(t, "plan", "--stack", "dev", "-C", withStack(t, stackHead+"  gitops: "+gitOps))
		assert.Subset(t, strings.Split(got.stdout, "\n"), want, got.stderr)
	}
	got := invoke(t, "plan", "--stack", "dev", "-C", withStack(t, stackHead+
		"  cluster: {existing: true, oidcProvider: reuse}\n  gitops: {adopt: {secret: from-terraform}}"))
	assert.Contains(t, got.stdout, "\nLabels of Secret argocd/from-terraform\n", got.stderr)
}

func TestPlanFollowsTheStack(t *testing.T) {
	p := planOf(t, withStack(t, `config:
  aws:region: us-gov-west-1
  accountId: "012345678901"
  cluster: {deployers: ["arn:aws-us-gov:iam::012345678901:role/ci"]}
  network: {existing: {vpcId: vpc-1, privateSubnetIds: [subnet-1, subnet-2]}}
`), "org/gitops-bridge/dev")
	assert.Subset(t, p.Annotations, map[string]string{
		"aws_vpc_id": "vpc-1", "iam_role_arn": "arn:aws-us-gov:iam::012345678901:role/dev-us-gov-west-1-role-default",
	})
}

func TestConfigGivesEachValuesLayer(t *testing.T) {
	got := invoke(t, "config", "--stack", "dev", "--json", "-C", withStack(t, stackHead+`
  gitops-bridge:cluster: {nodeGroups: {system: {max: 9, diskSize: null}}}
  gitops-bridge:addons: {metrics-server: null}`))
	var report struct {
		Settings struct{ Addons map[string]bool }
		Origins  map[string]string
	}
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	assert.Equal(t, map[string]bool{"aws-load-balancer-controller": true}, report.Settings.Addons)
	assert.Subset(t, report.Origins, map[string]string{
		"cluster.version":                    "defaults",
		"cluster.nodeGroups.system.min":      "environments.dev",
		"cluster.nodeGroups.system.max":      "Pulumi.dev.yaml",
		"cluster.nodeGroups.system.diskSize": "built-in",
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = stackHead + "  gitops-bridge:labels:\n    cost: \"42\"\n"
	want := planOf(t, withStack(t, clean), "dev")
	for name, text := range map[string]string{
		"CRLF and a byte order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no namespace, a number":     "---\n" + stackHead + "  labels: {cost: 42} # a comment",
		"one JSON string":            stackHead + `  gitops-bridge:labels: '{"cost": 42}'`,
		"an empty section":           clean + "  gitops-bridge:tags:\n",
	} {
		assert.Equal(t, want, planOf(t, withStack(t, text), "dev"), name)
	}
}

func TestYesAndNoInAStackFileAreSwitches(t *testing.T) {
	assert.Equal(t, planOf(t, withStack(t, stackHead+"  addons: {keda: true, karpenter: {tagSubnets: false}}"), "dev"),
		planOf(t, withStack(t, stackHead+"  addons: {keda: yes, karpenter: {tagSubnets: no}}"), "dev"))
}

func TestWhatYAMLWouldSilentlyChangeIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"  cluster: {version: 1.30}":       `cluster.version (Pulumi.dev.yaml): was read as the number 1.3, so it may have been 1.30; quote it: "1.30"`,
		"  accountId: 012345678901":        `accountId (Pulumi.dev.yaml): YAML reads 012345678901 as`,
		"  accountId: 012345670123":        `quote it: "012345670123"`,
		"  labels: {agent: 007}":           `labels.agent (Pulumi.dev.yaml): YAML reads 007 as 7; quote it: "007"`,
		"  annotations: {day: 2026-01-02}": `annotations.day (Pulumi.dev.yaml): was read as a time`,
		"gitops-bridge:protect: true":      "gitops-bridge:protect (Pulumi.dev.yaml): is outside config",
		"  gitops_bridge:protect: true":    "did you mean gitops-bridge:protect?",
		"\tprotect: true":                  "line 3 is indented with a tab",
		"  zones:\u00a03\n  protect: true": "line 3 has a non-breaking space",
		"```":                              "line 3 is a Markdown fence",
		"  labels: {a: 1}\n  labels: {}":   "Pulumi.dev.yaml cannot be read",
	} {
		got := invoke(t, "plan", "--stack", "dev", "-C", withStack(t, stackHead+text))
		assert.Equal(t, 1, got.code, text)
		assert.Empty(t, got.stdout)
		assert.Contains(t, got.stderr, want)
	}
}

func TestProblemsAsJSON(t *testing.T) {
	got := invoke(t, "config", "--stack", "dev", "--json", "-C", withStack(t, stackHead+"  protekt: true"))
	assert.Equal(t, 1, got.code)
	assert.JSONEq(t, `{"problems":[{"path":"protekt","layer":"Pulumi.dev.yaml","message":"no such setting; did you mean protect?"}]}`, got.stdout)
}

func TestSecretsAreNeverShown(t *testing.T) {
	for _, token := range []string{"hunter2", "{secure: hunter2}"} {
		dir := withStack(t, "environment: [team/aws]\n"+stackHead+`
  aws:secretKey: `+token+`
  aws:accessKey: key
  gitops: {repos: {addons: {url: "https://example.com/a"}}}
  credentials: {repos: {addons: {token: `+token+`}}}`)
		for _, args := range [][]string{{"plan"}, {"plan", "--json"}, {"config"}, {"config", "--json"}} {
			got := invoke(t, append(args, "--stack", "dev", "-C", dir)...)
			require.Zero(t, got.code, got.stderr)
			assert.NotContains(t, got.stdout+got.stderr, "hunter2")
			assert.NotContains(t, got.stdout, "aHVudGVyMg")
			assert.Contains(t, got.stderr, "not checked: the settings from the ESC environments team/aws")
			assert.Equal(t, token != "hunter2", strings.Contains(got.stderr, "not checked: the encrypted values of gitops-bridge:credentials"))
		}
	}
}

func TestAProjectsOwnCodeIsReportedAsNotChecked(t *testing.T) {
	assert.Empty(t, planOf(t, "../..", "dev").NotChecked)
	assert.Contains(t, strings.Join(planOf(t, "../../examples/extend", "dev").NotChecked, ""), "the project's own code")
}

func TestExitCodes(t *testing.T) {
	for _, tc := range []struct {
		args string
		code int
		want string
	}{
		{"plan -C ../..", 2, "the project has: dev, prod"},
		{"plan --stak dev", 2, "unknown flag"},
		{"plan dev", 2, "unknown command"},
		{"plna", 2, "Did you mean this?"},
		{"sandbox", 2, "needs one of"},
		{"plan -C ../.. --stack prd", 1, "did you mean prod?"},
		{"plan --stack dev -C " + t.TempDir(), 1, "there is no Pulumi.yaml"},
	} {
		got := invoke(t, strings.Fields(tc.args)...)
		assert.Equal(t, tc.code, got.code, tc.args)
		assert.Contains(t, got.stderr, tc.want)
	}
}
