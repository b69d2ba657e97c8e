package cli

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
)

// Under this name the test's executable is the program, which spares a second link.
func init() {
	if filepath.Base(os.Args[0]) == "gitops-bridge" {
		os.Exit(Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
	}
}

type workflow struct {
	Permissions map[string]string
	Defaults    struct{ Run map[string]string }
	Jobs        map[string]struct {
		Permissions map[string]string
		Steps       []struct{ ID, Uses, Run string }
	}
}

// The steps that install, upload, comment and run kubeconform need the network, and are not run.
func TestTheWorkflowPassesOnWhatInitWritesAndFailsOnAMistake(t *testing.T) {
	if testing.Short() {
		t.Skip("needs bash, git and jq")
	}
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for _, options := range []scaffold.Options{
		{Engine: scaffold.ArgoCD, With: parts.NamesFor("argocd"), Repo: bridge.Repo{URL: "https://github.com/acme/platform.git"}},
		{Engine: scaffold.Flux, With: []string{"policy"}, Repo: bridge.Repo{URL: "git@github.com:acme/mono.git", Basepath: "infra/it's #1"}},
	} {
		t.Run(options.Engine, func(t *testing.T) {
			t.Parallel()
			root, scratch := t.TempDir(), t.TempDir()
			require.NoError(t, os.Symlink(self, filepath.Join(scratch, "gitops-bridge")))
			_, err := scaffold.Write(filepath.Join(root, options.Repo.Basepath), options)
			require.NoError(t, err)
			read := func(path ...string) []byte {
				text, err := os.ReadFile(filepath.Join(path...))
				require.NoError(t, err)
				return text
			}
			var w workflow
			require.NoError(t, yaml.Unmarshal(read(root, options.Repo.Basepath, ".github/workflows/check.yaml"), &w))
			assert.Equal(t, map[string]string{}, w.Permissions)
			assert.Equal(t, map[string]string{"contents": "read", "pull-requests": "write", "security-events": "write"}, w.Jobs["check"].Permissions)
			steps, cached := map[string]string{}, false
			for _, step := range w.Jobs["check"].Steps {
				// No test uses the network.
				steps[step.ID] = strings.ReplaceAll(step.Run, " --fetch", "")
				assert.Equal(t, step.ID == "check" || step.ID == "diff", steps[step.ID] != step.Run, step.ID)
				cached = cached || strings.HasPrefix(step.Uses, "actions/cache@")
				assert.NotContains(t, step.Run, "${{", "a pull request's text must not become part of a script")
				assert.Regexp(t, `^$|@[0-9a-f]{40}$`, step.Uses)
			}
			assert.True(t, cached)
			run := func(script string) (string, error) {
				require.NotEmpty(t, script)
				shell := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
				shell.Dir, shell.Env = filepath.Join(root, w.Defaults.Run["working-directory"]), []string{
					"PATH=" + scratch + ":" + os.Getenv("PATH"), "HOME=" + scratch, "ROOT=" + root,
					"RUNNER_TEMP=" + scratch, "GITHUB_STEP_SUMMARY=" + filepath.Join(scratch, "summary"),
				}
				out, err := shell.CombinedOutput()
				return string(out), err
			}
			must := func(script string) {
				out, err := run(script)
				require.NoError(t, err, "%s\n%s", script, out)
			}
			must(`git init -q "$ROOT"; git config user.name a; git config user.email a@example.com; git add -A; git commit -qm base
				printf '  gitops-bridge:%s\n' 'addons: {keda: true}' 'labels: {enable_admission_policies: "true"}' >> Pulumi.dev.yaml; git commit -qam change`)

			must(steps["check"])
			assert.True(t, json.Valid(read(scratch, "check.sarif")))
			must(steps["diff"])
			assert.Contains(t, string(read(scratch, "diff.md")), "keda")
			must(steps["generate"])
			var names []string
			for _, document := range strings.Split(string(read(scratch, "generated.yaml")), "---\n")[1:] {
				var object struct {
					APIVersion, Kind string
					Metadata         struct{ Name string }
				}
				require.NoError(t, json.Unmarshal([]byte(document), &object))
				assert.NotContains(t, []string{object.APIVersion, object.Kind}, "")
				names = append(names, strings.TrimSuffix(object.Metadata.Name, ".dev"))
			}
			assert.Subset(t, names, []string{"keda", "workload-sample", "admission-policies"})

			assertOnlyManifests(t, filepath.Join(root, options.Repo.Basepath), steps["kubeconform"])

			must(`grep -rl keda_namespace bootstrap | xargs sed -i.bak s/keda_namespace/keda_namspace/`)
			out, err := run(steps["check"])
			assert.Error(t, err)
			assert.Contains(t, out, "keda_namspace")
			assert.Contains(t, string(read(scratch, "check.sarif")), "keda_namspace")
		})
	}
}

// assertOnlyManifests checks the files that a kubeconform command would read. It fails on one that is no object.
func assertOnlyManifests(t *testing.T, dir, command string) {
	words := strings.Fields(command)
	ignored := regexp.MustCompile(strings.Trim(words[slices.Index(words, "-ignore-filename-pattern")+1], "'"))
	require.NoError(t, filepath.WalkDir(filepath.Join(dir, words[len(words)-1]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || ignored.MatchString(path) {
			return err
		}
		text, err := os.ReadFile(path)
		var object struct{ Kind string }
		assert.NoError(t, yaml.Unmarshal(text, &object), path)
		assert.NotEmpty(t, object.Kind, path)
		return err
	}))
}
