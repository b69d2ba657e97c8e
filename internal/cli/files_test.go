package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func refusal(t *testing.T, dir string) string {
	t.Helper()
	got := invoke(t, "config", "--stack", "dev", "-C", dir)
	assert.Equal(t, 1, got.code)
	assert.Empty(t, got.stdout)
	return got.stderr
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := range 25 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		"the limit is 1 MiB":              "# " + strings.Repeat("x", 1<<20),
		"is nested more than 64 deep":     "a: " + strings.Repeat("[", 70) + strings.Repeat("]", 70),
		"the alias that refers to itself": "a: &a [*a]",
		"more than 20000 keys and values": doubling,
		"1 MiB of text, with its aliases": "a: &a " + strings.Repeat("x", 1<<18) + "\nb: [*a, *a, *a, *a]",
		"starts a second YAML document":   "a: 1\n---\nb: 2",
	} {
		for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
			dir := withStack(t, stackHead)
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
			message := refusal(t, dir)
			assert.Contains(t, message, name)
			assert.Contains(t, message, want)
		}
	}
}

func TestMisreadValuesAreFoundWhereverTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"  contract: {namespaces: [shop, 007]}":                           `contract.namespaces[1] (Pulumi.dev.yaml): YAML reads 007 as 7`,
		"  cluster: {nodeGroups: {g: {taints: [{key: a, value: 0x1F}]}}}": `taints[0].value (Pulumi.dev.yaml): YAML reads 0x1F as 31`,
		"  cluster: {nodeGroups: {g: {diskSize: 0100}}}":                  "YAML reads 0100 in base 8, as 64",
		"  labels: &l {agent: 007}\n  tags: {<<: *l}":                     `tags.agent (Pulumi.dev.yaml): YAML reads 007 as 7`,
		"  annotations: {owner: “me”}":                                    "is in curly quotes",
		"  labels: {a: b}\n  gitops-bridge:labels: {c: d}":                "is written as both labels and gitops-bridge:labels",
	} {
		assert.Contains(t, refusal(t, withStack(t, stackHead+text)), want)
	}

}

func TestSlipsInTheProjectsFileAreNamed(t *testing.T) {
	const head = "name: gitops-bridge\nruntime: go\n"
	for text, want := range map[string]string{
		"":       "Pulumi.yaml: is empty",
		"- name": "Pulumi.yaml is not a map",
		head + "defaults: {value: {protect: true}}":          "defaults (Pulumi.yaml): is outside config",
		head + "config:\n  defaults:\n    protect: true":     "line 5: in a project's file, Pulumi wants the settings of defaults one level down",
		head + "config: {environments: {value: {2024: {}}}}": "line 3: the key 2024 is not text",
	} {
		dir := withStack(t, stackHead)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte(text), 0o600))
		assert.Contains(t, refusal(t, dir), want)
	}
}

func TestSlipsInAStackFileAreNamedAndNoCredentialIsRepeated(t *testing.T) {
	token := func(value string) string { return "  credentials: {repos: {addons: {token:" + value + "}}}" }
	for text, want := range map[string]string{
		token("hunter2"):                "credentials.repos.addons.token (Pulumi.dev.yaml): needs a space after its colon",
		token(" *hunter2"):              "line 3 has a value that starts with *",
		token(" !hunter2 "):             "line 3 has a value that starts with !",
		token(" {{hunter2}}"):           "line 3 has a map or list as a key",
		token(" !!int hunter2"):         "cannot decode !!str as a !!int",
		"  aws:secretKey:hunter2":       "line 3 needs a space after the colon",
		"  tags: {Owner: Zo\xeb M}":     "line 3 is not UTF-8",
		"  labels: {a: .inf}":           "line 3 has .inf",
		"<<<<<<< HEAD\n  protect: true": "line 3 starts a merge conflict",
		"environment: prod":             "to choose the stack's layer, indent it under config",
	} {
		message := refusal(t, withStack(t, stackHead+text))
		assert.Contains(t, message, want)
		assert.NotContains(t, message, "hunter2")
	}
}

func TestAnchorsAndMergesMeanWhatTheyStandFor(t *testing.T) {
	clean := invoke(t, "config", "--stack", "dev", "-C", withStack(t, stackHead+"  labels: {team: shop, cost: \"007\"}\n  tags: {team: shop, cost: \"1\"}"))
	require.Zero(t, clean.code, clean.stderr)
	shared := "shared: &shared {team: shop, cost: 1}\n" + stackHead + "  labels: {<<: *shared, cost: \"007\"}\n  tags: *shared\n---\n"
	assert.Equal(t, clean, invoke(t, "config", "--stack", "dev", "-C", withStack(t, shared)))
}
