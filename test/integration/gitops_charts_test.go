package integration

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// workload is a Deployment in a sync wave, whose pod needs a node with these labels.
func workload(name string, wave int, nodeSelector string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: "%[1]s", annotations: {argocd.argoproj.io/sync-wave: "%[2]d"}}, spec: {selector: {matchLabels: {app: "%[1]s"}},
  template: {metadata: {labels: {app: "%[1]s"}}, spec: {nodeSelector: {%[3]s}, containers: [{name: a, image: a}]}}}}
`, name, wave, nodeSelector)
}

// cacheChart puts into the sandbox's cache a chart of the files in dir and of one Deployment, named for its release.
func (d deployment) cacheChart(t *testing.T, dir, name, version string) {
	t.Helper()
	writeUnder(t, dir, "Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version))
	writeUnder(t, dir, "templates/workload.yaml", workload("{{ .Release.Name }}", 0, ""))
	cache, err := d.sandbox.ChartCache()
	require.NoError(t, err)
	_, err = d.open(t).Run(t.Context(), "helm", "package", dir, "--destination", cache.Dir)
	require.NoError(t, err)
}

// cacheArgoCDChart stands in for a fetch of the catalog's chart, and returns the folder of its files.
func (d deployment) cacheArgoCDChart(t *testing.T) string {
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	set, err := cache.Install(t.Context())
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(set.ArgoCDChart)))
	addon, _ := catalog.Builtin().Lookup("argocd")
	d.cacheChart(t, dir, addon.Chart.Name, addon.Chart.Version)
	return dir
}

func (d deployment) createApplication(t *testing.T, name string, source settings) {
	d.createObject(t, settings{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": settings{"name": name, "namespace": "argocd"},
		"spec": settings{
			"project": "default", "source": source, "syncPolicy": settings{"automated": settings{}},
			"destination": settings{"server": "https://kubernetes.default.svc", "namespace": "default"},
		},
	})
}

func (d deployment) syncsCachedCharts(t *testing.T, repository sandbox.Repository) {
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		d.cacheChart(t, t.TempDir(), "web", version)
	}
	writeUnder(t, repository.Dir, "umbrella/Chart.yaml", `{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [{name: web, version: 1.x, repository: "https://charts.invalid/stable"}]}`)
	require.NoError(t, repository.Commit(t.Context(), "Add a chart with a dependency"))
	sources := map[string]settings{
		"index-range":    {"repoURL": "https://charts.invalid/stable", "chart": "web", "targetRevision": "1.x"},
		"registry":       {"repoURL": "registry.invalid/team", "chart": "web", "targetRevision": "1.0.0"},
		"registry-range": {"repoURL": "registry.invalid/team", "chart": "web", "targetRevision": "1.x"},
		"umbrella":       {"repoURL": repository.URL(), "path": "umbrella"},
	}
	for name, source := range sources {
		d.createApplication(t, name, source)
	}
	d.createApplication(t, "late", settings{"repoURL": "registry.invalid/team", "chart": "late", "targetRevision": "1.0.0"})
	d.eventually(t, func(a argo) {
		applications := a.applications()
		for name := range sources {
			status := applications[name].Status
			assert.Equal(a, "Synced Healthy", status.Sync.Status+" "+status.Health.Status, "%s: %+v", name, status)
		}
		assert.Equal(a, "1.1.0 1.1.0", applications["index-range"].Status.Sync.Revision+" "+applications["registry-range"].Status.Sync.Revision)
		assert.Contains(a, fmt.Sprint(applications["late"].Status.Conditions), "the sandbox reaches no other host")
	})

	late := func() sandbox.Application {
		state, err := d.open(t).AwaitGitOps(t.Context(), 3*time.Minute)
		require.NoError(t, err)
		require.True(t, state.Settled, "%+v", state)
		return state.Applications[slices.IndexFunc(state.Applications, func(app sandbox.Application) bool { return app.Name == "late" })]
	}
	assert.True(t, late().NotFetched)
	d.cacheChart(t, t.TempDir(), "late", "1.0.0")
	assert.Equal(t, "Synced", late().Sync)
}

func (d deployment) syncsInWaves(t *testing.T, repository sandbox.Repository) {
	writeUnder(t, repository.Dir, "waves/all.yaml", workload("first", 0, "team: waves")+workload("second", 1, "")+`---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	require.NoError(t, repository.Commit(t.Context(), "Add two waves"))
	d.createApplication(t, "waves", settings{"repoURL": repository.URL(), "path": "waves"})
	d.eventually(t, func(a argo) {
		status := a.application("waves").Status
		assert.Equal(a, "waiting for healthy state of apps/Deployment/first", status.OperationState.Message)
	})
	assert.Empty(t, d.administer(t, "get", "deployment/second", "--ignore-not-found"))

	d.aws(t, "eks update-nodegroup-config --cluster-name %s --nodegroup-name %s --labels addOrUpdateLabels={team=waves}", d.name, d.nodeGroup(t))
	defer d.aws(t, "eks update-nodegroup-config --cluster-name %s --nodegroup-name %s --labels removeLabels=team", d.name, d.nodeGroup(t))
	d.eventually(t, func(a argo) {
		a.requireSynced("waves")
		assert.Equal(a, "Healthy", a.application("waves").Status.Health.Status)
	})
}
