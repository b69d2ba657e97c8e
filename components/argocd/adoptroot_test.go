package argocd

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestAnAdoptedRootIsLimitedToTheHubOnlyIfASpokeWouldRepeatItsApplication(t *testing.T) {
	for name, tc := range map[string]struct{ application, before, after string }{
		"every cluster": {"root", `[{clusters: {}}]`, `[{clusters: {selector: {matchLabels: {cluster_name: hub}}}}]`},
		"the rest is kept": {"root",
			`[{clusters: {values: {a: b}, selector: {matchExpressions: [{key: akuity, operator: NotIn, values: [x]}]}}}]`,
			`[{clusters: {values: {a: b}, selector: {matchLabels: {cluster_name: hub}, matchExpressions: [{key: akuity, operator: NotIn, values: [x]}]}}}]`},
		"in a matrix": {"root", `[{matrix: {generators: [{list: {}}, {clusters: {}}]}}]`,
			`[{matrix: {generators: [{list: {}}, {clusters: {selector: {matchLabels: {cluster_name: hub}}}}]}}]`},
		"limited already":      {"root", `[{clusters: {selector: {matchLabels: {cluster_name: hub}}}}]`, ""},
		"for another cluster":  {"root", `[{clusters: {selector: {matchLabels: {environment: prod}}}}]`, ""},
		"one for each cluster": {"root-{{name}}", `[{clusters: {}}]`, ""},
		"no cluster generator": {"root", `[{list: {}}]`, ""},
	} {
		var set map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(`spec: {template: {metadata: {name: "`+tc.application+`"}}, generators: `+tc.before+`}`), &set))
		patch, err := narrowToHub(set, map[string]string{"cluster_name": "hub", "environment": "dev"})
		require.NoError(t, err, name)
		if tc.after == "" {
			assert.Nil(t, patch, name)
			continue
		}
		var operations []struct{ Value json.RawMessage }
		require.NoError(t, json.Unmarshal(patch, &operations), name)
		assert.YAMLEq(t, tc.before, string(operations[0].Value), name)
		assert.YAMLEq(t, tc.after, string(operations[1].Value), name)
	}
}
