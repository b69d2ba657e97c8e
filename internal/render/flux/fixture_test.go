package flux_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

const (
	repoURL  = "https://example.com/platform.git"
	syncFile = "clusters/dev/flux-system/gotk-sync.yaml"
	ours     = "sourceRef: {kind: GitRepository, name: flux-system}, "
)

type files map[string]string

func manifest(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\n%s\n---\n", apiVersion, kind, name, rest)
}

func kustomization(name, spec string) string {
	return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {"+spec+"}")
}

func release(name, spec string) string {
	return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "spec: {"+spec+"}")
}

func fluxSource(kind, name, spec string) string {
	return manifest("source.toolkit.fluxcd.io/v1", kind, name, "spec: {"+spec+"}")
}

func configMap(name, data string) string {
	return manifest("v1", "ConfigMap", name, "data: {"+data+"}")
}

func encryptedSecret(name, key string) string {
	return manifest("v1", "Secret", name, "stringData: {"+key+": 'ENC[AES256_GCM,data:abc,type:str]'}\nsops: {mac: 'ENC[AES256_GCM,data:def]'}")
}

// gotkSync returns what flux bootstrap writes for a folder.
func gotkSync(path string) string {
	return fluxSource("GitRepository", "flux-system", "url: '"+repoURL+"', ref: {branch: main}") + kustomization("flux-system", ours+"path: "+path)
}

func write(t *testing.T, dir string, tree files) string {
	t.Helper()
	for name, content := range tree {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

// bootstrapped returns a repository with the cluster dev, and some more files.
func bootstrapped(t *testing.T, tree files) string {
	t.Helper()
	return write(t, write(t, t.TempDir(), files{syncFile: gotkSync("./clusters/dev")}), tree)
}

func git(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, line := range commands {
		command := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Example", "-c", "user.email=dev@example.com"}, strings.Fields(line)...)...)
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
}

// rendered is the one cluster of a repository.
type rendered struct {
	*model.Cluster
	t *testing.T
}

func renderCluster(t *testing.T, dir string, roots ...string) rendered {
	t.Helper()
	return renderWith(t, source.Options{Charts: filepath.Join(dir, "archives")}, dir, roots...)
}

func renderWith(t *testing.T, options source.Options, dir string, roots ...string) rendered {
	t.Helper()
	repo, err := source.Open(dir)
	require.NoError(t, err)
	defer func() { _ = repo.Close() }()
	clusters, _, err := flux.FindClusters(repo, roots)
	require.NoError(t, err)
	require.Len(t, clusters, 1)
	clusters[0].Version = "1.35"
	store := source.NewStore(t.Context(), options)
	defer func() { _ = store.Close() }()
	fleet, err := render.Fleet(clusters, render.Options{Repo: dir, Store: store})
	require.NoError(t, err)
	return rendered{fleet.Clusters[0], t}
}

func (r rendered) unit(name string) *model.Unit {
	r.t.Helper()
	for _, u := range r.AllUnits() {
		if u.Name == name {
			return u
		}
	}
	require.FailNow(r.t, "no unit "+name, r.gaps())
	return nil
}

// object returns the JSON of the one of that name.
func (r rendered) object(kind, name string) string {
	r.t.Helper()
	for _, u := range r.AllUnits() {
		for _, o := range u.Objects {
			if o.Kind == kind && o.Name == name {
				return o.JSON.Value()
			}
		}
	}
	require.FailNow(r.t, "no "+kind+" "+name, r.gaps())
	return ""
}

// gaps returns a line for each.
func (r rendered) gaps() (lines []string) {
	add := func(g model.Gaps) {
		for _, unread := range g.Unread {
			lines = append(lines, string(unread.Cause)+": "+unread.Reason)
		}
		for word, variables := range map[string][]model.Field{"undefined": g.UndefinedVariables, "empty": g.EmptyVariables, "unsubstituted": g.UnsubstitutedVariables} {
			for _, v := range variables {
				lines = append(lines, word+": "+v.Key)
			}
		}
	}
	add(r.Gaps)
	for _, u := range r.AllUnits() {
		add(u.Gaps)
	}
	return lines
}

// A scenario is a bootstrapped repository, the patterns of all its gaps, and text in the object that is called out.
type scenario struct {
	files files
	gaps  []string
	has   string
}

func (r rendered) hasGaps(patterns ...string) {
	r.t.Helper()
	gaps := r.gaps()
	require.Len(r.t, gaps, len(patterns), strings.Join(gaps, "\n"))
	for i, pattern := range patterns {
		assert.Regexp(r.t, pattern, gaps[i])
	}
}

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			got := renderCluster(t, bootstrapped(t, s.files))
			if got.hasGaps(s.gaps...); s.has != "" {
				assert.Contains(t, got.object("ConfigMap", "out"), s.has)
			}
		})
	}
}
