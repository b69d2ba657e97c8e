package network_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
)

func TestABadPermissionsBoundaryCreatesNothing(t *testing.T) {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		_, err := network.New(ctx, "main", &network.Args{Spec: network.Spec{FlowLogs: true}, PermissionsBoundary: "limit"})
		return err
	})
	assert.ErrorContains(t, err, `PermissionsBoundary: "limit" is not the ARN of one policy`)
	assert.Empty(t, result.OfType("aws:ec2/vpc:Vpc"))
}
