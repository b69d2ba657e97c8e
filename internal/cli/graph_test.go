package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/graph"
)

func TestGraphPutsVersionsAndProblemsInTheirCells(t *testing.T) {
	w := newWorkTree(t, "")
	w.write("clusters/prod/addons/metrics-server/values.yaml", "image: {tag: latest}\n")
	got := invoke(t, "graph", "-C", w.dir, "--json")
	require.Zero(t, got.code, got.stderr)
	var fleet graph.Graph
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &fleet))
	require.Len(t, fleet.Clusters, 2)
	dev, prod := fleet.Clusters[0].Addons["metrics-server"], fleet.Clusters[1].Addons["metrics-server"]
	entry, _ := catalog.Builtin().Lookup("metrics-server")
	assert.Equal(t, &graph.Addon{Versions: []string{entry.Chart.Version}, Applications: []string{"metrics-server.dev"}, Problems: []graph.Problem{}}, dev)
	require.Len(t, prod.Problems, 1)
	assert.Equal(t, "latest-tag", prod.Problems[0].Rule)

	assert.Contains(t, invoke(t, "graph", "-C", w.dir).stdout, "metrics-server "+entry.Chart.Version)
	assert.Contains(t, invoke(t, "graph", "-C", w.dir, "--html").stdout, "has the tag latest")
	assert.Equal(t, 2, invoke(t, "graph", "-C", w.dir, "--html", "--json").code)
}

func TestGraphShowsTheShippedFleetsHub(t *testing.T) {
	got := invoke(t, "graph", "-C", "../../examples/fleet", "--resources=false")
	require.Zero(t, got.code, got.stderr)
	assert.Contains(t, got.stdout, `c0{{"hub<br>`)
	assert.Contains(t, got.stdout, "c0 ==> c1\n")
}
