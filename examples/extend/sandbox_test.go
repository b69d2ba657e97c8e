package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

// TestInTheSandbox runs main.go as `sandbox up` does, and then as `pulumi` does after `sandbox env`.
func TestInTheSandbox(t *testing.T) {
	box := sandboxtest.Start(t)
	stack := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: ".", Name: "dev"})
	shell := func(script string) string {
		code, out := sandboxtest.InShell(t, box, "dev", ".", script)
		require.Zero(t, code, script)
		return out
	}

	assert.Regexp(t, `aws:sqs:Queue orders create`, shell("pulumi preview"))

	_, err := stack.Up(t.Context())
	require.NoError(t, err)
	published, err := stack.Published(t.Context())
	require.NoError(t, err)
	// The keys under fromCode have only an example of this.
	queue := published[0].Data["orders_queue_url"]
	require.Regexp(t, `/orders-\w+$`, queue)
	assert.Contains(t, shell("aws sqs list-queues"), queue)

	shell("pulumi up --yes --skip-preview --expect-no-changes")
	shell("pulumi destroy --yes --skip-preview")
	assert.NotContains(t, shell("aws sqs list-queues"), "orders")

	t.Run("a program with all its settings in code gets the sandbox's chart too", func(t *testing.T) {
		minimal := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: "../minimal", Name: "dev"})
		_, err := minimal.Up(t.Context())
		require.NoError(t, err)
		published, err := minimal.Published(t.Context())
		require.NoError(t, err)
		require.NotEmpty(t, published)
		assert.Equal(t, "dev", published[len(published)-1].Metadata.Annotations["aws_cluster_name"])
	})
}
