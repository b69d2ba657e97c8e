package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

const (
	standalone = `{}`
	// describedHub is the example's hub, as a spoke gives it without a stack reference.
	describedHub = `clusterName: hub, region: us-west-2, server: "https://hub.invalid", certificateAuthority: Y2E=, cidrs: [10.9.0.0/16],
    roleArn: "arn:aws:iam::123456789012:role/hub", registrarRoleArn: "arn:aws:iam::123456789012:role/registrar"`
)

// exampleFleet copies the example, with further stacks given by their gitops settings.
func exampleFleet(t *testing.T, more map[string]string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples/fleet")))
	for name, gitOps := range more {
		text := "config:\n  aws:region: us-west-2\n  fleet:gitops: " + gitOps
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi."+name+".yaml"), []byte(text), 0o600))
	}
	return dir
}

func TestMembers(t *testing.T) {
	for name, c := range map[string]struct {
		more           map[string]string
		stack, problem string
		want           []string
	}{
		"the hub and its spokes":  {more: map[string]string{"alone": standalone}, want: []string{"hub", "prod", "staging"}},
		"dev before any hub":      {more: map[string]string{"dev": standalone}, want: []string{"dev"}},
		"a named hub alone":       {stack: "hub", want: []string{"hub"}},
		"a spoke with its hub":    {stack: "acme/fleet/prod", want: []string{"prod", "hub"}},
		"a hub that is described": {more: map[string]string{"a": `{mode: spoke, hub: {` + describedHub + `}}`}, stack: "a", want: []string{"a", "hub"}},
		"two hubs":                {more: map[string]string{"second": `{mode: hub}`}, problem: "name a stack with --stack"},
		"a hub elsewhere":         {more: map[string]string{"a": `{mode: spoke, hub: {stack: acme/other/far}}`}, stack: "a", problem: "no hub of this project"},
		"a hub with a mistake":    {more: map[string]string{"hub": `{mode: hubb}`}, stack: "prod", problem: "stack hub: gitops.mode"},
		"a spoke with a mistake":  {more: map[string]string{"prod": `{mode: spok}`}, problem: "stack prod: gitops.mode"},
	} {
		t.Run(name, func(t *testing.T) {
			stacks, err := Members(exampleFleet(t, c.more), c.stack)

			if c.problem != "" {
				require.ErrorContains(t, err, c.problem)
				return
			}
			require.NoError(t, err)
			var names []string
			for _, stack := range stacks {
				names = append(names, stack.Config.Stack)
			}
			assert.Equal(t, c.want, names)
		})
	}
}

func TestASpokeIsPointedAtTheSandboxsHub(t *testing.T) {
	adapt := func(hub string) (*project.Stack, settings, error) {
		dir := t.TempDir()
		o := StackOptions{Dir: exampleFleet(t, map[string]string{"a": `{mode: spoke, hub: {` + hub + `}}`}), Name: "a", NoRepository: true}
		files, err := readWorkCopy(o.Dir, o.Name)
		require.NoError(t, err)
		found, problem := new(Sandbox).adapt(t.Context(), files, dir, o)
		stack, err := project.Load(dir, o.Name)
		require.NoError(t, err)
		return stack, found, problem
	}
	for _, hub := range []string{`stack: acme/fleet/hub, cidrs: [10.9.0.0/16]`, describedHub} {
		stack, found, err := adapt(hub)
		require.NoError(t, err)
		assert.Equal(t, "organization/fleet/hub", stack.Spec.GitOps.Hub.Stack)
		assert.Empty(t, stack.Spec.GitOps.Hub.Server)
		assert.Equal(t, []string{"10.9.0.0/16"}, stack.Spec.GitOps.Hub.CIDRs)
		assert.Equal(t, "deployer", found.deployer().Name, "one whom the hub lets register")
	}
	_, _, err := adapt(strings.Replace(describedHub, "clusterName: hub", "clusterName: far", 1))
	assert.ErrorContains(t, err, "the sandbox reaches no other")
}
