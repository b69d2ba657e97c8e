package appset_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

func TestWrittenApplicationsAreRead(t *testing.T) {
	const written = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, uid: "1"}
spec:
  project: default
  destination: {name: in-cluster}
  source: {repoURL: https://example.com/platform.git, path: web}
`
	applications, problems := appset.Applications("a.yaml", []byte("kind: ConfigMap\n---\n"+written))
	require.Empty(t, problems)
	require.Len(t, applications, 1)
	assert.Equal(t, "web", applications[0].Sources[0].Path)
	assert.Equal(t, appset.Position{File: "a.yaml", Line: 9}, applications[0].Locate("spec.source.path"))

	for name, c := range map[string]struct {
		old, now string
		read     int
		problem  appset.Kind
		says     string
	}{
		"another tool's kind":     {old: "argoproj.io/v1alpha1", now: "app.k8s.io/v1beta1"},
		"another version":         {"v1alpha1", "v1", 0, appset.Failed, "needs apiVersion"},
		"no name":                 {"name: web, ", "", 0, appset.Failed, "needs a metadata.name"},
		"a number for text":       {"path: web", "targetRevision: 1.2", 0, appset.Failed, "put it in quotes"},
		"an unknown field":        {"path:", "paht:", 1, appset.Warning, "did you mean path?"},
		"broken YAML":             {"web}", "web", 0, appset.Failed, "not valid YAML"},
		"another tool's template": {"default", "{{ .Values.project }}", 0, appset.NotChecked, "template for another tool"},
	} {
		t.Run(name, func(t *testing.T) {
			applications, problems := appset.Applications("a.yaml", []byte(strings.Replace(written, c.old, c.now, 1)))
			assert.Len(t, applications, c.read)
			if c.problem == "" {
				assert.Empty(t, problems)
				return
			}
			require.Len(t, problems, 1)
			assert.Equal(t, c.problem, problems[0].Kind)
			assert.Contains(t, problems[0].Message, c.says)
		})
	}
}
