package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadYAML(t testing.TB, variables, properties string) (*Stack, error) {
	dir := t.TempDir()
	program := "name: p\nruntime: yaml\nvariables: " + variables + "\nresources:\n  queue: {type: aws:sqs:Queue}\n" +
		"  platform: {type: gitops-bridge:Platform, properties: {cluster: {version: '1.36'}, " + properties + "}}"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte(program), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.dev.yaml"), []byte("config: {aws:region: us-west-2, list: [a, {b: c}]}"), 0o600))
	return Load(dir, "dev")
}

func TestVariablesThatDoubleAreRefused(t *testing.T) {
	for _, step := range []string{`"${v%[1]d}${v%[1]d}"`, `["${v%[1]d}", "${v%[1]d}"]`, `{fn::toJSON: "${v%d}"}`, `{fn::join: ["${v%d}", [a, b, c]]}`} {
		variables := []string{"v0: '" + strings.Repeat(`"`, 64) + "'"}
		for i := range 16 {
			variables = append(variables, fmt.Sprintf("v%d: ", i+1)+fmt.Sprintf(step, i))
		}
		_, err := loadYAML(t, "{"+strings.Join(variables, ", ")+"}", "annotations: {a: '${v16}'}")
		assert.ErrorContains(t, err, "1 MiB", step)
	}
}

func FuzzYAMLProgram(f *testing.F) {
	f.Add(`{a: {fn::join: ["-", ["${list[1].b}", "${queue.url}"]]}}`, `annotations: {"k${pulumi.stack}": "${a}$$", b: {fn::toJSON: [1]}}`)
	f.Add(`{a: {fn::secret: "${queue}"}}`, `credentials: {repos: {r: {token: "${a}"}}}, defaults: "${queue.x}", environments: {dev: {addons: {keda: "${queue.y}"}}}`)
	f.Add(`{a: "${a}"}`, `roles: {r: {policyArns: ["${queue.arn}"], policy: "${a}"}}, labels: {a: "$${stack.name}${"}`)
	f.Fuzz(func(t *testing.T, variables, properties string) {
		if stack, err := loadYAML(t, variables, properties); err == nil {
			assert.NotEmpty(t, stack.Spec.Cluster.Name)
		}
	})
}
