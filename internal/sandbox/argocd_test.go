package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestGitOpsIsSettledOnceNothingMoreWillHappen(t *testing.T) {
	const local, automated = `source: {repoURL: "file:///repo"}`, `syncPolicy: {automated: {}}`
	charts := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(charts, "kept-1.2.0.tgz"), nil, 0o600))
	store := source.NewStore(t.Context(), source.Options{Charts: charts})
	for _, c := range []struct {
		name, object string
		settled      bool
		problem      string
	}{
		{name: "a set not yet seen", object: `kind: ApplicationSet`},
		{name: "a set that generated", object: `kind: ApplicationSet, status: {conditions: [{type: ErrorOccurred, status: "False"}]}`, settled: true},
		{name: "a set to be refreshed", object: `kind: ApplicationSet, metadata: {annotations: {` + refreshAnnotation + `: "true"}}, status: {conditions: [{type: ErrorOccurred, status: "False"}]}`},
		{name: "a set that failed", object: `kind: ApplicationSet, status: {conditions: [{type: ErrorOccurred, status: "True", message: bad}]}`, settled: true, problem: "a: bad"},
		{name: "about to sync", object: `spec: {` + local + `, ` + automated + `}, status: {sync: {status: OutOfSync}}`},
		{name: "synced", object: `spec: {` + local + `, ` + automated + `}, status: {sync: {status: Synced}}`, settled: true},
		{name: "synced by hand", object: `spec: {` + local + `}, status: {sync: {status: OutOfSync}}`, settled: true},
		{name: "running its hooks", object: `spec: {` + local + `, ` + automated + `}, status: {sync: {status: Synced}, operationState: {phase: Running}}`},
		{name: "a remote repository", object: `spec: {source: {repoURL: "https://example.com/a.git"}, ` + automated + `}`, settled: true, problem: "its source is on another host"},
		{name: "a chart in the cache", object: `spec: {sources: [{repoURL: "file:///repo"}, {repoURL: example.com/charts, chart: kept, targetRevision: 1.x}], ` + automated + `}`},
		{
			name: "a chart that is not", object: `spec: {sources: [{repoURL: example.com/charts, chart: kept, targetRevision: 2.0.0}], ` + automated + `}`,
			settled: true, problem: "the chart kept 2.0.0 of oci://example.com/charts is not fetched; run with --fetch",
		},
		{name: "to be tried again", object: `metadata: {annotations: {` + retryAnnotation + `: hard}}, status: {conditions: [{type: ComparisonError, message: bad}]}`, problem: "bad"},
		{name: "cannot be rendered", object: `spec: {` + local + `}, status: {conditions: [{type: ComparisonError, message: bad}]}`, settled: true, problem: "bad"},
		{name: "retrying", object: `spec: {` + local + `}, status: {operationState: {phase: Running, retryCount: 1, message: bad}}`, settled: true, problem: "bad"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var o argoObject
			require.NoError(t, yaml.Unmarshal([]byte("{"+c.object+"}"), &o))
			o.Metadata.Name = "a"

			state := summarize([]argoObject{o}, store)

			assert.Equal(t, c.settled, state.Settled)
			problem := ""
			for _, p := range state.Problems {
				problem += p
			}
			for _, app := range state.Applications {
				problem += app.Problem
			}
			assert.Equal(t, c.problem, problem)
		})
	}
}
