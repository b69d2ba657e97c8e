package compat

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// commitFile, in a project's folder, names the commit whose code made the states.
const commitFile = "commit.txt"

// An oldStack is a stack of testdata/projects, open in a sandbox.
type oldStack struct {
	*sandbox.Stack
	options sandbox.StackOptions
	// placeholders gives the values that differ from one sandbox to the next, by the words that a state has for them.
	placeholders map[string]string
}

func (s oldStack) stateFile() string { return filepath.Join(s.options.Dir, s.options.Name+".json") }

func projects(t *testing.T) []string {
	t.Helper()
	dirs, err := filepath.Glob("testdata/projects/*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	return dirs
}

// openProject opens the stacks of a project, and creates the clusters that they take to exist.
func openProject(t *testing.T, box *sandbox.Sandbox, dir string) (stacks []oldStack) {
	t.Helper()
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	set, err := cache.Install(t.Context())
	require.NoError(t, err)
	names, err := project.Stacks(dir)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range slices.Sorted(slices.Values(names)) {
		loaded, err := project.Load(dir, name)
		require.NoError(t, err)
		options := sandbox.StackOptions{Dir: dir, Name: name}
		stack := oldStack{sandboxtest.Open(t, box, options), options, map[string]string{
			"${SANDBOX}": box.Dir(), "${CHART}": set.ArgoCDChart, "./flux2": filepath.Join(box.Dir(), "charts", "flux2"),
		}}
		if loaded.Spec.Cluster.Existing {
			maps.Copy(stack.placeholders, makeExistingCluster(t, stack.Stack))
		}
		stacks = append(stacks, stack)
	}
	return stacks
}
