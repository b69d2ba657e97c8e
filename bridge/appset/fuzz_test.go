package appset_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// FuzzRender puts text both in a template and in place of a whole file. Nothing may panic, every position must have
// a line, and a second rendering must give the same.
func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		whole,
		"a: {{metadata.annotations.account}}\nb: {{ absent }}",
		`{{ range $k, $v := .metadata.labels }}{{ $k }}: {{ index $.metadata.annotations $k | default $v | quote }}{{ end }}`,
		`{{ define "t" }}{{ with .x }}{{ . }}{{ else }}{{ slugify 5 .name }}{{ end }}{{ end }}{{ template "t" (merge (dict "x" 1) .) }}`,
		`{{ $a := fromYaml "a: [1]" }}{{ if eq (len $a.a) 1 }}{{ printf "%5d" (until 2) | repeat 2 | toYaml }}{{ end }}`,
		`{"kind": "List", "items": [{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "a"}, "spec": {"generators": [{"list": {"elements": [{}]}}], "template": {}}}]}`,
		header + `  goTemplate: true
  generators:
  - matrix:
      generators:
      - merge: {mergeKeys: [server], generators: [&c {clusters: {values: {a: '{{.name}}'}}}, *c]}
      - git: {repoURL: '{{.metadata.annotations.repo}}', revision: a, files: [{path: 'apps/[s]*'}], directories: []}
    selector: {matchExpressions: [{key: app, operator: In, values: [shop]}]}
  - list: {elementsYaml: '[{app: a}]', template: {metadata: {labels: {'{{.app}}': b}}}}
  templatePatch: 'spec: {source: {helm: {valuesObject: {a: {{.app}} }}}}'
` + plainTemplate,
	} {
		f.Add(seed)
	}
	renderer := appset.NewRenderer(fleet, here)
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{text, header + withValues(true, "default", text), header + withValues(false, "default", text)} {
			sets, problems, err := appset.Read("set.yaml", strings.NewReader(file))
			require.NoError(t, err)
			var positions []appset.Position
			for _, set := range sets {
				result := renderer.Render(set)
				problems = append(problems, result.Problems...)
				for _, a := range result.Applications {
					for _, key := range a.Missing {
						require.False(t, key.Guarded && key.Reached)
						positions = append(positions, key.Position)
					}
				}
				first, err := json.Marshal(result.Applications)
				require.NoError(t, err)
				second, err := json.Marshal(renderer.Render(set).Applications)
				require.NoError(t, err)
				// printf can show an address.
				require.True(t, string(first) == string(second) || strings.Contains(file, "printf"), "%s\n%s", first, second)
			}
			for _, problem := range problems {
				positions = append(positions, problem.Position)
			}
			for _, position := range positions {
				require.Positive(t, position.Line)
			}
		}
	})
}
