package plan

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func TestEachKindOfStackIsDescribedAsItIsPlanned(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/capability"
	stacks := map[string]string{
		"hub":      `gitops: {mode: hub, spokeAccounts: ["210987654321"]}`,
		"spoke":    "gitops: {mode: spoke, hub: {stack: acme/fleet/hub}}\n  accountId: \"210987654321\"",
		"stranger": "gitops: {mode: spoke, hub: {stack: acme/other/hub}}",
		"managed":  "gitops: {mode: hub, argocd: {capabilityRoleArn: " + role + "}}",
		"by-arn":   "gitops: {mode: spoke, hub: {stack: managed}}",
		"existing": "cluster: {existing: true, oidcProvider: reuse}",
		"zones":    "network: {cidr: 10.8.0.0/18, zones: [us-west-2d, us-west-2a, us-west-2b], podCidr: 100.64.0.0/16}",
		"auto":     "cluster: {autoMode: true}\n  network: {zones: 3}\n  annotations: {aws-vpc-cidr: mine}",
		"given": "network: {existing: {vpcId: vpc-1, privateSubnetIds: [subnet-b, subnet-a], publicSubnetIds: [subnet-c]}}\n" +
			"  cluster: {ipFamily: ipv6, nodeGroups: {a: {zones: [us-west-2d]}, b: {zones: [us-west-2f], public: true}}}",
		"plane": "network: {existing: {vpcId: vpc-1, privateSubnetIds: [subnet-a, subnet-b], publicSubnetIds: [subnet-c]}}\n" +
			"  cluster: {controlPlaneSubnetIds: [subnet-a, subnet-c]}",
		"outsider":  "gitops: {mode: spoke, hub: {stack: hub}}\n  accountId: \"999999999999\"",
		"misguided": "gitops: {mode: spoke, hub: {stack: existing}}",
	}
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("Pulumi.yaml", "name: fleet\nruntime: go\nconfig:\n  defaults:\n    value: {cluster: {version: \"1.35\"}, addons: {karpenter: true}}")
	for name, settings := range stacks {
		write("Pulumi."+name+".yaml", "config:\n  aws:region: us-west-2\n  "+settings)
	}
	refusals := map[string]string{"outsider": "does not serve account 999999999999", "misguided": "existing has gitops.mode standalone"}

	for name := range stacks {
		t.Run(name, func(t *testing.T) {
			stack, err := project.Load(dir, name)
			require.NoError(t, err)
			planned, err := Run(stack)
			if want, refused := refusals[name]; refused {
				require.ErrorContains(t, err, want)
				return
			}
			require.NoError(t, err)
			described, err := Describe(stack)
			require.NoError(t, err)
			assert.Equal(t, planned.Cluster, *described)
			assert.Equal(t, slices.Contains([]string{"stranger", "existing", "given", "plane"}, name), len(planned.NotChecked) > 0)
			var data map[string]any
			for _, r := range planned.Resources {
				if r.Type == "kubernetes:core/v1:Secret" {
					data = r.Inputs["stringData"].(map[string]any)
				}
			}
			assert.Equal(t, data["server"], described.Server)

			// diff compares the one with the other, so any difference would show as a change.
			again, err := Update(stack, planned.Resources)
			require.NoError(t, err)
			assert.Equal(t, planned.Resources, again)
		})
	}
}

func TestARunKeepsNothingOnceItEnds(t *testing.T) {
	stack, err := project.Load("../..", "dev")
	require.NoError(t, err)
	var run weak.Pointer[pulumi.Context]
	_, err = bridgetest.Cloud{Config: stack.Config}.Run(func(ctx *pulumi.Context) error {
		run = weak.Make(ctx)
		// A hook is what starts Pulumi's server, which then holds it.
		_, err := ctx.RegisterResourceHook("hook", func(*pulumi.ResourceHookArgs) error { return ctx.Context().Err() }, nil)
		return errors.Join(err, Program(ctx))
	})
	require.NoError(t, err)
	assert.Eventually(t, func() bool { runtime.GC(); return run.Value() == nil }, time.Minute, 10*time.Millisecond)
}
