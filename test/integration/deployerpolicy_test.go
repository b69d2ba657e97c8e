package integration

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/iamtest"
)

// assertDeployerPolicyAllows evaluates the documented policy on every call that a sandbox's deployments have made.
func assertDeployerPolicyAllows(t testing.TB, box *sandbox.Sandbox) {
	t.Helper()
	if t.Failed() {
		return
	}
	policy, err := os.ReadFile("../../docs/deployer-policy.json")
	require.NoError(t, err)
	requests, err := box.Emulator().Requests(context.WithoutCancel(t.Context()))
	require.NoError(t, err)
	assert.Empty(t, iamtest.Denied(t, string(policy), requests), "docs/deployer-policy.json must allow these")
}
