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

func TestInTheSandbox(t *testing.T) {
	stack := sandboxtest.Open(t, sandboxtest.Start(t), sandbox.StackOptions{Dir: ".", Name: "dev", Program: program})
	sandboxtest.Cycle(t, stack, func(sandbox.Result) {
		published, err := stack.Published(t.Context())
		require.NoError(t, err)
		queues, err := stack.Run(t.Context(), "aws", "sqs", "list-queues")
		require.NoError(t, err)
		require.NotEmpty(t, published[0].Data["orders_queue_url"])
		assert.Contains(t, queues, published[0].Data["orders_queue_url"])
	})
}
