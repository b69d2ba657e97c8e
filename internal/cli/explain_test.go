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

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func TestExplainShowsEachApplicationAndWhyTheOthersDoNotMatch(t *testing.T) {
	for engine, want := range map[string][]string{
		"argocd": {`dev gets 3 Applications`, `\nmetrics-server.dev\n`, `\nOff, for want of an enable_ label: \d+ ApplicationSets\.`},
		"flux":   {`dev gets \d+ Flux objects`, `\nHelmRelease metrics-server\n`, `\nOff, for want of an enable_ label: \d+ components\.`},
	} {
		r := initialised(t, "--engine", engine)
		got := invoke(t, "explain", "-C", r.Dir, "--stack", "dev")
		require.Zero(t, got.code, got.stderr)
		for _, pattern := range append(want, `namespace +kube-system\n +chart +metrics-server \d+\.\d+\.\d+, from https://`,
			`values +environments/dev/addons/metrics-server/values.yaml \(absent\)\n +values +clusters/dev/addons/metrics-server/values.yaml\n`,
			`folder +bootstrap/workloads/sample/\S+ at main`) {
			assert.Regexp(t, pattern, got.stdout)
		}
		v := verdictOf(t, 0, "explain", "-C", r.Dir, "--stack", "dev")
		assert.NotContains(t, got.stdout, "keda")
		assert.True(t, slices.ContainsFunc(v.Unmatched, func(u model.Unmatched) bool { return u.Off && u.Reason == "the label enable_keda=true is missing" }))
		require.Len(t, v.Applications, len(v.Details))
		for i, object := range v.Applications {
			assert.Equal(t, []string{v.Details[i].Kind, v.Details[i].Name}, []string{object.Kind, object.Metadata.Name})
			assert.NotEmpty(t, object.APIVersion)
		}
	}
}

// upstream returns the GitOps repository that users of the Terraform bridge start from, in whose words the faults
// below were reported.
func upstream(t *testing.T) string {
	t.Helper()
	data := os.Getenv("GITOPS_BRIDGE_CONFORMANCE")
	if data == "" {
		t.Skip("GITOPS_BRIDGE_CONFORMANCE does not name the folder with the upstream template")
	}
	return filepath.Join(data, "control-plane-template")
}

func copyOfUpstream(t *testing.T, under string) string {
	t.Helper()
	top := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(top, under), os.DirFS(upstream(t))))
	return top
}

func stackWith(t *testing.T, repo, more string) string {
	t.Helper()
	return withStack(t, stackHead+"  gitops-bridge:gitops: {repos: {addons: {url: '"+platformURL+"'"+repo+"}}}\n"+more)
}

func detail(t *testing.T, v verdict, name string) model.Unit {
	t.Helper()
	i := slices.IndexFunc(v.Details, func(a model.Unit) bool { return a.Name == name })
	require.GreaterOrEqual(t, i, 0, "%s is not among %v", name, v.Details)
	return v.Details[i]
}

func messagesOf(v verdict, rule string) (text string) {
	for _, f := range v.Problems {
		if f.Rule == rule {
			text += filepath.ToSlash(f.File) + ": " + f.Message + "\n"
		}
	}
	return text
}

func TestAFlagThatIsOnShowsTheSetThatItFeeds(t *testing.T) {
	repo := upstream(t)
	v := verdictOf(t, 0, "explain", "-s", "dev", "--repo", repo, "-C", stackWith(t, "", `  gitops-bridge:addons: {keda: "True", velero: {bucket: backups}}`))
	assert.Equal(t, "addons-keda", detail(t, v, "addon-dev-keda").Set)
	assert.Equal(t, "velero", detail(t, v, "addon-dev-velero").Addon)

	v = verdictOf(t, 1, "explain", "-s", "dev", "--repo", repo, "-C", stackWith(t, "", "  gitops-bridge:labels: {enable_cert_manger: 'true'}"))
	assert.Contains(t, messagesOf(v, "unselected-addon"), "did you mean enable_cert_manager?")

	feedStdin(t, `{kind: Secret, metadata: {name: a, labels: {argocd.argoproj.io/secret-type: cluster, enable_velero: "true", enable_keda: "True"}},
stringData: {name: a, server: 'https://kubernetes.default.svc'}}`)
	v = verdictOf(t, 1, "explain", "--secret", "-", "--repo", repo)
	assert.Contains(t, messagesOf(v, "unselected-addon"), "addons-aws-velero would, but the label aws_cluster_name is missing")
	assert.Contains(t, messagesOf(v, "unselected-addon"), "enable_keda is True, but nothing selects it; selectors want exactly true")
}

func TestTheRootMakesOneApplicationHoweverManySpokesJoin(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples/fleet")))
	text, err := os.ReadFile(filepath.Join(dir, "Pulumi.yaml"))
	require.NoError(t, err)
	putFile(t, dir, "Pulumi.yaml", strings.Replace(string(text), "    value:\n", "    value:\n      gitops: {repos: {addons: {url: '"+platformURL+"'}}}\n", 1))

	resources := planOf(t, dir, "hub").Resources
	i := slices.IndexFunc(resources, func(r plan.Resource) bool { return r.Inputs["kind"] == "ApplicationSet" })
	require.GreaterOrEqual(t, i, 0)
	root, err := json.Marshal(resources[i].Inputs)
	require.NoError(t, err)
	for stack, want := range map[string]int{"hub": 1, "staging": 0, "prod": 0} {
		feedStdin(t, string(root))
		applications := verdictOf(t, 0, "explain", "-C", dir, "-s", stack, "--repo", "-").Applications
		require.Len(t, applications, want, stack)
		for _, application := range applications {
			assert.Equal(t, "https://kubernetes.default.svc", application.Spec.Destination.Server)
		}
	}

	t.Run("unlike the upstream root", func(t *testing.T) {
		v := verdictOf(t, 1, "check", "-C", dir, "--resources=false", "--repo", filepath.Join(upstream(t), "bootstrap/control-plane/exclude/bootstrap.yaml"))
		assert.Contains(t, messagesOf(v, "duplicate-name"), "bootstrap-addons is made for more than one cluster")
	})
}

func TestABasepathWorksHoweverItIsSpelt(t *testing.T) {
	under, top := copyOfUpstream(t, "gitops"), upstream(t)
	for basepath, repo := range map[string]string{", basepath: gitops": under, ", basepath: /gitops/": under, "": top} {
		v := verdictOf(t, 0, "explain", "-s", "dev", "--repo", repo, "-C", stackWith(t, basepath, ""))
		want := model.ValueFile{Path: "environments/default/addons/metrics-server/values.yaml", State: model.Found}
		if basepath != "" {
			want.Path = "gitops/" + want.Path
		}
		assert.Equal(t, want, detail(t, v, "addon-dev-metrics-server").Sources[1].ValueFiles[0])
		require.Len(t, v.NotChecked, 1)
		assert.Contains(t, v.NotChecked[0].Message, "--fetch")
	}
}

func TestAnOverrideInAFolderThatNothingReadsIsShown(t *testing.T) {
	repo := copyOfUpstream(t, ".")
	putFile(t, repo, "environments/clusters/dev/addons/metrics-server/values.yaml", "replicas: 3")
	v := verdictOf(t, 0, "explain", "-s", "dev", "--repo", repo, "-C", stackWith(t, "", ""))
	states := map[string]model.FileState{}
	for _, file := range detail(t, v, "addon-dev-metrics-server").Sources[1].ValueFiles {
		states[strings.TrimSuffix(file.Path, "/addons/metrics-server/values.yaml")] = file.State
	}
	assert.Equal(t, map[string]model.FileState{"environments/default": model.Found, "environments/dev": model.Absent, "clusters/dev": model.Absent}, states)
	assert.Contains(t, messagesOf(v, "unread-values"), "environments/clusters/dev/addons/metrics-server/values.yaml: "+
		"nothing reads this value file, so it has no effect; did you mean clusters/dev/addons/metrics-server/values.yaml?")
}

func TestALongClusterNameIsWarnedOfWhereItOverflowsALabel(t *testing.T) {
	for length, overflows := range map[int]bool{28: false, 29: true} {
		dir := stackWith(t, "", "  gitops-bridge:cluster: {name: "+strings.Repeat("a", length)+"}")
		got := messagesOf(verdictOf(t, 0, "explain", "-s", "dev", "--repo", upstream(t), "-C", dir), "invalid-name")
		assert.Equal(t, overflows, strings.Contains(got, "aws-load-balancer-controller has 64 characters"), got)
	}
}
