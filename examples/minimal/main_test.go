package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
)

func TestItPublishesTheCluster(t *testing.T) {
	result, err := bridgetest.Cloud{}.Run(program)
	require.NoError(t, err)
	secrets := result.OfType("kubernetes:core/v1:Secret")
	require.Len(t, secrets, 1)
	assert.Subset(t, secrets[0].Inputs["metadata"], map[string]any{"name": "dev", "namespace": "argocd"})
	assert.Contains(t, result.Outputs["kubeconfig"], "role/dev-us-west-2-access")
}
