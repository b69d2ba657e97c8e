package target_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

func TestAKubeconfigThatWouldFallBackToTheUsersClusterIsRefused(t *testing.T) {
	const clusters = "clusters: [{name: a, cluster: {server: 'https://example.com'}}]\nusers: [{name: u, user: {token: hunter2}}]\n"
	for _, tc := range []struct {
		kubeconfig pulumi.StringInput
		want       string
	}{
		{nil, "Kubeconfig: is required"},
		{pulumi.String(""), "is empty"},
		{pulumi.String(" \n").ToStringOutput(), "is empty"},
		{pulumi.String("{}"), "lists no cluster"},
		{pulumi.String("~/.kube/config"), "pass the text"},
		{pulumi.String(clusters), "current-context names none"},
		{pulumi.String(clusters + "current-context: c\ncontexts: [{name: c, context: {cluster: b}}]"), "no cluster with a server"},
		{pulumi.String(clusters + "current-context: c\ncontexts: [{name: c, context: {cluster: a}}]"), ""},
	} {
		result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
			_, err := target.New(ctx, "t", &target.Args{Kubeconfig: tc.kubeconfig, ClusterID: pulumi.String("id")})
			return err
		})
		providers := result.OfType("pulumi:providers:kubernetes")
		if tc.want == "" {
			assert.NoError(t, err)
			assert.Len(t, providers, 1)
		} else if assert.ErrorContains(t, err, tc.want) {
			assert.NotContains(t, err.Error(), "hunter2")
			assert.Empty(t, providers)
		}
	}
}
