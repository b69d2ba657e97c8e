package argocd_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

const repoURL = "https://example.com/platform.git"

type files = map[string]string

func write(t *testing.T, dir string, tree files) string {
	t.Helper()
	for name, text := range tree {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func git(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, args := range commands {
		command := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=test -c user.email=test@example.com "+args)...)
		command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}

// stack returns a standalone cluster whose root syncs the folder apps. Each of more is key=value, for a label if it
// starts with enable_ and otherwise for an annotation.
func stack(name string, more ...string) *inventory.Cluster {
	c := &inventory.Cluster{
		Stack: name, File: "Pulumi." + name + ".yaml", Name: name, Server: bridge.InClusterServer, Engine: inventory.ArgoCD, Mode: "standalone", Version: "1.35",
		Metadata: bridge.Cluster{
			Name: name, Environment: "dev", KubernetesVersion: "1.35", Namespace: "argocd",
			EKS:   bridge.EKS{Name: name, Region: "us-west-2", AccountID: "123456789012", Identity: "irsa"},
			Repos: map[string]bridge.Repo{"addons": {URL: repoURL, Path: "apps"}},
		}.Metadata(),
	}
	for _, entry := range more {
		if key, value, _ := strings.Cut(entry, "="); strings.HasPrefix(key, "enable_") {
			c.Labels[key] = value
		} else {
			c.Annotations[key] = value
		}
	}
	c.Addons = c.EnabledAddons()
	return c
}

// app returns an Application that deploys to Argo CD's namespace. Its source has some fields, in the checkout unless they name a repoURL.
func app(name, fields string) string {
	if !strings.Contains(fields, "repoURL") {
		fields += ", repoURL: '" + repoURL + "'"
	}
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: '%s', namespace: argocd}
spec:
  project: default
  source: {%s}
  destination: {server: 'https://kubernetes.default.svc', namespace: argocd}
`, name, fields)
}

// set returns an ApplicationSet that deploys the folder web. Its Applications have a note, which is a template.
func set(name, generator, note string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %s, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{%s}]
  template:
    metadata:
      name: '%[1]s-{{.name}}'
      annotations: {note: '%[3]s'}
    spec:
      project: default
      source: {repoURL: '%s', path: web}
      destination: {server: '{{.server}}', namespace: %[1]s}
`, name, cmp.Or(generator, "clusters: {}"), note, repoURL)
}

func selecting(label string) string {
	return "clusters: {selector: {matchLabels: {" + label + ": 'true'}}}"
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

// chart returns the files of one that makes a manifest, braces and all.
func chart(folder, manifest string) files {
	return files{folder + "/Chart.yaml": "{apiVersion: v2, name: sets, version: 0.1.0}", folder + "/templates/a.yaml": strings.ReplaceAll(manifest, "{{", `{{"{{"}}`)}
}

// with returns all the files of some trees, and the folder web.
func with(trees ...files) files {
	all := files{"web/a.yaml": configMap("web")}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	return all
}

func newStore(t *testing.T) *source.Store {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	store := source.NewStore(t.Context(), source.Options{})
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func renderFleet(t *testing.T, dir string, clusters ...*inventory.Cluster) *model.Fleet {
	t.Helper()
	fleet, err := render.Fleet(clusters, render.Options{Repo: dir, Store: newStore(t)})
	require.NoError(t, err)
	return fleet
}

// chains returns each unit as the names that lead to it from the root, with its number of objects if it was rendered.
func chains(fleet *model.Fleet) (all []string) {
	for _, c := range fleet.Clusters {
		for _, u := range c.Units {
			text := u.Name
			for at := u.Parent; at.Kind != model.Root; at = at.Parent {
				text = at.Name + " > " + text
			}
			if u.Rendered() {
				text += fmt.Sprint(" ", len(u.Objects))
			}
			all = append(all, text)
		}
	}
	return all
}

// expectFindings holds the findings about what was read to some patterns, in order.
func expectFindings(t *testing.T, fleet *model.Fleet, patterns ...string) {
	t.Helper()
	about := []string{"root", "manifest", "source", "kustomize", "missing-key", "unselected-addon", "unread-values", "duplicate-name"}
	var got []string
	for _, f := range finding.Fold(rules.Check(fleet, rules.Options{})) {
		if slices.Contains(about, f.Rule) {
			got = append(got, fmt.Sprintf("%s %s %s: %s", f.Severity, f.Rule, strings.TrimPrefix(f.Where(), fleet.GivenDir+"/"), f.Message))
		}
	}
	require.Len(t, got, len(patterns), strings.Join(got, "\n"))
	for i, pattern := range patterns {
		assert.Regexp(t, pattern, got[i])
	}
}
