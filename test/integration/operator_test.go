package integration

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
)

// shipped is what the operator makes of the Program and the dev Stack that init writes.
type shipped struct {
	name, stack string
	project     map[string]any
	config      map[string]any
	dockerfile  string
}

func shippedProgram(t *testing.T) shipped {
	dir := t.TempDir()
	_, err := scaffold.Write(dir, scaffold.Options{With: []string{"operator"}})
	require.NoError(t, err)
	type metadata struct{ Name string }
	program := readYAML[struct {
		Metadata metadata
		Program  map[string]any
	}](t, dir, "operator/shared/program.yaml")
	configMap := readYAML[struct {
		Metadata metadata
		Data     map[string]string
	}](t, dir, "operator/shared/tags.yaml")
	spec := readYAML[struct {
		Spec struct {
			Stack      string
			ProgramRef metadata
			Config     map[string]any
			ConfigRef  map[string]struct {
				Name, Key string
				JSON      bool
			}
		}
	}](t, dir, "operator/stacks/program/dev/stack.yaml").Spec
	require.Equal(t, program.Metadata.Name, spec.ProgramRef.Name)

	for key, ref := range spec.ConfigRef {
		require.Equal(t, configMap.Metadata.Name, ref.Name)
		var value any = configMap.Data[ref.Key]
		if ref.JSON {
			require.NoError(t, json.Unmarshal([]byte(configMap.Data[ref.Key]), &value))
		}
		spec.Config[key] = value
	}
	project := map[string]any{"name": program.Metadata.Name, "runtime": "yaml"}
	maps.Copy(project, program.Program)
	dockerfile, err := os.ReadFile(filepath.Join(dir, "operator", "Dockerfile"))
	require.NoError(t, err)
	return shipped{program.Metadata.Name, spec.Stack, project, spec.Config, string(dockerfile)}
}

// installPlugin takes the plugin off PATH, and installs it with the Dockerfile's command. The operator runs
// `pulumi install` in each workspace, and in the image's Pulumi that looks only in the plugin cache.
func (s shipped) installPlugin(t *testing.T, box *sandbox.Sandbox, stack *sandbox.Stack) {
	const plugin = "pulumi-resource-gitops-bridge"
	command := regexp.MustCompile(`pulumi (plugin install .* --file) \S*/` + plugin).FindStringSubmatch(s.dockerfile)
	require.NotNil(t, command, "the Dockerfile must put the plugin into the cache")
	file := filepath.Join(t.TempDir(), plugin)
	require.NoError(t, os.Rename(box.Program(plugin), file))
	_, err := stack.Run(t.Context(), "pulumi", append(strings.Fields(command[1]), file)...)
	require.NoError(t, err)
	require.NoError(t, stack.Pulumi.Workspace().Install(t.Context(), nil))
}

// openInGo opens the same stack for the Go program, with the layers of the Pulumi.yaml that init writes.
func (s shipped) openInGo(t *testing.T, box *sandbox.Sandbox, more map[string]any) *sandbox.Stack {
	dir := t.TempDir()
	_, err := scaffold.Write(dir, scaffold.Options{})
	require.NoError(t, err)
	project := readYAML[map[string]any](t, dir, "Pulumi.yaml")
	project["name"] = s.name
	config := maps.Clone(s.config)
	maps.Copy(config, more)
	// An empty folder, so that no stack file is read.
	return sandboxtest.Open(t, box, sandbox.StackOptions{Dir: writeProject(t, t.TempDir(), project), Name: s.stack, Config: config})
}

func TestOperatorProgram(t *testing.T) {
	t.Parallel()
	box, s := startWithPlugin(t), shippedProgram(t)
	stack := runAsYAML(t, s.openInGo(t, box, nil), s.project)
	s.installPlugin(t, box, stack)
	first, err := stack.Up(t.Context())
	require.NoError(t, err)
	objects, err := stack.Published(t.Context())
	require.NoError(t, err)

	t.Run("publishes what its outputs say", func(t *testing.T) {
		require.Len(t, objects, 2)
		for name, want := range map[string]map[string]string{
			"metadata": objects[0].Data, "labels": objects[1].Metadata.Labels, "annotations": objects[1].Metadata.Annotations,
		} {
			got, _ := first.Outputs[name].Value.(map[string]any)
			assert.Len(t, got, len(want), name)
			for key, value := range want {
				assert.Equal(t, value, got[key], "%s.%s", name, key)
			}
		}
		assert.Equal(t, "true", objects[1].Metadata.Labels["enable_metrics_server"])
		assert.Contains(t, objects[0].Data["iam_role_arn"], ":role/dev-")
		assert.True(t, first.Outputs["kubeconfig"].Secret)
		owner, err := stack.Run(t.Context(), "aws", "eks", "describe-cluster", "--name", "dev", "--query", "cluster.tags.Owner")
		require.NoError(t, err)
		assert.JSONEq(t, `"platform"`, owner, "the configRef")
	})

	t.Run("a second run changes nothing", func(t *testing.T) {
		second, err := stack.Up(t.Context())
		require.NoError(t, err)
		assert.Empty(t, second.Changes)
		assert.Equal(t, first.Outputs, second.Outputs)
	})

	t.Run("hears of all problems at once", func(t *testing.T) {
		broken := s.openInGo(t, box, map[string]any{"clustr": "x", "network.zones": 1})
		_, err := runAsYAML(t, broken, s.project).Preview(t.Context())
		assert.ErrorContains(t, err, "clustr (config): no such setting; did you mean cluster?")
		assert.ErrorContains(t, err, "network.zones (config): asks for 1")
	})

	// On the same state, since another cluster would have other IDs to publish.
	t.Run("the Go program publishes the same", func(t *testing.T) {
		inGo, err := s.openInGo(t, box, nil).Up(t.Context())
		require.NoError(t, err)
		assert.Empty(t, changedURNs(inGo))
		assert.Equal(t, first.Outputs, inGo.Outputs)
		after, err := stack.Published(t.Context())
		require.NoError(t, err)
		assert.Equal(t, objects, after)
	})
}
