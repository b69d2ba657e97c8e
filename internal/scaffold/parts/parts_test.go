package parts_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

var (
	atRoot = bridge.Repo{URL: "https://github.com/acme/platform.git", Revision: "main"}
	// awkward has a branch that YAML would take for a number, and a folder that means something in a pattern.
	awkward = bridge.Repo{URL: "https://github.com/acme/mono.git", Revision: "1.10", Basepath: "infra/c++ #1/"}
)

var managementPlans memo.Cache

// management returns a repository with every part, and what its operator's cluster publishes with that folder of Stacks.
func management(t *testing.T, repo bridge.Repo, stacks string) (partstest.Repository, bridge.Metadata) {
	t.Helper()
	r := partstest.Write(t, repo, parts.NamesFor("argocd")...)
	planned := memo.Get(&managementPlans, repo, func() bridge.Metadata { return r.Plan(t, "management") })
	cluster := bridge.Metadata{Labels: maps.Clone(planned.Labels), Annotations: maps.Clone(planned.Annotations)}
	cluster.Labels["pulumi_stacks"] = stacks
	return r, cluster
}

func TestSelectBringsWhatAPartNeeds(t *testing.T) {
	for _, c := range []struct{ typed, want []string }{
		{nil, nil},
		{[]string{"kargo"}, []string{"operator", "kargo"}},
		{[]string{"secrets", "kargo", "operator", "secrets"}, []string{"secrets", "operator", "kargo"}},
		{[]string{" Rollouts", ""}, []string{"rollouts"}},
	} {
		selected, err := parts.Select(c.typed, scaffold.ArgoCD)
		require.NoError(t, err)
		var names []string
		for _, part := range selected {
			names = append(names, part.Name)
		}
		assert.Equal(t, c.want, names)
	}
}

func TestUnknownPartsGetTheNearestNameAndNothingIsWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "platform")
	_, err := scaffold.Write(dir, scaffold.Options{With: []string{"cargo", "secrets", "rollout", "../../terraform"}})
	assert.ErrorContains(t, err, `no part "cargo"; did you mean kargo?`)
	assert.ErrorContains(t, err, `no part "rollout"; did you mean rollouts?`)
	assert.ErrorContains(t, err, `no part "../../terraform"; use one of backstage, flagger, kargo`)
	assert.NoDirExists(t, dir)
}

func TestPartsAddedOneByOneEqualAllAtOnceAndKeepEdits(t *testing.T) {
	dir := t.TempDir()
	for _, name := range append([]string{""}, parts.NamesFor("argocd")...) {
		report, err := scaffold.Write(dir, scaffold.Options{Repo: atRoot, With: []string{name}})
		require.NoError(t, err)
		assert.Empty(t, report.Differing, name)
	}
	const edited = "operator/stacks/kargo/prod/commit.yaml"
	require.NoError(t, os.WriteFile(filepath.Join(dir, edited), []byte("mine"), 0o644))

	report, err := scaffold.Write(dir, scaffold.Options{Repo: atRoot, With: parts.NamesFor("argocd")})
	require.NoError(t, err)
	assert.Empty(t, report.Created)
	require.Len(t, report.Differing, 1)
	assert.Equal(t, edited, report.Differing[0].Path)
	assert.Equal(t, "mine", partstest.Repository{Dir: dir}.Read(t, edited))
}

func TestAPartCannotTakeAnothersFile(t *testing.T) {
	err := parts.Part{Name: "secrets"}.AddTo(map[string][]byte{"Pulumi.dev-esc.yaml": nil}, parts.Repository{})
	assert.ErrorContains(t, err, "Pulumi.dev-esc.yaml is another's file")
}

func TestAPartReachesOnlyTheClustersThatHaveItsSettings(t *testing.T) {
	stacks := []string{
		"pulumi-shared.management", "stack-dev.management", "stack-dev-preview.management",
		"stack-prod.management", "stack-prod-preview.management",
	}
	want := map[string][]string{
		"operator": stacks,
		"kargo":    append([]string{"promotion.management"}, stacks...),
		"secrets":  {"secret-stores.dev"},
		"policy":   {"admission-policies.dev"},
		"vcluster": {"vcluster-registration.dev"},
		"rollouts": {"workload-canary-sample.dev"},
	}
	for _, name := range parts.NamesFor("argocd") {
		t.Run(name, func(t *testing.T) {
			r := partstest.Write(t, atRoot, name)
			names, err := project.Stacks(r.Dir)
			require.NoError(t, err)
			var reached []string
			for _, stack := range names {
				cluster := r.Plan(t, stack)
				applications := r.Applications(t, cluster)
				delete(applications, "workload-sample."+stack)
				reached = slices.AppendSeq(reached, maps.Keys(applications))

				for _, addon := range []string{"pulumi_kubernetes_operator", "external_secrets", "argo_rollouts", "kyverno", "admission_policies"} {
					delete(cluster.Labels, "enable_"+addon)
				}
				assert.Len(t, r.Applications(t, cluster), 1, "only the sample is left without the add-ons")
			}
			assert.ElementsMatch(t, want[name], reached)
		})
	}
}

func TestSettingsPlanWhereTheRepositoryIsNotKnownYet(t *testing.T) {
	r := partstest.Write(t, bridge.Repo{}, parts.NamesFor("argocd")...)
	for _, stack := range []string{"dev", "prod", "management", "dev-esc"} {
		assert.Equal(t, stack, r.Plan(t, stack).Labels["cluster_name"])
	}
}
