package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// terraformSecret returns the sample Secret with some pairs of old and new text.
func terraformSecret(t *testing.T, edits ...string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/terraform-secret.yaml")
	require.NoError(t, err)
	return strings.NewReplacer(edits...).Replace(string(text))
}

// importSecret imports a Secret, and holds the stack to each of its keys.
func importSecret(t *testing.T, dir, stack, secret string, flags ...string) (report importer.Report, loaded *project.Stack) {
	t.Helper()
	feedStdin(t, secret)
	got := invoke(t, append([]string{"import", "secret", "-", "--json", "-C", dir, "--stack", stack}, flags...)...)
	require.Zero(t, got.code, got.stdout+got.stderr)
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report))
	written, err := os.ReadFile(report.File)
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter|eyJi", got.stdout+got.stderr+string(written))

	var live struct{ Metadata bridge.Metadata }
	require.NoError(t, yaml.Unmarshal([]byte(secret), &live))
	delete(live.Metadata.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	p := planOf(t, dir, stack)
	assert.Subset(t, p.Labels, live.Metadata.Labels)
	assert.Subset(t, p.Annotations, live.Metadata.Annotations)
	assert.Len(t, report.Added, len(p.Labels)+len(p.Annotations)-len(live.Metadata.Labels)-len(live.Metadata.Annotations))
	loaded, err = project.Load(dir, stack)
	require.NoError(t, err)
	return report, loaded
}

func pathsOf(notes []importer.Note) (paths []string) {
	for _, n := range notes {
		paths = append(paths, n.Path)
	}
	return paths
}

func TestAnImportedSecretKeepsEveryKeyAndItsRoles(t *testing.T) {
	// The project's layers turn on add-ons and a role, which the Secret does not have.
	dir := withStack(t, stackHead)
	report, stack := importSecret(t, dir, "legacy", terraformSecret(t))
	assert.Subset(t, stack.Values(), map[string]any{
		"accountId": "012345678912", "cluster.name": "getting-started", "cluster.version": "1.28", "gitops.adopt.secret": "in-cluster",
		"gitops.repos.addons.url": platformURL, "gitops.secret.shard": json.Number("1"), "addons.keda": false, "addons.metrics-server": true,
		"addons.external-dns.roleArn":                        "arn:aws:iam::012345678912:role/external-dns-2024",
		"addons.karpenter.queueName":                         "karpenter-getting-started",
		"addons.aws-efs-csi-driver.controllerServiceAccount": "efs-controller",
		"roles.orders.roleArn":                               "arn:aws:iam::012345678912:role/teams/orders",
	})
	assert.NotContains(t, stack.Spec.Roles, "default")
	assert.ElementsMatch(t, []string{"metadata.labels.enable_velero", "metadata.labels.enable_ack_s3", "data.config"}, pathsOf(report.Changed))
	assert.Equal(t, []string{`metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`}, pathsOf(report.Dropped))

	var created []string
	for _, r := range planOf(t, dir, "legacy").Resources {
		if strings.HasPrefix(r.Type, "aws:") {
			created = append(created, r.Name)
		}
	}
	assert.Empty(t, slices.DeleteFunc(created, func(name string) bool { return strings.HasPrefix(name, "platform-cluster-access") }))
}

func TestImportingAsTheManualSaysChangesNoApplication(t *testing.T) {
	repo, dir := upstream(t), t.TempDir()
	commands := blockInManual(t, "import secret secret.yaml") + blockInManual(t, "--repo control-plane --secret")
	putFile(t, dir, "secret.yaml", terraformSecret(t, `enable_ack_s3: "true"`, "", `enable_our_agent: "true"`, ""))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "control-plane"), os.DirFS(repo)))
	t.Chdir(dir)
	var explained []string
	for line := range strings.Lines(commands) {
		if args := strings.Fields(line); args[0] == "gitops-bridge" {
			got := invoke(t, append(args[1:], "--json")...)
			var printed struct{ Applications json.RawMessage }
			require.NoError(t, json.Unmarshal([]byte(got.stdout), &printed), got.stderr)
			explained = append(explained, string(printed.Applications))
		}
	}
	require.Len(t, explained, 3)
	assert.Contains(t, explained[1], "role/karpenter-2024")
	assert.JSONEq(t, explained[1], explained[2])
}

func TestASecretOfOddValuesLosesNoKey(t *testing.T) {
	secret, err := os.ReadFile(filepath.Join(upstream(t), "..", "terraform-secret.json"))
	require.NoError(t, err)
	report, _ := importSecret(t, t.TempDir(), "dev", string(secret))
	assert.Empty(t, report.Dropped)
}

func TestAHubAndItsSpokeAreToldApart(t *testing.T) {
	dir := t.TempDir()
	const role = "arn:aws:iam::012345678912:role/argocd-hub"
	_, hub := importSecret(t, dir, "control", terraformSecret(t, "enable_argocd:", "enable_aws_argocd:", "    aws_region:", "    argocd_iam_role_arn: "+role+"\n    aws_region:"))
	assert.Subset(t, hub.Values(), map[string]any{"gitops.mode": "hub", "gitops.roleArn": role, "addons.aws-argocd": true})

	spoke := terraformSecret(t, "in-cluster", "shop", "getting-started", "shop") + "stringData: {name: shop, server: 'https://shop.example.com', namespaces: 'b,a'}\n"
	_, stack := importSecret(t, dir, "shop", spoke)
	assert.Subset(t, stack.Values(), map[string]any{"gitops.mode": "spoke", "gitops.hub.stack": "control", "gitops.secret.namespaces": []any{"b", "a"}})
	_, stack = importSecret(t, t.TempDir(), "shop", spoke, "--hub", "acme/fleet/hub", "--environment", "prod")
	assert.Equal(t, "acme/fleet/hub", stack.Spec.GitOps.Hub.Stack)
}

func TestTheStacksSecretIsTakenFromAList(t *testing.T) {
	list := "kind: List\nitems:\n"
	for _, name := range []string{"one", "two"} {
		item, err := yaml.YAMLToJSON([]byte(terraformSecret(t, "  name: in-cluster", "  name: "+name)))
		require.NoError(t, err)
		list += "- " + string(item) + "\n"
	}
	dir := t.TempDir()
	file := putFile(t, t.TempDir(), "list.yaml", list)
	assert.Contains(t, invoke(t, "import", "secret", file, "-C", dir, "--stack", "dev").stderr, "has the cluster Secrets one, two")
	assert.Contains(t, invoke(t, "import", "secret", file, "-C", dir, "--stack", "two").stdout, "items[0]\n      is another Secret")
	assert.Contains(t, invoke(t, "plan", "-C", dir, "--stack", "two").stdout, "Labels of Secret argocd/two\n")
}

func TestASecretThatCannotBeAdoptedWritesNothing(t *testing.T) {
	for _, tc := range [][3]string{
		{"kind: Secret", "kind: ConfigMap", `is "ConfigMap", and not Secret`},
		{"secret-type: cluster", "secret-type: repository", "is no Argo CD cluster Secret"},
		{"aws_region:", "region:", "add the cluster's region to the file"},
		{"aws_region: us-west-2", "aws_region: Oregon", `"Oregon" is not a region`},
		{"aws_cluster_name:", "eks:", "add the cluster's name in EKS"},
		{"name: aW4tY2x1c3Rlcg==", "name: in-cluster", "is not base64"},
		{"  server:", "  url:", "data.server: is missing"},
	} {
		dir := t.TempDir()
		feedStdin(t, terraformSecret(t, tc[0], tc[1]))
		got := invoke(t, "import", "secret", "-", "-C", dir, "--stack", "dev")
		assert.Equal(t, 1, got.code, tc[1])
		assert.Contains(t, got.stderr, tc[2])
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
}

func TestACredentialInAURLIsLeftOutOfTheStack(t *testing.T) {
	dir := t.TempDir()
	feedStdin(t, terraformSecret(t, "https://example.com/shop.git", "https://me:hunter3@example.com/shop.git"))
	got := invoke(t, "import", "secret", "-", "-C", dir, "--stack", "dev")
	require.Zero(t, got.code, got.stderr)
	assert.Contains(t, got.stdout, "holds a URL with a password")
	written, err := os.ReadFile(filepath.Join(dir, "Pulumi.dev.yaml"))
	require.NoError(t, err)
	assert.NotContains(t, got.stdout+got.stderr+string(written), "hunter3")
}
