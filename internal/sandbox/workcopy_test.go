package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// copyOf returns the project file and the stack file that the sandbox gives Pulumi.
func copyOf(t *testing.T, files map[string]string, config map[string]any) (project, stack object) {
	t.Helper()
	from, to := t.TempDir(), t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(from, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(from, name), []byte(text), 0o600))
	}
	w, err := readWorkCopy(from, "dev")
	require.NoError(t, err)
	require.NoError(t, w.takeProperties(from))
	for path, value := range config {
		require.NoError(t, w.set(path, value))
	}
	require.NoError(t, w.write(t.Context(), to, map[string]string{"shop:credentials": `{"id": 1}`}))
	require.NoError(t, readPulumiFile(filepath.Join(to, "Pulumi"), &project))
	require.NoError(t, readPulumiFile(filepath.Join(to, "Pulumi.dev"), &stack))
	return project, stack
}

func parse(t *testing.T, text string) (parsed object) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

func TestTheCopyOfAYAMLProgramHasItsPlatformsProperties(t *testing.T) {
	_, stack := copyOf(t, map[string]string{
		"Pulumi.yaml":     `{name: shop, runtime: yaml, resources: {p: {type: gitops-bridge:Platform, properties: {cluster: {version: "${version}"}}}}}`,
		"Pulumi.dev.yaml": `config: {aws:region: eu-west-1, aws:profile: production, version: "1.35"}`,
	}, map[string]any{"cluster.name": "other"})
	assert.Equal(t, parse(t, `{aws:region: eu-west-1, shop:cluster: {name: other, version: "1.35"}}`), stack["config"])
}

func TestTheCopyHasNothingThatLeadsOutOfTheSandbox(t *testing.T) {
	project, stack := copyOf(t, map[string]string{
		"Pulumi.yml": `
name: shop
runtime: {name: go, options: {binary: ./program}}
main: programs/platform
backend: {url: "s3://state"}
plugins: {providers: [{name: aws, path: ./aws}]}
stackConfigDir: stacks
config:
  aws:profile: {value: production}
  defaults: {value: {protect: true}}`,
		"stacks/Pulumi.dev.yaml": `
secretsprovider: awskms://alias/state
encryptedkey: AAAA
environment: [aws/production]
config:
  aws:region: eu-west-1
  aws:defaultTags: {tags: {Team: shop}}
  aws:config:profile: production
  aws:endpoints: [{eks: "https://eks.example.com"}]
  aws:assumeRole: {roleArn: "arn:aws:iam::210987654321:role/admin"}
  aws:accessKey: AKIAEXAMPLE
  kubernetes:context: production
  shop:labels: {42: "yes", zip: "01234"}`,
	}, nil)

	assert.Equal(t, parse(t, `{name: shop, runtime: go, config: {shop:defaults: {value: {protect: true}}}}`), project)
	delete(stack, "encryptionsalt")
	assert.Equal(t, parse(t, `
config:
  aws:region: eu-west-1
  aws:defaultTags: {tags: {Team: shop}}
  shop:labels: {"42": "yes", zip: "01234"}`), stack)
}

func TestSettingAValueKeepsItsNeighbours(t *testing.T) {
	for _, c := range []struct{ name, project, stack, path, want string }{
		{"in a section", "", `shop:gitops: {name: a}`, "gitops.argocd.chart", `shop:gitops: {name: a, argocd: {chart: x}}`},
		{"a key without its namespace", "", `gitops: {name: a}`, "gitops.mode", `shop:gitops: {name: a, mode: x}`},
		{"a section written as JSON", "", `shop:gitops: '{"name": "a"}'`, "gitops.mode", `shop:gitops: {name: a, mode: x}`},
		{"a section of the project file", `gitops: {value: {name: a}}`, "", "gitops.mode", `shop:gitops: {name: a, mode: x}`},
		{"a section that another shares", "", `shop:labels: &l {a: b}, shop:tags: *l`, "labels.c", `shop:labels: {a: b, c: x}, shop:tags: {a: b}`},
		{"a name with dots", "", "", `labels["a.b/c"]`, `shop:labels: {a.b/c: x}`},
		{"another namespace", "", `aws:region: a`, "aws:region", `aws:region: x`},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, stack := copyOf(t, map[string]string{
				"Pulumi.yaml":     "{name: shop, config: {" + c.project + "}}",
				"Pulumi.dev.yaml": "config: {" + c.stack + "}",
			}, map[string]any{c.path: "x"})
			assert.Equal(t, parse(t, "{"+c.want+"}"), stack["config"])
		})
	}
}

func TestAPathWithAnIndexIsRefused(t *testing.T) {
	assert.ErrorContains(t, new(workCopy).set("cluster.admins[0]", "x"), "not a path of names")
}

func TestSecretsStaySecretUnderTheSandboxsKey(t *testing.T) {
	_, stack := copyOf(t, map[string]string{
		"Pulumi.yaml":     "name: shop",
		"Pulumi.dev.yaml": "config: {shop:credentials: {id: {secure: v1:an:id}, theirs: [{secure: v1:their:ciphertext}]}}",
	}, map[string]any{"credentials.given": Secret("token")})

	decrypt := func(value any) string {
		text, err := crypter().DecryptValue(t.Context(), value.(object)["secure"].(string))
		require.NoError(t, err)
		return text
	}
	credentials := stack["config"].(object)["shop:credentials"].(object)
	assert.Equal(t, string(placeholder), decrypt(credentials["theirs"].([]any)[0]))
	assert.Equal(t, "1", decrypt(credentials["id"]))
	assert.Equal(t, "token", decrypt(credentials["given"]))
}
