package rules_test

import (
	"fmt"
	"maps"
	"os"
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
)

const (
	repoURL = "https://example.com/platform.git"
	sets    = "bootstrap/control-plane/addons/"
	setFile = sets + "set.yaml"
	roleARN = "arn:aws:iam::123456789012:role/app"
)

type (
	files   = map[string]string
	entries = map[string]string
	change  = func(*model.Cluster)
)

// cluster returns a standalone cluster whose role default trusts shop/app.
func cluster(name string, changes ...change) *model.Cluster {
	c := &model.Cluster{Cluster: &inventory.Cluster{
		Stack: name, File: "Pulumi." + name + ".yaml", Name: name, Server: "https://kubernetes.default.svc", Engine: inventory.ArgoCD, Mode: "standalone",
		Metadata: bridge.Cluster{
			Name: name, Environment: "dev", KubernetesVersion: "1.35", Namespace: "argocd",
			EKS:   bridge.EKS{Name: name, Region: "us-west-2", AccountID: "123456789012", Identity: "irsa"},
			Roles: map[string]bridge.Role{"default": {ARN: roleARN, Namespace: "shop", ServiceAccount: "app"}},
			Repos: map[string]bridge.Repo{"addons": {URL: repoURL}},
		}.Metadata(),
	}}
	for _, apply := range changes {
		apply(c)
	}
	c.Addons = c.EnabledAddons()
	return c
}

func labelled(labels entries) change { return func(c *model.Cluster) { maps.Copy(c.Labels, labels) } }

func annotated(annotations entries) change {
	return func(c *model.Cluster) { maps.Copy(c.Annotations, annotations) }
}

func spokeOf(hub string) change {
	return func(c *model.Cluster) { c.Mode, c.Hub, c.Server = "spoke", hub, "https://"+c.Stack+".example.com" }
}

func madeUpAccount(c *model.Cluster) { c.Placeholders = []string{c.Annotations["aws_account_id"]} }

var podIdentity = annotated(entries{"aws_identity": "pod-identity"})

// withKarpenter turns on an add-on whose role trusts karpenter/karpenter.
func withKarpenter(c *model.Cluster) {
	c.Labels["enable_karpenter"] = "true"
	maps.Copy(c.Annotations, entries{
		"karpenter_iam_role_arn": roleARN + "-karpenter", "karpenter_namespace": "karpenter", "karpenter_service_account": "karpenter",
	})
}

// A set is the parts of an ApplicationSet that tests vary. The zero one is sound, and installs a chart in shop.
type set struct {
	name, application, namespace string
	// generator is YAML on one line, and source and more are blocks.
	generator, source, more string
	// old is the syntax without Go templates.
	old bool
}

func (s set) String() string {
	or := func(given, otherwise string) string {
		if given == "" {
			return otherwise
		}
		return given
	}
	text := fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %s}
spec:
  goTemplate: %t
  generators:
    - %s
  template:
    metadata:
      name: '%s'
    spec:
      project: default
      destination:
        server: '{{.server}}'
        namespace: '%s'
      sources:
        - {repoURL: '{{.metadata.annotations.addons_repo_url}}', targetRevision: main, ref: values}
        - %s
  %s
`, or(s.name, "web"), !s.old, or(s.generator, "clusters: {}"), or(s.application, or(s.name, "web")+"-{{.name}}"), or(s.namespace, "shop"),
		strings.ReplaceAll(strings.TrimSpace(or(s.source, chart(""))), "\n", "\n          "), s.more)
	if s.old {
		return strings.ReplaceAll(text, "{{.", "{{")
	}
	return text
}

func selecting(label string) string {
	return "clusters: {selector: {matchLabels: {" + label + ": 'true'}}}"
}

// chart returns the source of a published chart with this block under helm.
func chart(helm string) string {
	return "repoURL: https://charts.example.com\nchart: web\ntargetRevision: 1.2.3\nhelm:\n  releaseName: web\n  " + strings.ReplaceAll(helm, "\n", "\n  ")
}

func inline(values string) string {
	return chart("values: |\n  " + strings.ReplaceAll(values, "\n", "\n  "))
}

// folder returns the source of a folder in the repository.
func folder(path, more string) string {
	return "repoURL: '{{.metadata.annotations.addons_repo_url}}'\ntargetRevision: main\npath: " + path + "\n" + more
}

func write(t testing.TB, dir string, tree files) string {
	t.Helper()
	for name, text := range tree {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

type checked struct {
	*model.Fleet
	Findings []finding.Finding
}

// renderAndCheck also gives each of clusters what was rendered for it.
func renderAndCheck(t testing.TB, dir string, clusters ...*model.Cluster) checked {
	t.Helper()
	var given []*inventory.Cluster
	for _, c := range clusters {
		given = append(given, c.Cluster)
	}
	fleet, err := render.Fleet(given, render.Options{Repo: dir})
	require.NoError(t, err)
	for i, c := range clusters {
		*c = *fleet.Clusters[i]
	}
	return checked{fleet, rules.Check(fleet, rules.Options{})}
}

// A scenario is a repository, some clusters, and all that must be found in them.
type scenario struct {
	// set is written to setFile, unless files has something of its own under sets.
	set   set
	files files
	// clusters is one called dev, if it is empty.
	clusters []*model.Cluster
	want     []found
}

// found is a finding. Its message holds says, and the line that it points at holds at.
type found struct {
	severity       finding.Severity
	rule, says, at string
}

func on(changes ...change) []*model.Cluster { return []*model.Cluster{cluster("dev", changes...)} }

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			if s.clusters == nil {
				s.clusters = on()
			}
			dir := t.TempDir()
			if s.clusters[0].Engine == inventory.ArgoCD {
				write(t, dir, files{setFile: s.set.String()})
			}
			expect(t, renderAndCheck(t, write(t, dir, s.files), s.clusters...), s.want...)
		})
	}
}

func expect(t *testing.T, fleet checked, want ...found) {
	t.Helper()
	// Most fixtures name a published chart, and none is fetched.
	got := slices.DeleteFunc(finding.Fold(fleet.Findings), func(f finding.Folded) bool {
		return f.Rule == "chart" && f.Severity == finding.NotChecked && f.File == "" && !slices.ContainsFunc(want, func(w found) bool { return w.rule == f.Rule })
	})
	require.Len(t, got, len(want), "%+v", got)
	for i, f := range got {
		assert.Equal(t, want[i].severity, f.Severity, f.Message)
		assert.Equal(t, want[i].rule, f.Rule, f.Message)
		assert.Contains(t, f.Message, want[i].says)
		if want[i].at != "" {
			text, err := os.ReadFile(f.File)
			require.NoError(t, err)
			require.Positive(t, f.Line, f.Message)
			assert.Contains(t, strings.Split(string(text), "\n")[f.Line-1], want[i].at, f.Message)
		}
	}
}

func names(c *model.Cluster) (names []string) {
	for _, application := range c.Units {
		names = append(names, application.Name)
	}
	return names
}
