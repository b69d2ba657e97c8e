package render_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestAChartSeesTheCRDsThatAnotherBringsToItsCluster(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"operator/Chart.yaml": {Data: []byte("{name: operator, version: 1.0.0}")},
		"operator/crds/a.yaml": {Data: []byte("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: monitors.example.com}," +
			" spec: {group: example.com, names: {kind: Monitor}, versions: [{name: v1, served: true}]}}")},
		"web/Chart.yaml": {Data: []byte("{name: web, version: 1.0.0}")},
		"web/templates/a.yaml": {Data: []byte(`{{ if not (.Capabilities.APIVersions.Has "example.com/v1/Monitor") }}{{ fail "install the operator" }}{{ end }}` +
			"{apiVersion: example.com/v1, kind: Monitor, metadata: {name: web}}")},
	}))
	repo, err := source.Open(dir)
	require.NoError(t, err)
	defer func() { assert.NoError(t, repo.Close()) }()
	deploy := func(name string, c *model.Cluster) *model.Unit {
		chart, err := helm.LoadFolder(nil, repo, name)
		require.NoError(t, err)
		u := &model.Unit{Target: c}
		helm.Install(u, helm.Release{Chart: chart, Name: name})
		c.Deployed = append(c.Deployed, u)
		return u
	}
	with, without := &model.Cluster{}, &model.Cluster{}
	operator, served, unserved := deploy("operator", with), deploy("web", with), deploy("web", without)

	render.Complete([]*model.Unit{served, unserved, served})
	assert.Len(t, served.Objects, 1)
	assert.Empty(t, served.Pending)
	require.Len(t, unserved.Unread, 1)
	assert.Contains(t, unserved.Unread[0].Reason, "install the operator")
	assert.Empty(t, operator.Objects, "it was not asked for")
}
