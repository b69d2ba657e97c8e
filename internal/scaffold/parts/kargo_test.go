package parts_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// A commit of digits alone, which YAML and Kargo would take for a number.
const commit = "1234567890123456789012345678901234567890"

type step struct {
	Uses   string
	Config object
}

// evaluated returns a field of a Stage with its expressions replaced. One that it does not know fails the test.
func evaluated[T any](t *testing.T, stage partstest.Object, path string) (result T) {
	t.Helper()
	vars := map[string]string{}
	for _, v := range partstest.Values[struct{ Name, Value string }](t, stage, "spec.vars.*") {
		vars[v.Name] = v.Value
	}
	text := strings.NewReplacer(
		"${{ vars.repoURL }}", vars["repoURL"],
		"${{ quote(vars.branch) }}", vars["branch"],
		"${{ quote(commitFrom(vars.repoURL).ID) }}", commit,
		"Promote ${{ commitFrom(vars.repoURL).ID }} to ${{ ctx.stage }}", "Promote",
	).Replace(string(partstest.Field[json.RawMessage](t, stage, path)))
	require.NotContains(t, text, "${{")
	require.NoError(t, json.Unmarshal([]byte(text), &result))
	return result
}

func steps(t *testing.T, stage partstest.Object) []step {
	t.Helper()
	return evaluated[[]step](t, stage, "spec.promotionTemplate.spec.steps")
}

func configOf[T any](t *testing.T, stage partstest.Object, uses string) (config T) {
	t.Helper()
	all := steps(t, stage)
	i := slices.IndexFunc(all, func(s step) bool { return s.Uses == uses })
	require.GreaterOrEqual(t, i, 0, uses)
	text, err := json.Marshal(all[i].Config)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &config))
	return config
}

func TestStepsAndTheSubscriptionPassKargosSchemas(t *testing.T) {
	data := os.Getenv("GITOPS_BRIDGE_CONFORMANCE")
	if data == "" {
		t.Skip("GITOPS_BRIDGE_CONFORMANCE does not say where Kargo's schemas are")
	}
	check := func(file string, config object) {
		schema, err := jsonschema.Compile(filepath.Join(data, "kargo-schemas", file))
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(config), file)
		config["misspelt"] = true
		assert.Error(t, schema.Validate(config), file)
	}
	r, cluster := management(t, awkward, "kargo")
	objects := r.Objects(t, cluster)
	check("subscription-git.json", partstest.Field[object](t, objects.Get(t, "Warehouse", "platform", "platform"), "spec.subscriptions.*.git"))
	require.Len(t, objects.OfKind("Stage"), 6)
	for _, stage := range objects.OfKind("Stage") {
		for _, s := range steps(t, stage) {
			check(s.Uses+"-config.json", s.Config)
		}
	}
}

// updateYAML edits a file as the step yaml-update does: it finds a scalar, and rewrites its line from there on.
func updateYAML(t *testing.T, file, key, value string) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal(text, &document))
	node := document.Content[0]
	for name := range strings.SplitSeq(key, ".") {
		i := slices.IndexFunc(node.Content, func(n *yaml.Node) bool { return n.Value == name })
		require.GreaterOrEqual(t, i, 0, key)
		node = node.Content[i+1]
	}
	require.Equal(t, yaml.ScalarNode, node.Kind, key)
	lines := strings.Split(string(text), "\n")
	lines[node.Line-1] = lines[node.Line-1][:node.Column-1] + `"` + value + `"`
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644))
}

func TestEachPromotionMovesOneStackAndMakesNoFreight(t *testing.T) {
	for _, repo := range []bridge.Repo{atRoot, awkward} {
		r, cluster := management(t, repo, "kargo")
		applications, objects := r.Applications(t, cluster), r.Objects(t, cluster)
		git := partstest.Field[struct {
			RepoURL, Branch string
			IncludePaths    []string
		}](t, objects.Get(t, "Warehouse", "platform", "platform"), "spec.subscriptions.*.git")
		require.Len(t, git.IncludePaths, 1)
		makesFreight := regexp.MustCompile(strings.TrimPrefix(git.IncludePaths[0], "regex:")).MatchString
		for _, file := range []string{"Pulumi.yaml", "Pulumi.prod.yaml", "main.go", "go.mod", "go.sum"} {
			assert.True(t, makesFreight(repo.Basepath+file), file)
		}
		assert.Equal(t, [2]string{repo.URL, repo.Revision}, [2]string{git.RepoURL, git.Branch})
		assert.Equal(t, repo.URL, partstest.Field[string](t, r.Manifests(t, "kargo/git-credential.example.yaml")[0], "stringData.repoURL"))

		for _, name := range []string{"dev-preview", "dev", "prod-preview", "prod"} {
			stage, app := objects.Get(t, "Stage", "platform", name), applications["stack-"+name+".management"]
			before := partstest.Field[object](t, r.Build(t, app)[0], "spec")
			assert.Empty(t, before["commit"], "no earlier Stage has moved it")
			assert.NotContains(t, before, "branch", "it would run commits that were never promoted")

			clone := configOf[struct {
				RepoURL  string
				Checkout [1]struct{ Branch, Path string }
			}](t, stage, "git-clone")
			assert.Equal(t, [2]string{git.RepoURL, git.Branch}, [2]string{clone.RepoURL, clone.Checkout[0].Branch})
			for _, uses := range []string{"git-commit", "git-push"} {
				assert.Equal(t, clone.Checkout[0].Path, configOf[struct{ Path string }](t, stage, uses).Path)
			}
			edit := configOf[struct {
				Path    string
				Updates []struct{ Key, Value string }
			}](t, stage, "yaml-update")
			file, inClone := strings.CutPrefix(edit.Path, clone.Checkout[0].Path+"/")
			require.True(t, inClone)
			assert.False(t, makesFreight(file), file)
			for _, update := range edit.Updates {
				updateYAML(t, filepath.Join(r.Root, file), update.Key, update.Value)
			}
			stack := r.Build(t, app)[0]
			assert.Equal(t, commit, partstest.Field[string](t, stack, "spec.commit"))

			assert.Equal(t, app.Labels,
				partstest.Field[map[string]string](t, stage, "spec.promotionTemplate.spec.steps.*.config.apps.*.selector.matchLabels"))
			assert.Equal(t, stage.GetNamespace()+":"+name, app.Annotations["kargo.akuity.io/authorized-stage"])

			type argument struct{ Name, Value string }
			operation := map[bool]string{true: "preview", false: "up"}[before["preview"] == true]
			assert.Equal(t, []argument{{"stack", stack.GetName()}, {"operation", operation}, {"commit", commit}},
				evaluated[[]argument](t, stage, "spec.verification.args"))
			assert.Equal(t, []argument{{"namespace", stack.GetNamespace()}, {Name: "stack"}, {Name: "operation"}, {Name: "commit"}},
				partstest.Values[argument](t, objects.Get(t, "AnalysisTemplate", "platform", "stack-ran-commit"), "spec.args.*"))
		}
	}
}

func TestProdNeedsTwoApprovalsThatOnlyPeopleGive(t *testing.T) {
	r, cluster := management(t, atRoot, "kargo")
	objects := r.Objects(t, cluster)
	type sources struct {
		Direct               bool
		Stages               []string
		AvailabilityStrategy string
	}
	pipeline := map[string]sources{}
	for _, stage := range objects.OfKind("Stage") {
		pipeline[stage.GetName()] = partstest.Field[sources](t, stage, "spec.requestedFreight.*.sources")
		assert.NotEmpty(t, steps(t, stage), "a Stage with no step passes everything on")
	}
	assert.Equal(t, map[string]sources{
		"dev-preview":         {Direct: true},
		"dev":                 {Stages: []string{"dev-preview"}},
		"prod-preview":        {Stages: []string{"dev"}},
		"functional-approval": {Stages: []string{"prod-preview"}},
		"security-approval":   {Stages: []string{"prod-preview"}},
		"prod":                {Stages: []string{"functional-approval", "security-approval"}, AvailabilityStrategy: "All"},
	}, pipeline)

	project := objects.OfKind("Project")[0].GetName()
	assert.Equal(t, "true", objects.Get(t, "Namespace", "", project).GetLabels()["kargo.akuity.io/project"])
	assert.Equal(t, []string{"dev-preview", "dev", "prod-preview", "prod"},
		partstest.Values[string](t, objects.Get(t, "ProjectConfig", project, project), "spec.promotionPolicies.*.stageSelector.name"))

	var groups []string
	for _, role := range []string{"functional", "security"} {
		var claims struct{ Groups []string }
		annotations := objects.Get(t, "ServiceAccount", project, role+"-approver").GetAnnotations()
		require.NoError(t, json.Unmarshal([]byte(annotations["rbac.kargo.akuity.io/claims"]), &claims))
		groups = append(groups, claims.Groups...)
	}
	assert.Len(t, slices.Compact(groups), 2)
}
