package partstest

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// Sets returns every ApplicationSet that the root would apply.
func (r Repository) Sets(t *testing.T) []*appset.Set {
	t.Helper()
	return load(t, r.setsFolder())
}

func (r Repository) setsFolder() fs.FS {
	return os.DirFS(filepath.Join(r.Dir, "bootstrap/control-plane/addons"))
}

func load(t *testing.T, folder fs.FS) []*appset.Set {
	t.Helper()
	sets, problems, err := appset.Load(folder)
	require.NoError(t, err)
	require.Empty(t, problems)
	return sets
}

// withoutCatalog leaves out of its listings the folder of the catalog's sets, which are most of the time of a load.
type withoutCatalog struct{ fs.FS }

func (f withoutCatalog) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "catalog" }), err
}

// Generate returns by name what sets generate for the clusters of one Argo CD.
func (r Repository) Generate(t *testing.T, sets []*appset.Set, clusters ...appset.Cluster) map[string]*appset.Application {
	t.Helper()
	renderer := appset.NewRenderer(clusters, func(string, string) fs.FS { return os.DirFS(r.Root) })
	applications := map[string]*appset.Application{}
	for _, set := range sets {
		result := renderer.Render(set)
		require.Empty(t, result.Problems)
		for _, app := range result.Applications {
			require.Nil(t, applications[app.Name], "two Applications are called %s", app.Name)
			applications[app.Name] = app
		}
	}
	return applications
}

// Applications returns by name what a cluster with its own Argo CD gets, less the catalog's add-ons.
func (r Repository) Applications(t *testing.T, cluster bridge.Metadata) map[string]*appset.Application {
	t.Helper()
	return r.Generate(t, load(t, withoutCatalog{r.setsFolder()}), Registered(cluster, "https://kubernetes.default.svc"))
}

// Registered returns a cluster as its Secret describes it.
func Registered(cluster bridge.Metadata, server string) appset.Cluster {
	return appset.Cluster{Name: cluster.Labels["cluster_name"], Server: server, Labels: cluster.Labels, Annotations: cluster.Annotations}
}

func convert[T any](t *testing.T, value any) (result T) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &result), string(text))
	return result
}
