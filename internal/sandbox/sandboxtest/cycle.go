package sandboxtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// Cycle takes a new stack through preview, up, a preview with no change, and destroy. It calls check while the stack is up.
func Cycle(t testing.TB, stack *sandbox.Stack, check func(up sandbox.Result)) {
	t.Helper()
	_, err := stack.Preview(t.Context())
	require.NoError(t, err)
	up, err := stack.Up(t.Context())
	require.NoError(t, err)
	check(up)
	again, err := stack.Preview(t.Context())
	require.NoError(t, err)
	for _, step := range again.Changes {
		// An inline program cannot tell the engine its plugins' versions, so a read's default provider is renamed once.
		require.Regexp(t, `::pulumi:providers:\w+::default$`, step.URN, "%s %v", step.Op, step.Diffs)
	}
	_, err = stack.Destroy(t.Context())
	require.NoError(t, err)
}
