package differential_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/test/differential"
)

const (
	checkoutURL = "https://example.com/platform.git"
	kubeVersion = "1.33"
)

func TestObjectsAreThoseOfArgoCDsRepositoryServer(t *testing.T) {
	oracle := buildOracle(t, false)
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	programs, err := cache.Kubernetes(t.Context())
	requireTool(t, err)

	archive, err := txtar.ParseFile("testdata/sources.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	dir, charts := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	server := httptest.NewServer(http.FileServer(http.Dir(charts)))
	defer server.Close()
	names, applications := applicationsIn(t, filepath.Join(dir, "sources.yaml"), server.URL)
	root, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": applications})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "root.json"), root, 0o600))

	commit(t, dir)
	helm := filepath.Join(programs[0], "helm")
	for _, args := range [][]string{{"git", "tag", "v1.0.0"}, {"git", "rm", "-qr", "moved"}, {helm, "package", "charts/web", "-d", charts}, {helm, "repo", "index", charts}} {
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Env = dir, cleanEnvironment(t)
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	commit(t, dir)

	theirs := start(t, oracle, programs...)(t, differential.Request{Repository: dir, Applications: applications, KubeVersion: kubeVersion}).Deployed
	store := source.NewStore(t.Context(), source.Options{Charts: charts})
	defer func() { require.NoError(t, store.Close()) }()
	fleet, err := render.Fleet([]*inventory.Cluster{{
		Stack: "dev", Name: "dev", Server: bridge.InClusterServer, Engine: inventory.ArgoCD, FromSecret: true, Version: kubeVersion,
		RootPaths: []string{"root.json"}, RepoURLs: map[string]string{checkoutURL: "."},
	}}, render.Options{Repo: dir, Store: store})
	require.NoError(t, err)
	require.Len(t, fleet.Clusters[0].Units, len(names))

	for i, ours := range fleet.Clusters[0].Units {
		t.Run(names[i], func(t *testing.T) {
			require.Equal(t, names[i], ours.Name)
			refused := strings.HasPrefix(ours.Name, "bad-")
			require.Equal(t, refused, theirs[i].Error != "", theirs[i].Error)
			if refused {
				assert.True(t, slices.ContainsFunc(ours.Unread, func(u model.Unread) bool { return u.Cause == model.Fails }), "%s\nours: %v", theirs[i].Error, ours.Unread)
				return
			}
			require.True(t, ours.Rendered(), "%v", ours.Unread)
			require.NotEmpty(t, theirs[i].Objects)
			byHook := map[bool][]json.RawMessage{}
			for _, o := range ours.Objects {
				byHook[o.Hook] = append(byHook[o.Hook], json.RawMessage(o.JSON.Value()))
			}
			assert.Equal(t, indented(t, theirs[i].Objects), indented(t, byHook[false]))
			assert.Equal(t, indented(t, theirs[i].Hooks), indented(t, byHook[true]))
		})
	}
}

// applicationsIn makes an Application of each spec in a file, in order of name.
func applicationsIn(t *testing.T, file, chartsURL string) (names []string, applications []json.RawMessage) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	type fields = map[string]any
	var specs map[string]struct {
		Source      fields   `json:"source,omitempty"`
		Sources     []fields `json:"sources,omitempty"`
		Project     string   `json:"project"`
		Destination fields   `json:"destination"`
	}
	require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), "CHARTS", "'"+chartsURL+"'")), &specs))
	names = slices.Sorted(maps.Keys(specs))
	for _, name := range names {
		spec := specs[name]
		spec.Project, spec.Destination = "default", fields{"server": bridge.InClusterServer, "namespace": "shop"}
		for _, s := range append(spec.Sources, spec.Source) {
			if s != nil && s["repoURL"] == nil {
				s["repoURL"] = checkoutURL
			}
		}
		application, err := json.Marshal(fields{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": fields{"name": name, "namespace": "argocd"}, "spec": spec})
		require.NoError(t, err)
		applications = append(applications, application)
	}
	return names, applications
}

// indented returns objects in a form that compares. Both sides write keys in order, and a sync has an order of its own.
func indented(t *testing.T, objects []json.RawMessage) string {
	t.Helper()
	var all []string
	for _, object := range objects {
		text, err := json.MarshalIndent(object, "", " ")
		require.NoError(t, err)
		all = append(all, string(text))
	}
	slices.Sort(all)
	return strings.Join(all, "\n")
}
