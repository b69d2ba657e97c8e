package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
)

func cluster(environment string) bridgetest.Cloud {
	return bridgetest.Cloud{ConfigMaps: map[string]map[string]string{
		"shop/environment":        {"v1": environment},
		"argocd/cluster-metadata": {"cluster_name": "a", "aws_region": "eu-west-1"},
	}}
}

func TestTheHostFollowsTheEnvironment(t *testing.T) {
	for name, host := range map[string]string{"dev": "shop.dev.example.com", "prod": "shop.prod.example.com"} {
		result, err := cluster(`{"name":"` + name + `","baseDomain":"` + name + `.example.com","ingressEnabled":true,"newField":1}`).Run(program)
		require.NoError(t, err)
		ingresses := result.OfType("kubernetes:networking.k8s.io/v1:Ingress")
		require.Len(t, ingresses, 1)
		assert.Contains(t, fmt.Sprint(ingresses[0].Inputs), "host:"+host)
	}
}

func TestNoIngressWhereThereIsNoController(t *testing.T) {
	result, err := cluster(`{"name":"dev"}`).Run(program)
	require.NoError(t, err)
	require.Len(t, result.Resources, 1)
	assert.Equal(t, map[string]any{"AWS_REGION": "eu-west-1", "ENVIRONMENT": "dev"}, result.Resources[0].Inputs["data"])
}

func TestAMissingEnvironmentIsNamed(t *testing.T) {
	_, err := bridgetest.Cloud{}.Run(program)
	assert.ErrorContains(t, err, "ConfigMap shop/environment cannot be read; if it does not exist, add shop to contract.namespaces")
}
