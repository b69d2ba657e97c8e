package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/diff"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/report"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
)

// A workTree is a Git repository whose first commit is empty, and whose second has what init writes in a folder.
type workTree struct {
	testing.TB
	top, dir string
}

func newEmptyWorkTree(t testing.TB) workTree {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs git")
	}
	w := workTree{TB: t, top: t.TempDir()}
	w.dir = w.top
	w.git("init")
	w.commit()
	return w
}

func newWorkTree(t testing.TB, folder string) workTree {
	w := newEmptyWorkTree(t)
	w.dir = filepath.Join(w.top, folder)
	copyFixture(t, w.dir, "work tree "+folder, func(dir string) {
		_, err := scaffold.Write(dir, scaffold.Options{Repo: bridge.Repo{URL: "https://example.com/platform.git", Revision: "main", Basepath: folder}})
		require.NoError(t, err)
	})
	w.commit()
	return w
}

func (w workTree) git(args ...string) {
	command := exec.Command("git", append([]string{"-C", w.top, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := command.CombinedOutput()
	require.NoError(w, err, string(out))
}

func (w workTree) commit() {
	w.git("add", "--all")
	w.git("commit", "--allow-empty", "--message=Change")
}

func (w workTree) write(name, text string) {
	require.NoError(w, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o700))
	require.NoError(w, os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

func (w workTree) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	require.NoError(w, err)
	return string(text)
}

func (w workTree) replace(name, old, with string) {
	require.Contains(w, w.read(name), old)
	w.write(name, strings.Replace(w.read(name), old, with, 1))
}

// set adds settings, each a line of YAML, to a stack's file.
func (w workTree) set(stack string, settings ...string) {
	for _, setting := range settings {
		w.write("Pulumi."+stack+".yaml", w.read("Pulumi."+stack+".yaml")+"  gitops-bridge:"+setting+"\n")
	}
}

// everything returns all files, Git's own included.
func (w workTree) everything() map[string]string {
	files := map[string]string{}
	require.NoError(w, filepath.WalkDir(w.top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(path)
			files[path] = string(text)
		}
		return err
	}))
	return files
}

func (w workTree) diff(wantCode int, args ...string) (changes diff.Report) {
	got := invoke(w.TB, append([]string{"diff", "-C", w.dir, "--json"}, args...)...)
	require.Equal(w, wantCode, got.code, got.stderr)
	require.NoError(w, json.Unmarshal([]byte(got.stdout), &changes))
	return changes
}

func verdicts(r diff.Report) (all []string) {
	for _, c := range r.Clusters {
		all = append(all, c.Stack+" "+string(c.Change))
	}
	return all
}

func TestDiffShowsWhatAnEditDoes(t *testing.T) {
	w := newWorkTree(t, "teams/platform")
	w.set("dev", "addons: {keda: true}")
	w.write(".gitattributes", "*.yaml export-ignore\n")
	w.write("environments/prod/addons/metrics-server/values.yaml", "replicas: 2\nlicence: hunter1\n")
	w.commit()
	for _, repo := range [][]string{nil, {"--repo", w.top}, {"--repo", w.dir}} {
		same := w.diff(0, append(repo, "HEAD")...)
		assert.Empty(t, same.Clusters, repo)
		assert.Equal(t, []string{"dev", "prod"}, same.Unchanged)
	}

	// One edit is staged, and the others are not.
	w.replace("Pulumi.dev.yaml", "{keda: true}", "{cert-manager: {zones: [{id: Z0123456789ABC, domain: example.com}]}, aws-load-balancer-controller: false}")
	w.git("add", "--all")
	w.set("dev", "cluster: {nodeGroups: {system: {max: 9, instanceTypes: [t3.medium, t3.large]}}}", "gitops: {argocd: {values: {configs: {secret: {extra: {sso: hunter2}}}}}}",
		"credentials: {repos: {addons: {username: git, token: hunter3}}}")
	w.write("environments/prod/addons/metrics-server/values.yaml", "# Reworded.\r\nreplicas: 3\r\nlicence: hunter4\r\n")
	w.write("clusters/prod/addons/metrics-server/values.yaml", "replicas: 4\n")
	w.replace("bootstrap/workloads/sample/base/service.yaml", "port: 80", "port: 81")
	before := w.everything()

	got := invoke(t, "diff", "HEAD", "-C", w.dir)
	require.Zero(t, got.code, got.stderr)
	dev, rest, _ := strings.Cut(got.stdout, "\nprod: changed\n")
	prod, removed, _ := strings.Cut(rest, "\nREMOVED\n")
	for _, line := range []string{
		"- labels.enable_keda: true", "+ labels.enable_cert_manager: true",
		"+ aws:iam/role:Role platform-addons-cert-manager", "!     scalingConfig.maxSize: 3 -> 9", "+     instanceTypes[]: t3.large",
		"+     values.configs.secret.extra.sso: [secret]", "- Application keda.dev", "+ Application cert-manager.dev",
	} {
		assert.Contains(t, dev, "  "+line+"\n")
	}
	assert.Equal(t, `  # Applications
  ! Application metrics-server.prod
  +     teams/platform/clusters/prod/addons/metrics-server/values.yaml (added)
  !     teams/platform/environments/prod/addons/metrics-server/values.yaml: licence (changed)
  !     teams/platform/environments/prod/addons/metrics-server/values.yaml: replicas: 2 -> 3
  #     not all of its objects are compared without --fetch
`, prod)
	assert.True(t, strings.HasPrefix(got.stdout, `dev, prod: changed
  # Applications
  ! Application workload-sample.dev, workload-sample.prod
  !     Service sample
  !         spec.ports[http].port: 80 -> 81
`), got.stdout)
	assert.Regexp(t, `\+ aws:iam/rolePolicy:RolePolicy platform-addons-cert-manager-policy-addon\n(  \+     policy.*\n)*.*Action\[\]: route53:ChangeResourceRecordSets\n`, dev)
	assert.Regexp(t, `\n\d+ of \d+ units rendered, \d+ objects; .*--fetch gets\n$`, removed)
	assert.Contains(t, removed, "- dev: Application keda.dev\n")
	assert.Contains(t, removed, "- dev: aws:iam/role:Role platform-addons-aws-load-balancer-controller\n")

	for _, format := range []string{"--json", "--markdown", "--stack=dev"} {
		got := invoke(t, "diff", "HEAD", "-C", w.dir, format)
		assert.Contains(t, got.stdout, "keda.dev", got.stderr)
		assert.NotContains(t, got.stdout+got.stderr, "hunter")
		assert.Equal(t, format != "--stack=dev", strings.Contains(got.stdout, "metrics-server.prod"))
	}
	assert.True(t, assert.ObjectsAreEqual(before, w.everything()), "a file has changed")
}

func TestDiffWithWhatIsAbsentOrInvalid(t *testing.T) {
	w := newWorkTree(t, "platform")
	first := w.diff(0, "HEAD~", "--repo", w.dir)
	require.Equal(t, []string{"dev added", "prod added"}, verdicts(first))
	assert.True(t, slices.ContainsFunc(first.Clusters[0].Applications, func(i diff.Item) bool { return i.Name == "metrics-server.dev" && i.Change == diff.Added }))

	require.NoError(t, os.Remove(filepath.Join(w.dir, "Pulumi.prod.yaml")))
	w.write("Pulumi.test.yaml", stackHead+"  gitops-bridge:environment: dev\n")
	w.set("dev", "addons: {karpentr: true}")
	broken := w.diff(1, "HEAD")
	assert.Equal(t, []string{"dev not compared", "prod removed", "test added"}, verdicts(broken))
	assert.Empty(t, broken.Clusters[0].Resources, "nothing is taken for removed")
	comment := invoke(t, "diff", "HEAD", "-C", w.dir, "--markdown")
	assert.Equal(t, 1, comment.code)
	assert.Contains(t, comment.stdout, "- prod: the whole stack")

	w.commit()
	w.replace("Pulumi.dev.yaml", "karpentr", "karpenter")
	assert.Equal(t, []string{"dev not compared"}, verdicts(w.diff(0, "HEAD")))

	project := w.read("Pulumi.yaml")
	w.write("Pulumi.yaml", "name: [")
	w.commit()
	w.write("Pulumi.yaml", project)
	assert.Equal(t, []string{"dev not compared", "test not compared"}, verdicts(w.diff(0, "HEAD")))

	for args, want := range map[string]outcome{
		"nowhere":                {code: 1, stderr: `"nowhere" is not a commit of this clone`},
		"-- --output=x":          {code: 1, stderr: "is not a commit of this clone"},
		"HEAD --stack=dve":       {code: 1, stderr: "there is no stack dve"},
		"HEAD --repo=-":          {code: 2, stderr: "standard input has no revisions"},
		"HEAD --json --markdown": {code: 2, stderr: "choose one of"},
		"":                       {code: 2, stderr: "accepts 1 arg"},
	} {
		got := invoke(t, append([]string{"diff", "-C", w.dir}, strings.Fields(args)...)...)
		assert.Equal(t, want.code, got.code, args)
		assert.Contains(t, got.stderr, want.stderr)
	}
	assert.Contains(t, invoke(t, "diff", "HEAD", "-C", withStack(t, stackHead)).stderr, "must be in a Git work tree")
}

func TestDiffOfARepositoryApartFromTheProject(t *testing.T) {
	project, gitops := newWorkTree(t, ""), newWorkTree(t, "")
	gitops.git("tag", "only-here")
	gitops.write("clusters/prod/addons/metrics-server/values.yaml", "replicas: 4\n")
	project.set("dev", "labels: {team: shop}")
	assert.Equal(t, []string{"dev changed", "prod changed"}, verdicts(project.diff(0, "HEAD", "--repo", gitops.dir)))
	one := project.diff(0, "only-here", "--repo", gitops.dir)
	assert.Equal(t, []string{"prod changed"}, verdicts(one))
	assert.Contains(t, one.NotChecked, "changes in "+project.dir+", which has no revision only-here")
}

func TestDiffFitsInACommentAndKeepsTextAsText(t *testing.T) {
	const markup = "</code></details>@everyone\n```\n# Heading \x1b[2J"
	changes := diff.Report{Revision: markup, NotChecked: []string{markup}}
	long, items := strings.Repeat("é", 5000), 100
	if testing.Short() {
		items = 2
	}
	for i := range 200 {
		c := diff.Cluster{Stack: fmt.Sprint(markup, i), Change: diff.Changed, Notes: []string{markup}}
		for j := range items {
			c.Applications = append(c.Applications, diff.Item{Kind: "Application", Name: fmt.Sprint(markup, "x", i*100+j), Change: diff.Changed,
				Fields: []diff.Field{{Path: markup, Change: diff.Added, After: long}}})
		}
		changes.Clusters = append(changes.Clusters, c)
	}
	changes.Clusters[199].Resources = []diff.Item{{Kind: "aws:ec2/vpc:Vpc", Name: "last", Change: diff.Removed}}
	comment := report.DiffMarkdown(&changes)
	assert.Less(t, len(comment), 65536)
	assert.Contains(t, comment[:500], "aws:ec2/vpc:Vpc last")
	assert.Regexp(t, `\*\*\d+ more clusters differ`, comment)
	fenced := false
	for line := range strings.Lines(comment) {
		if strings.HasPrefix(line, "```") {
			require.Equal(t, map[bool]string{false: "```diff\n", true: "```\n"}[fenced], line)
			fenced = !fenced
		} else if !fenced && strings.Contains(line, "@everyone") {
			require.Regexp(t, `^<(p|details)>[^@]*<code>[^<]*@everyone[^<]*</code>[^@]*$`, line)
		}
	}
	assert.False(t, fenced)
	assert.NotContains(t, comment+report.DiffText(&changes), "\x1b")
}

func TestDiffSaysWhatUpWouldRefuseAndWhichNodesGo(t *testing.T) {
	const existing = "network: {existing: {vpcId: vpc-1, privateSubnetIds: [%s]}}"
	const group = `cluster: {version: "1.35", nodeGroups: {system: {version: "1.35", releaseVersion: %s, diskSize: %d}}}`
	w := newWorkTree(t, "")
	stack := func(settings ...string) {
		w.write("Pulumi.dev.yaml", "config:\n  aws:region: us-west-2\n")
		w.set("dev", settings...)
	}
	for name, tc := range map[string]struct{ before, after, refused, note string }{
		"a skipped version":      {before: `cluster: {version: "1.33"}`, after: `cluster: {version: "1.35"}`, refused: "one minor version at a time"},
		"a lowered version":      {before: `cluster: {version: "1.35"}`, after: `cluster: {version: "1.34"}`, refused: "cluster.version: the cluster runs 1.35"},
		"another range":          {before: "network: {cidr: 10.1.0.0/16}", after: "network: {cidr: 10.2.0.0/16}", refused: "network.cidr: the VPC changed"},
		"another name":           {before: "cluster: {name: a}", after: "cluster: {name: b}", refused: "cluster.name: changed from a to b"},
		"Auto Mode off":          {before: "cluster: {autoMode: true}", after: "cluster: {}", refused: "cluster.autoMode: is on"},
		"one minor":              {before: `cluster: {version: "1.34"}`, after: `cluster: {version: "1.35"}`, note: "replaced in turn, and their pods move, because of version."},
		"another type":           {before: "cluster: {}", after: "cluster: {nodeGroups: {system: {instanceTypes: [m7i.large]}}}", note: "is replaced by a new one"},
		"one more zone":          {before: "network: {zones: 2}", after: "network: {zones: 3}", note: "because of subnetIds."},
		"a larger disk":          {before: "cluster: {}", after: "cluster: {nodeGroups: {system: {diskSize: 99}}}", note: "because of blockDeviceMappings."},
		"a pinned group's disk":  {before: fmt.Sprintf(group, "1.35.0-20260101", 50), after: fmt.Sprintf(group, "1.35.0-20260101", 99), note: "is replaced by a new one, and its pods move, because of blockDeviceMappings and its pinned releaseVersion."},
		"another pin":            {before: fmt.Sprintf(group, "1.35.0-20260101", 50), after: fmt.Sprintf(group, "1.35.0-20260202", 50), note: "in turn, and their pods move, because of releaseVersion."},
		"the latest, and a disk": {before: fmt.Sprintf(group, "latest", 50), after: fmt.Sprintf(group, "latest", 99), note: "in turn, and their pods move, because of blockDeviceMappings."},
		"more nodes":             {before: "cluster: {}", after: "cluster: {nodeGroups: {system: {max: 9}}}"},
		"subnets in new order":   {before: fmt.Sprintf(existing, "subnet-a, subnet-b, subnet-c"), after: fmt.Sprintf(existing, "subnet-c, subnet-b, subnet-a")},
	} {
		if testing.Short() && !slices.Contains([]string{"a skipped version", "a larger disk", "more nodes"}, name) {
			continue // One of each outcome.
		}
		stack(tc.before)
		w.commit()
		stack(tc.after)
		changes := w.diff(0, "HEAD", "--stack", "dev")
		require.Len(t, changes.Clusters, 1, name)
		for want, got := range map[*string][]string{&tc.refused: changes.Clusters[0].Refused, &tc.note: changes.Clusters[0].Notes} {
			if *want == "" {
				assert.Empty(t, got, name)
			} else {
				assert.Contains(t, strings.Join(got, "\n"), *want, name)
			}
		}
		assert.Equal(t, tc.refused != "", strings.Contains(report.DiffText(&changes), "pulumi up will refuse this"), name)
	}
}
