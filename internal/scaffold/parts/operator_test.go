package parts_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

type object = map[string]any

func TestATwinPreviewsWhatItsStackWouldApply(t *testing.T) {
	r, cluster := management(t, atRoot, "")
	for _, folder := range []string{"program", "repository", "kargo"} {
		cluster.Labels["pulumi_stacks"] = folder
		stacks := r.Objects(t, cluster).OfKind("Stack")
		require.Len(t, stacks, 4)
		for _, stack := range stacks {
			assert.LessOrEqual(t, len(stack.GetName()), 42)
		}
		for _, name := range []string{"dev", "prod"} {
			stack := partstest.Field[object](t, stacks.Get(t, "Stack", "pulumi-stacks", name), "spec")
			twin := partstest.Field[object](t, stacks.Get(t, "Stack", "pulumi-stacks", name+"-preview"), "spec")
			assert.Subset(t, stack, object{
				"stack": name, "refresh": true, "continueResyncOnCommitMatch": true,
				"backend":         cluster.Annotations["pulumi_backend"],
				"secretsProvider": cluster.Annotations["pulumi_secrets_provider"],
			})
			assert.NotContains(t, stack, "preview")
			assert.NotContains(t, twin, "continueResyncOnCommitMatch")
			assert.Equal(t, true, twin["preview"])
			assert.NotContains(t, twin, "prerequisites", "it would wait for itself")
			assert.NotEqual(t, stack["programRef"] == nil, stack["projectRepo"] == nil, "one source")
			for _, pacing := range []string{"preview", "prerequisites", "continueResyncOnCommitMatch", "resyncFrequencySeconds", "workspaceReclaimPolicy"} {
				delete(stack, pacing)
				delete(twin, pacing)
			}
			assert.Equal(t, stack, twin, folder)
		}
	}
}

// To add its finalizer, the operator writes a Stack back from its Go type. Argo CD shows what that changes as drift,
// and to heal it starts another run.
func TestAStackIsWrittenAsTheOperatorWritesItBack(t *testing.T) {
	r, cluster := management(t, atRoot, "")
	for _, folder := range []string{"program", "repository", "kargo"} {
		cluster.Labels["pulumi_stacks"] = folder
		stacks := r.Objects(t, cluster).OfKind("Stack")
		require.NotEmpty(t, stacks)
		for _, stack := range stacks {
			for key, value := range partstest.Field[object](t, stack, "spec") {
				assert.NotEmpty(t, value, "%s/%s: the operator drops %s", folder, stack.GetName(), key)
			}
			spec := partstest.Field[struct {
				Prerequisites []struct{ Requirement map[string]string }
			}](t, stack, "spec")
			for _, prerequisite := range spec.Prerequisites {
				for _, text := range prerequisite.Requirement {
					duration, err := time.ParseDuration(text)
					require.NoError(t, err)
					assert.Equal(t, duration.String(), text, "%s/%s", folder, stack.GetName())
				}
			}
		}
	}
}

func TestTheRepositoryFormRunsTheTerminalsProjectAndAddsNothing(t *testing.T) {
	for _, repo := range []bridge.Repo{atRoot, awkward} {
		r, cluster := management(t, repo, "repository")
		spec := partstest.Field[object](t, r.Objects(t, cluster).Get(t, "Stack", "pulumi-stacks", "prod"), "spec")
		assert.Subset(t, spec, object{
			"projectRepo": repo.URL, "branch": repo.Revision, "repoDir": path.Clean(repo.Basepath), "useLocalStackOnly": true,
		})
		assert.FileExists(t, path.Join(r.Root, spec["repoDir"].(string), "Pulumi."+spec["stack"].(string)+".yaml"))
		for _, key := range []string{"config", "configRef", "secretsRef", "environment", "commit"} {
			assert.NotContains(t, spec, key)
		}
	}
}

func TestTheProgramFormHasValidSettingsAndAStateOfItsOwn(t *testing.T) {
	r, cluster := management(t, awkward, "program")
	objects := r.Objects(t, cluster)
	program := objects.OfKind("Program")[0]
	assert.NotEqual(t, partstest.Field[string](t, r.Manifests(t, "Pulumi.yaml")[0], "name"), program.GetName())

	for _, name := range []string{"dev", "prod"} {
		stack := objects.Get(t, "Stack", "pulumi-stacks", name)
		settings := partstest.Field[map[string]json.RawMessage](t, stack, "spec.config")
		for _, layer := range []string{"defaults", "environments"} {
			settings[layer] = partstest.Field[json.RawMessage](t, program, "program.resources.platform.properties."+layer)
		}
		for key, ref := range partstest.Field[map[string]struct{ Name, Key string }](t, stack, "spec.configRef") {
			data := partstest.Field[map[string]string](t, objects.Get(t, "ConfigMap", "pulumi-stacks", ref.Name), "data")
			settings[key] = json.RawMessage(data[ref.Key])
		}
		var region string
		require.NoError(t, json.Unmarshal(settings["aws:region"], &region))
		delete(settings, "aws:region")
		config := stackconfig.Config{Project: program.GetName(), Stack: name, Values: map[string]string{"aws:region": region}}
		for key, value := range settings {
			config.Values[config.Project+":"+key] = string(value)
		}
		spec, _, err := platform.Load(config, nil)
		require.NoError(t, err)
		assert.Equal(t, name == "prod", spec.Protect)
		assert.Equal(t, map[string]string{"Owner": "platform"}, spec.Tags)
		assert.Equal(t, awkward.WithDefaults("addons"), spec.GitOps.Repos["addons"])
	}
}

// The image's Go language host passes -trimpath, which is part of every key of the build cache.
func TestTheImageWarmsTheCacheThatPulumiReads(t *testing.T) {
	r, _ := management(t, atRoot, "repository")
	dockerfile, err := os.ReadFile(path.Join(r.Dir, "operator", "Dockerfile"))
	require.NoError(t, err)
	builds := regexp.MustCompile(`(?m)^RUN go build .*`).FindAllString(string(dockerfile), -1)
	require.NotEmpty(t, builds)
	for _, build := range builds {
		assert.Contains(t, build, " -trimpath ")
	}
}

func TestWorkspacesTakeTheRoleByEitherIdentity(t *testing.T) {
	r, cluster := management(t, atRoot, "repository")
	role := cluster.Annotations["pulumi_iam_role_arn"]
	require.NotEmpty(t, role)
	for identity, want := range map[string]string{"irsa": role, "pod-identity": ""} {
		cluster.Annotations["aws_identity"] = identity
		account := r.Objects(t, cluster).Get(t, "ServiceAccount", "pulumi-stacks", "pulumi")
		assert.Equal(t, want, account.GetAnnotations()["eks.amazonaws.com/role-arn"])
	}
}

func TestTheHealthCheck(t *testing.T) {
	r, cluster := management(t, atRoot, "repository")
	require.Equal(t, "true", cluster.Labels["enable_argocd"], "only that add-on reads the file")
	values := r.Manifests(t, "clusters/"+cluster.Labels["cluster_name"]+"/addons/argo-cd/values.yaml")[0]
	script := partstest.Field[map[string]string](t, values, "configs.cm")["resource.customizations.health.pulumi.com_Stack"]
	const (
		ready    = `{type = "Ready", status = "True", message = "done"}`
		notReady = `{type = "Ready", status = "False", message = "not ready"}`
		running  = `{type = "Reconciling", status = "True", message = "running"}`
		stalled  = `{type = "Stalled", status = "True", message = "up failed 3 times"}`
	)
	at := func(generation, observed int, conditions string) string {
		return fmt.Sprintf("{metadata = {generation = %d}, status = {observedGeneration = %d, conditions = {%s}}}", generation, observed, conditions)
	}
	for name, c := range map[string]struct{ stack, health, message string }{
		"new":                    {"{metadata = {generation = 1}}", "Progressing", "not run"},
		"no conditions yet":      {"{metadata = {generation = 2}, status = {observedGeneration = 2}}", "Progressing", "not run"},
		"ready":                  {at(2, 2, ready), "Healthy", "done"},
		"ready before the edit":  {at(2, 1, ready), "Progressing", "not run"},
		"running":                {at(2, 2, notReady+","+running), "Progressing", "running"},
		"stalled":                {at(2, 2, notReady+","+running+","+stalled), "Degraded", "3 times"},
		"stalled before the fix": {at(2, 1, notReady+","+stalled), "Progressing", "not run"},
		"stalled at once":        {at(1, 0, notReady+","+stalled), "Degraded", "3 times"},
		"stalled at once, fixed": {at(2, 0, notReady+","+stalled), "Progressing", "not run"},
		"not ready":              {at(2, 2, notReady), "Progressing", "not run"},
	} {
		t.Run(name, func(t *testing.T) {
			// Argo CD opens no string or math library.
			state := lua.NewState(lua.Options{SkipOpenLibs: true})
			defer state.Close()
			lua.OpenBase(state)
			require.NoError(t, state.DoString("obj = "+c.stack+"\n"+script))
			result := state.Get(-1)
			assert.Equal(t, c.health, state.GetField(result, "status").String())
			assert.Contains(t, state.GetField(result, "message").String(), c.message)
		})
	}
}
