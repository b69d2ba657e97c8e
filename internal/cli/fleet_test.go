package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
)

var fencedBlock = regexp.MustCompile("(?s)\n```\\w*\n(.*?\n)```")

// blockInManual returns the one block of code, on any page, that has marker.
func blockInManual(t *testing.T, marker string) string {
	t.Helper()
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	var found []string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
			if strings.Contains(block[1], marker) {
				found = append(found, block[1])
			}
		}
	}
	require.Len(t, found, 1, "blocks with %s", marker)
	return found[0]
}

func projectWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		putFile(t, dir, name, text)
	}
	return dir
}

const goProject = "name: gitops-bridge\nruntime: go\n"

func TestRegionsAndVariablesAsTheManualHasThem(t *testing.T) {
	dir := projectWith(t, map[string]string{
		"Pulumi.yaml":         goProject + blockInManual(t, "backups-${stack.account}"),
		"Pulumi.dev.yaml":     stackHead,
		"Pulumi.prod-eu.yaml": "config: {aws:region: eu-west-1, environment: prod, accountId: '210987654321'}",
	})
	assert.Subset(t, planOf(t, dir, "dev").Annotations, map[string]string{
		"base_domain": "dev.example.com", "velero_backup_s3_bucket_name": "backups-123456789012-us-west-2",
	})
	assert.Contains(t, invoke(t, "config", "-C", dir, "--stack", "dev").stderr, "${stack.account}, which comes from the credentials")

	got := invoke(t, "config", "-C", dir, "--stack", "prod-eu")
	assert.Empty(t, got.stderr)
	assert.Regexp(t, `network.zones +regions.eu-west-1 +3\n`, got.stdout)
	assert.Regexp(t, `addons.velero.bucket +defaults +"backups-210987654321-eu-west-1" from "backups-\$\{stack.account\}-\$\{stack.region\}"`, got.stdout)
	assert.Regexp(t, `\$\{stack.environment\} +prod\n`, got.stdout)

	putFile(t, dir, "Pulumi.dev.yaml", stackHead+"  cluster: {deployers: ['arn:aws:iam::111122223333:role/ci']}")
	assert.Equal(t, "backups-111122223333-us-west-2", planOf(t, dir, "dev").Annotations["velero_backup_s3_bucket_name"])
	putFile(t, dir, "Pulumi.dev.yaml", stackHead+"  annotations: {bucket: ${stack.name}-logs}")
	assert.Contains(t, refusal(t, dir), "line 3 has ${…} inside braces or brackets; put that value in quotes")
	putFile(t, dir, "Pulumi.dev.yaml", stackHead+"  regions: {us-west-2: {labels: {agent: 007}}}")
	assert.Contains(t, refusal(t, dir), "labels.agent (regions.us-west-2): YAML reads 007 as 7")
}

func TestVersionPinsAsTheManualHasThem(t *testing.T) {
	dir := initialised(t).Dir
	putFile(t, dir, "Pulumi.prod-eu.yaml", "config: {aws:region: eu-west-1, environment: prod}")
	const file = "bootstrap/control-plane/addons/catalog/aws-load-balancer-controller.yaml"
	original, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	addon, _ := catalog.Builtin().Lookup("aws-load-balancer-controller")
	pin := func(values string) {
		values = strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(values, "values:")), "\n  ", "\n          ")
		putFile(t, dir, file, strings.Replace(string(original), "  version: "+addon.Chart.Version, "  "+values, 1))
	}
	pins := blockInManual(t, "version.cluster.")
	pin(pins)
	for stack, want := range map[string]string{"prod": "3.4.3", "prod-eu": "3.5.0"} {
		unit := detail(t, verdictOf(t, 0, "explain", "-C", dir, "--stack", stack), addon.Name+"."+stack)
		assert.Equal(t, want, unit.Main().Revision)
	}
	warnings := func(args ...string) string {
		return messagesOf(verdictOf(t, 0, append([]string{"check", "-C", dir, "--resources=false"}, args...)...), "version-pin")
	}
	assert.Empty(t, warnings("--stack", "dev"))
	for _, tc := range [][3]string{
		{"version.prod:", "version.production:", "there is no environment production; did you mean prod?"},
		{"version.prod:", "version.qa:", "there is no environment qa; use one of dev, prod, or remove it"},
		{"cluster.prod-eu", "cluster.prod-ue", "there is no cluster prod-ue; did you mean prod-eu?"},
		{"cluster.prod-eu", "prod-eu", "write version.cluster.prod-eu"},
	} {
		pin(strings.Replace(pins, tc[0], tc[1], 1))
		assert.Regexp(t, `^\S*`+file+`: .*`+regexp.QuoteMeta(tc[2])+"\n$", warnings())
	}
}

func TestAFluxPinForAMisspeltEnvironmentIsFound(t *testing.T) {
	dir := initialised(t, "--engine", "flux").Dir
	const pin = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{target: {kind: HelmRelease}, patch: '[]'}]\n"
	putFile(t, dir, "environments/prod/addons/keda/kustomization.yaml", pin)
	putFile(t, dir, "environments/production/addons/metrics-server/kustomization.yaml", pin)
	assert.Regexp(t, `^\S+/production/\S+ nothing reads this layer, .* did you mean environments/prod/addons/metrics-server\?\n$`,
		messagesOf(verdictOf(t, 0, "check", "-C", dir, "--resources=false"), "unread-values"))
}

func TestOnlyANearMissOfTheUpstreamTemplatesPinsIsReported(t *testing.T) {
	for environment, found := range map[string]bool{"dev": false, "prod-eu": false, "production": true, "stage": true} {
		dir := stackWith(t, "", "  environments: {}\n  environment: "+environment)
		got := invoke(t, "check", "-C", dir, "--repo", upstream(t), "--resources=false")
		assert.Equal(t, found, strings.Contains(got.stdout, "there is no environment"), environment)
	}
}

const readsOwnKeys = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: orders}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{clusters: {}}]
  template:
    metadata:
      name: "orders-{{ .name }}"
      annotations: {read: "{{ .metadata.annotations.KEY }}"}
    spec:
      project: platform
      destination: {server: "{{ .server }}", namespace: shop}
      source: {repoURL: https://example.com/orders.git, targetRevision: v1.0.0, path: deploy}
`

func TestTheKeysOfTheExampleThatExtendsAreKnownOffline(t *testing.T) {
	repo := initialised(t).Dir
	for key, code := range map[string]int{"orders_queue_url": 0, "orders_iam_role_arn": 0, "orders_queue": 1} {
		putFile(t, repo, "bootstrap/control-plane/addons/orders.yaml", strings.Replace(readsOwnKeys, "KEY", key, 1))
		got := verdictOf(t, code, "check", "-C", "../../examples/extend", "--repo", repo)
		assert.Equal(t, code == 1, messagesOf(got, "missing-key") != "", key)
	}
}

func TestMovingAKeyIntoCodeIsNoChange(t *testing.T) {
	w := newWorkTree(t, "")
	w.write("bootstrap/control-plane/addons/orders.yaml", strings.Replace(readsOwnKeys, "KEY", "database_host", 1))
	declared := strings.TrimPrefix(blockInManual(t, "an example of the value"), "config:\n")
	w.replace("Pulumi.yaml", "\nconfig:\n", "\nconfig:\n  annotations: {value: {database_host: shop.example.com}}\n")
	w.commit()
	w.replace("Pulumi.yaml", "  annotations: {value: {database_host: shop.example.com}}\n", declared)
	assert.Empty(t, w.diff(0, "HEAD").Clusters)
}

func TestAYAMLProgramAsTheManualHasItIsTheGoProgram(t *testing.T) {
	program := blockInManual(t, "stackConfig: true")
	stack := stackHead + "  clusters:addons: {keda: yes}\n"
	head, resources, _ := strings.Cut(program, "resources:")
	want := planOf(t, projectWith(t, map[string]string{
		"Pulumi.yaml":      "name: clusters\nruntime: go\nconfig: {defaults: {value: {cluster: {version: '1.36'}}}, protect: true}",
		"Pulumi.prod.yaml": stack,
	}), "prod")
	for _, files := range []map[string]string{{"Pulumi.yaml": program}, {"Pulumi.yaml": head, "Main.yaml": "resources:" + resources}} {
		files["Pulumi.prod.yaml"] = stack
		assert.Equal(t, want, planOf(t, projectWith(t, files), "prod"))
	}
}

func yamlProgram(t *testing.T, properties string) string {
	return projectWith(t, map[string]string{"Pulumi.dev.yaml": stackHead + "  team: shop\n  gitToken: {secure: AAAA}", "Pulumi.yaml": `name: clusters
runtime: yaml
config:
  version: {type: string, default: "1.35"}
variables:
  owner: {"fn::join": ["-", ["${team}", "${pulumi.stack}"]]}
  loop: ${loop}
resources:
  queue: {type: aws:sqs:Queue}
  europe: {type: pulumi:providers:aws, properties: {region: eu-west-1}}
  platform:
    type: gitops-bridge:index:Platform
    options: {providers: ["${europe}"]}
    properties:
      defaults: {cluster: {version: "${version}"}}
      ` + properties})
}

func TestAYAMLProgramsExpressionsAreWorkedOutOrHeldOpen(t *testing.T) {
	dir := yamlProgram(t, `annotations: {owner: "${owner}", queue: "${queue.url}", here: "$${stack.region}"}
      addons: {velero: {bucket: "${queue.name}"}}
      network: {existing: {vpcId: "${queue.vpc}", privateSubnetIds: "${queue.subnets}"}}
      protect: ${queue.fifoQueue}
      gitops: {repos: {addons: {url: "`+platformURL+`"}, ours: {url: "${queue.cloneUrl}"}}}
      credentials: {repos: {addons: {token: "${gitToken}"}, ours: {sshPrivateKey: "${queue.key}"}}}`)
	p := planOf(t, dir, "dev")
	assert.Subset(t, p.Annotations, map[string]string{"owner": "shop-dev", "queue": "unknown-queue-url", "here": "eu-west-1", "kubernetes_version": "1.35"})
	assert.Regexp(t, `^unknown-\d+$`, p.Annotations["velero_backup_s3_bucket_name"])
	assert.Contains(t, p.NotChecked, "protect, whose value only a deployment knows")
	assert.NotContains(t, strings.Join(p.Warnings, "\n"), "credentials")
	assert.Regexp(t, `annotations.owner +properties +"shop-dev"`, invoke(t, "config", "-C", dir, "--stack", "dev").stdout)
	verdictOf(t, 0, "check", "-C", dir, "--repo", initialised(t).Dir)

	problem := verdictOf(t, 1, "check", "-C", yamlProgram(t, "addons: {karpentr: true}")).Problems[0]
	assert.Equal(t, []any{"Pulumi.yaml", 16}, []any{filepath.Base(problem.File), problem.Line})
	for properties, want := range map[string]string{
		"labels: {a: '${stack.name}'}":                           "line 16 has ${stack.name}, which Pulumi YAML would fill in itself; write $${stack.name}",
		"labels: {a: '${taem}'}":                                 "refers to taem, which is no resource, variable or config key",
		"labels: {a: '${loop}'}":                                 "refers to itself",
		"labels: {a: '${gitToken}'}":                             "labels (properties): holds a secret",
		"labels: {a: 007}":                                       "labels.a (properties): YAML reads 007 as 7",
		"protect: true\n  other: {type: gitops-bridge:Platform}": "has the Platforms platform and other",
	} {
		assert.Contains(t, refusal(t, yamlProgram(t, properties)), want)
	}
}

func TestAnExistingClustersVersionIsUsedOnceItIsStated(t *testing.T) {
	stated := blockInManual(t, "optional, for the offline checks")
	assumed := func(v verdict) bool {
		return slices.ContainsFunc(v.NotChecked, func(f finding.Finding) bool { return strings.Contains(f.Message, "existing cluster's version") })
	}
	dir := withStack(t, stated)
	assert.Equal(t, "1.33", planOf(t, dir, "dev").Labels["kubernetes_version"])
	assert.False(t, assumed(verdictOf(t, 0, "check", "-C", dir)))
	assert.True(t, assumed(verdictOf(t, 0, "check", "-C", withStack(t, strings.Replace(stated, "version:", "# version:", 1)))))
}

func TestCheckWarnsOfWhatOnlyTheFilesShow(t *testing.T) {
	const repos = "  gitops: {repos: {addons: {url: " + platformURL + "}, workload: {url: " + platformURL + "}}}\n"
	dir := withStack(t, stackHead+repos+"  credentials:\n    repos:\n      addons: {token: {secure: AAAA}}\n      workload: {token: hunter2}\n")
	putFile(t, dir, "Pulumi.staging.yml", stackHead)
	for _, resources := range []string{"--resources=true", "--resources=false"} {
		messages := messagesOf(verdictOf(t, 0, "check", "-C", dir, resources), "settings")
		assert.Equal(t, 1, strings.Count(messages, "is not encrypted"), messages)
		assert.Contains(t, messages, "Pulumi.dev.yaml: credentials: is not encrypted at repos.workload.token")
		assert.Contains(t, messages, "Pulumi.staging.yml: Pulumi ignores Pulumi.staging.yml")
		assert.NotContains(t, messages, "hunter2")
	}
	assert.Len(t, planOf(t, dir, "dev").Warnings, 2)
	assert.Contains(t, invoke(t, "plan", "-C", dir, "--stack", "staging").stderr, "rename it to Pulumi.staging.yaml")
}

func TestCheckReadsStackFilesOnlyInsideTheRepository(t *testing.T) {
	const stack = stackHead + "  cluster: {version: '1.36'}\n"
	outside := projectWith(t, map[string]string{
		"out/Pulumi.dev.yaml": "hunter2: 1", "top/.git/Pulumi.dev.yaml": "hunter2: 1", "top/stacks/Pulumi.dev.yaml": stack, "top/infra/keep": "",
	})
	dir := filepath.Join(outside, "top", "infra")
	require.NoError(t, os.Symlink("../../out", filepath.Join(dir, "out")))
	require.NoError(t, os.Symlink("../stacks", filepath.Join(dir, "in")))
	for folder, code := range map[string]int{"../stacks": 0, "in": 0, "../../out": 1, "../.git": 1, "out": 1} {
		putFile(t, dir, "Pulumi.yaml", goProject+"stackConfigDir: "+folder)
		got := invoke(t, "check", "-C", dir, "--resources=false")
		assert.Equal(t, code, got.code, "%s: %s%s", folder, got.stdout, got.stderr)
		assert.NotContains(t, got.stdout+got.stderr, "hunter2")
	}
}

func TestConfigAndPlanHideCredentialsAmongHelmValues(t *testing.T) {
	dir := withStack(t, stackHead+`  gitops:
    argocd:
      values:
        configs: {secret: {argocdServerAdminPassword: hunter1, createSecret: true, extra: {github: "hunter2${stack.name}"}}}
        server: {replicas: 3, env: [{name: API_TOKEN, value: hunter3}]}
`)
	for _, args := range [][]string{{"config"}, {"config", "--json"}, {"plan", "--json"}} {
		got := invoke(t, append(args, "-C", dir, "--stack", "dev")...)
		require.Zero(t, got.code, got.stderr)
		assert.NotContains(t, got.stdout+got.stderr, "hunter")
		assert.Regexp(t, `(?s)createSecret\D+true.*replicas\D+3`, got.stdout)
	}

	assert.Contains(t, blockInManual(t, "adminPasswordHash"), "--secret --path credentials.argocd.adminPasswordHash")
	p := planOf(t, withStack(t, stackHead+"  credentials: {argocd: {adminPasswordHash: {secure: AAAA}}}"), "dev")
	resources, err := json.Marshal(p.Resources)
	require.NoError(t, err)
	assert.Contains(t, string(resources), `"argocdServerAdminPassword":"[secret]"`)
}
