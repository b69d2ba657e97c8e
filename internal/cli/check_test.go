package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// verdict is the JSON of check and of explain.
type verdict struct {
	Problems, NotChecked []finding.Finding
	Stacks               []struct{ Applications int }
	Applications         []struct {
		APIVersion, Kind string
		Metadata         struct{ Name string }
		Spec             struct{ Destination struct{ Server string } }
	}
	Details   []model.Unit
	Unmatched []model.Unmatched
}

func verdictOf(t *testing.T, wantCode int, args ...string) (v verdict) {
	t.Helper()
	got := invoke(t, append(args, "--json")...)
	require.Equal(t, wantCode, got.code, "%s%.3000s", got.stderr, got.stdout)
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &v))
	return v
}

// ofContract leaves out the policy's findings, and the program's own warning of the shipped prod's open endpoint.
func ofContract(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return f.Severity == finding.Warning && strings.HasPrefix(f.Message, "cluster.publicAccessCidrs: ") ||
			!slices.ContainsFunc(rules.Table, func(r rules.Rule) bool { return r.Name == f.Rule && !r.OfPolicy })
	})
}

func putFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func feedStdin(t *testing.T, text string) {
	t.Helper()
	file, err := os.Open(putFile(t, t.TempDir(), "stdin", text))
	require.NoError(t, err)
	original := os.Stdin
	os.Stdin = file
	t.Cleanup(func() {
		os.Stdin = original
		assert.NoError(t, file.Close())
	})
}

const platformURL = "https://example.com/platform.git"

func initialised(t *testing.T, args ...string) partstest.Repository {
	t.Helper()
	dir := t.TempDir()
	copyFixture(t, dir, fmt.Sprint("init ", args), func(dir string) {
		require.Zero(t, invoke(t, append([]string{"init", dir, "--repo-url", platformURL}, args...)...).code)
	})
	return partstest.Repository{Root: dir, Dir: dir}
}

func TestCheckPassesOnTheShippedProjects(t *testing.T) {
	repo := t.TempDir()
	copyFixture(t, repo, "init with no URL", func(dir string) { require.Zero(t, invoke(t, "init", dir).code) })
	verdictOf(t, 0, "check", "-C", repo)
	for dir, stacks := range map[string]int{"../..": 2, "../../examples/fleet": 3} {
		alone := verdictOf(t, 0, "check", "-C", dir)
		assert.Len(t, alone.Stacks, stacks)
		assert.True(t, slices.ContainsFunc(alone.NotChecked, func(f finding.Finding) bool { return strings.Contains(f.Message, "--repo") }))
		verdictOf(t, 0, "check", "-C", dir, "--repo", repo, "--resources=false")
	}
}

func TestCheckPassesOnWhatInitWrites(t *testing.T) {
	for _, engine := range []string{"argocd", "flux"} {
		written := 0
		for _, part := range append(parts.NamesFor(engine), "") {
			if testing.Short() && part != "" && part != "policy" {
				continue
			}
			r := partstest.Repository{Dir: filepath.Join(t.TempDir(), "gitops")}
			options := scaffold.Options{Engine: engine, With: strings.Fields(part)}
			if testing.Short() {
				options.Addons = []string{"metrics-server", "aws-load-balancer-controller"}
			}
			options.Repo.URL, options.Repo.Basepath = platformURL, "gitops"
			report, err := scaffold.Write(r.Dir, options)
			require.NoError(t, err)
			written++
			t.Run(engine+" "+part, func(t *testing.T) {
				verdictOf(t, 0, "check", "-C", r.Dir, "--resources=false")
				for _, part := range report.Parts {
					for _, settings := range part.Settings {
						r.Configure(t, settings.File, settings.Config)
					}
				}
				v := verdictOf(t, 0, "check", "-C", r.Dir, "--repo", filepath.Dir(r.Dir), "--resources="+strconv.FormatBool(part == "" || part == "operator"))
				assert.Empty(t, ofContract(v.Problems))
				assert.GreaterOrEqual(t, v.Stacks[0].Applications, 3)
			})
		}
		assert.Greater(t, written, 1)
	}
}

func TestEveryAddonOfInitIsSoundUnderEachEngineAndIdentity(t *testing.T) {
	addons := catalog.Builtin().Examples("aws")
	for _, engine := range []string{"argocd", "flux"} {
		r := initialised(t, "--engine", engine)
		on := map[string]catalog.Setting{}
		for name, setting := range addons {
			if inFixtures(name) && (engine == "argocd" || !strings.Contains(name, "argocd")) {
				on[name] = setting
			}
		}
		encoded, err := json.Marshal(on)
		require.NoError(t, err)
		r.Configure(t, "Pulumi.dev.yaml", "gitops-bridge:addons: "+string(encoded))
		r.Configure(t, "Pulumi.prod.yaml", "gitops-bridge:identity: pod-identity\ngitops-bridge:addons: "+string(encoded))
		v := verdictOf(t, 0, "check", "-C", r.Dir, "--resources=false")
		assert.Empty(t, ofContract(v.Problems), engine)
		for _, f := range ofContract(v.NotChecked) {
			assert.Regexp(t, "another repository|not this repository|--fetch", f.Message)
		}
		assert.Greater(t, v.Stacks[0].Applications, len(on), engine)
	}
}

func TestAStackWithBadSettingsDoesNotHideTheOthers(t *testing.T) {
	r := initialised(t)
	r.Put(t, "Pulumi.broken.yaml", "config: [")
	r.Put(t, "Pulumi.dev.yaml", stackHead+"  gitops-bridge:addons:\n    keda: true\n    karpentr: true\n")
	r.Put(t, "Pulumi.yaml", strings.Replace(r.Read(t, "Pulumi.yaml"), "min: 2", "min: 9", 1))
	require.NoError(t, os.Remove(filepath.Join(r.Dir, "bootstrap/control-plane/addons/catalog/metrics-server.yaml")))

	lines := map[string]string{}
	for _, f := range verdictOf(t, 1, "check", "-C", r.Dir, "--resources=false").Problems {
		if f.Severity == finding.Error {
			lines[f.Stack+" "+f.Rule+" "+filepath.Base(f.File)] = strings.Split(r.Read(t, filepath.Base(f.File)), "\n")[max(f.Line-1, 0)]
		}
	}
	assert.Len(t, lines, 4, lines)
	assert.Contains(t, lines, "broken settings Pulumi.broken.yaml")
	assert.Contains(t, lines["dev settings Pulumi.dev.yaml"], "karpentr")
	assert.Contains(t, lines["dev settings Pulumi.yaml"], "min: 9")
	assert.Contains(t, lines, "prod unselected-addon Pulumi.prod.yaml")

	for _, f := range verdictOf(t, 1, "check", "-C", r.Dir, "--resources=false", "--stack", "prod").Problems {
		assert.Contains(t, []string{"prod", ""}, f.Stack)
	}
}

func TestSpokesJoinTheirHubHoweverTheyNameIt(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples/fleet")))
	sets := putFile(t, t.TempDir(), "web.yaml", strings.NewReplacer("web-{{name}}", "web", "{{metadata.annotations.web_namespace}}", "web").Replace(oneSet))
	spoke := func(name, hub string) {
		putFile(t, dir, "Pulumi."+name+".yaml", stackHead+"  fleet:gitops: {mode: spoke, hub: "+hub+"}\n")
	}
	spoke("given", "{clusterName: hub, region: us-west-2, server: 'https://hub.example.com', certificateAuthority: "+
		bridgetest.IdentityOf("123456789012", "us-west-2", "hub").CertificateAuthority+
		", roleArn: 'arn:aws:iam::123456789012:role/a', registrarRoleArn: 'arn:aws:iam::123456789012:role/b'}")
	spoke("foreign", "{stack: acme/other/hub}")
	spoke("confused", "{stack: acme/fleet/staging}")

	errors := map[string]string{}
	for _, f := range verdictOf(t, 1, "check", "-C", dir, "--repo", sets, "--resources=false").Problems {
		if f.Severity == finding.Error {
			errors[f.Stack] = f.Rule
		}
	}
	assert.Equal(t, map[string]string{
		"hub": "duplicate-name", "staging": "duplicate-name", "prod": "duplicate-name", "given": "duplicate-name",
		"confused": "settings",
	}, errors)
}

func TestARealAccountIDIsNotComparedWithAStandIn(t *testing.T) {
	repo := t.TempDir()
	putFile(t, repo, "accounts/210987654321/web.yaml", "")
	putFile(t, repo, "bootstrap/control-plane/addons/web.yaml", strings.NewReplacer("{{metadata.annotations.web_namespace}}", "web",
		"'https://charts.example.com', chart: web, targetRevision: 1.2.3", "'{{metadata.annotations.addons_repo_url}}', path: 'accounts/{{metadata.annotations.aws_account_id}}'",
	).Replace(oneSet))
	const noAddons = "  gitops-bridge:addons: {metrics-server: false, aws-load-balancer-controller: false}\n"
	for account, want := range map[string][2]int{"null": {0, 1}, `"210987654321"`: {0, 0}, `"123456789012"`: {1, 0}} {
		v := verdictOf(t, want[0], "explain", "-s", "dev", "--repo", repo, "-C", stackWith(t, "", noAddons+"  gitops-bridge:accountId: "+account))
		assert.Len(t, v.NotChecked, want[1], account)
	}
}

func TestSettingsAreNotReadThroughALinkOutOfTheRepository(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "repo", "infra")
	require.NoError(t, os.CopyFS(dir, os.DirFS(withStack(t, stackHead))))
	for target, want := range map[string]int{"repo/shared.yaml": 0, "outside.yaml": 1, "repo/.git/config": 1} {
		putFile(t, parent, "repo/.git/HEAD", "")
		link := filepath.Join(dir, "Pulumi.prod.yaml")
		require.NoError(t, os.Symlink(putFile(t, parent, target, stackHead), link))
		got := invoke(t, "check", "-C", dir, "--resources=false")
		assert.Equal(t, want, got.code, target)
		assert.Equal(t, want == 1, strings.Contains(got.stderr, "is not followed"), got.stderr)
		require.NoError(t, os.Remove(link))
	}
}

const oneSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: web}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: 'web-{{name}}'}
    spec:
      project: default
      destination: {server: '{{server}}', namespace: '{{metadata.annotations.web_namespace}}'}
      source: {repoURL: 'https://charts.example.com', chart: web, targetRevision: 1.2.3}
`

func TestCheckPrintsTextAndSARIFAndExitsByWhatItFound(t *testing.T) {
	r := initialised(t)
	t.Chdir(r.Dir)
	assert.Zero(t, invoke(t, "check", "--resources=false").code)
	assert.Equal(t, 1, invoke(t, "check", "--resources=false", "--strict").code, "the skipped rules were not checked")

	r.Put(t, "bootstrap/control-plane/addons/web.yaml", oneSet)
	got := invoke(t, "check", "--resources=false")
	assert.Equal(t, outcome{1, got.stdout, "failed: 1 error\n"}, got)
	assert.Contains(t, got.stdout, "bootstrap/control-plane/addons/web.yaml:10: error: the annotation web_namespace is read but not published; "+
		"set roles.web or annotations.web_namespace [missing-key]\n    stacks dev, prod; applications web-dev, web-prod\n")
	assert.Contains(t, got.stdout, "2 stacks, 8 applications: 1 error, ")

	for dir, rule := range map[string]string{".": "missing-key", "nowhere": "settings"} {
		got = invoke(t, "check", "-C", dir, "--sarif", "--resources=false")
		assert.Equal(t, 1, got.code)
		var log struct {
			Version string
			Runs    []struct {
				Results []struct{ RuleID, Level string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(got.stdout), &log))
		assert.Equal(t, []string{"2.1.0", rule, "error"}, []string{log.Version, log.Runs[0].Results[0].RuleID, log.Runs[0].Results[0].Level})
	}
}

func TestCheckAndExplainSayWhatIsWrongWithTheirInput(t *testing.T) {
	empty := filepath.Dir(putFile(t, t.TempDir(), "Pulumi.yaml", "name: a\nruntime: go\n"))
	t.Chdir("../..")
	for line, want := range map[string]struct {
		code int
		says string
	}{
		"check --json --sarif":               {2, "choose one"},
		"check --repo=":                      {2, "--repo is empty"},
		"check --repo https://example.com/a": {2, "clone the repository"},
		"check --repo - --secret -":          {2, "cannot both be standard input"},
		"check extra":                        {2, "unknown command"},
		"explain --repo examples":            {2, "there are: dev, prod"},
		"explain --stack dev":                {2, "name the GitOps repository with --repo"},
		"check --repo nowhere":               {1, "nowhere cannot be opened"},
		"check --stack prd":                  {1, "did you mean prod?"},
		"check --secret nowhere.json":        {1, "--secret"},
		"check --secret Pulumi.yaml":         {1, "kubectl get secrets"},
		"check -C EMPTY":                     {1, "has no stack's file"},
	} {
		t.Run(line, func(t *testing.T) {
			got := invoke(t, strings.Fields(strings.Replace(line, "EMPTY", empty, 1))...)
			assert.Equal(t, want.code, got.code)
			assert.Contains(t, got.stderr, want.says)
			assert.Empty(t, got.stdout)
		})
	}
}

func TestLiveSecretsAreCheckedWithNoProject(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, ".", "sets/web.yaml", oneSet)
	const secret = `{kind: Secret, metadata: {name: live, labels: {argocd.argoproj.io/secret-type: cluster}, annotations: {}},
stringData: {name: live, server: 'https://kubernetes.default.svc', config: '{"bearerToken": "hunter2"}'}}`
	putFile(t, ".", "secret.yaml", secret)
	for _, args := range [][]string{{"check"}, {"check", "--json"}, {"check", "--sarif"}, {"explain"}, {"explain", "--json"}} {
		got := invoke(t, append(args, "--secret", "secret.yaml", "--repo", "sets")...)
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.stdout+got.stderr, "web_namespace is read but not published")
		assert.NotContains(t, got.stdout+got.stderr, "hunter2")
	}
	feedStdin(t, strings.Replace(secret, "annotations: {}", "annotations: {web_namespace: web}", 1))
	assert.Equal(t, "web", verdictOf(t, 0, "explain", "--secret", "-", "--repo", "sets").Details[0].Namespace)
}

func TestTheVersionAndCompletionAreOffered(t *testing.T) {
	assert.Regexp(t, `^gitops-bridge version \S+\n$`, invoke(t, "--version").stdout)
	assert.Contains(t, invoke(t, "completion", "bash").stdout, "__start_gitops-bridge")
	assert.Equal(t, 2, invoke(t, "completion", "bsh").code)
	assert.Equal(t, "hub\nprod\nstaging\n:4\n", invoke(t, "__complete", "explain", "-C", "../../examples/fleet", "--stack", "").stdout)
	assert.Equal(t, "prod\n:4\n", invoke(t, "__complete", "-C", "../..", "plan", "-s", "p").stdout)
}
