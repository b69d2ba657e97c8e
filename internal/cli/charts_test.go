package cli_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withLocalChart returns a committed project whose one ApplicationSet gives a chart some replicas.
func withLocalChart(t *testing.T, replicas string) string {
	dir := projectWith(t, map[string]string{
		"Pulumi.yaml": goProject,
		"Pulumi.s.yaml": "config:\n  aws:region: us-west-2\n  gitops-bridge:cluster: {version: '1.35'}\n" +
			"  gitops-bridge:gitops: {repos: {addons: {url: 'https://example.com/platform.git', path: apps}}}\n",
		"apps/web.yaml": fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: web, namespace: argocd}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: "web-{{name}}"}
    spec:
      project: default
      source: {repoURL: "https://example.com/platform.git", path: charts/web, helm: {valuesObject: {replicas: %s}}}
      destination: {server: "{{server}}", namespace: web}
`, replicas),
		"charts/web/Chart.yaml":         "{apiVersion: v2, name: web, version: 0.1.0}",
		"charts/web/values.yaml":        "tag: 1.0.0",
		"charts/web/values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`,
		"charts/web/templates/pods.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {roll: {{ randAlphaNum 8 }}, at: {{ now | quote }}, ca: {{ (genCA "web" 1).Cert | b64enc }}}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "registry.example.com/web:{{ .Values.tag }}"}]}
`,
	})
	for _, arguments := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgSign=false commit -qm first"} {
		require.NoError(t, exec.Command("git", append([]string{"-C", dir}, strings.Fields(arguments)...)...).Run())
	}
	return dir
}

func TestALocalChartsValuesAreHeldToItsSchema(t *testing.T) {
	dir := withLocalChart(t, "2")
	assert.Empty(t, verdictOf(t, 0, "check", "-C", dir, "--repo", dir).Problems)

	dir = withLocalChart(t, "two")
	problems := verdictOf(t, 1, "check", "-C", dir, "--repo", dir).Problems
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "replicas (got string, want integer)")
}

func TestWhatAChartMakesAtRandomIsNoChange(t *testing.T) {
	dir := withLocalChart(t, "2")
	putFile(t, dir, "charts/web/values.yaml", "tag: 1.1.0")
	shown := invoke(t, "diff", "HEAD", "-C", dir, "--repo", dir).stdout
	assert.Contains(t, shown, "web:1.1.0")
	assert.NotContains(t, shown, "annotations")
}
