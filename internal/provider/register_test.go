package provider

import (
	"fmt"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
)

func TestAClusterRegistersFromItsKubeconfig(t *testing.T) {
	const kubeconfig = `'{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}], ` +
		`clusters: [{name: a, cluster: {server: "https://%s.example"}}], users: [{name: a, user: {token: t}}]}'`
	register := func(inputs string) (*bridgetest.Result, error) {
		return bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
			built := &sync.Map{}
			hub := &call{ctx: ctx, name: "hub", opts: pulumi.Composite(), built: built}
			if _, err := hub.construct(Token("Target"), properties(t, "clusterId: hub\nkubeconfig: "+fmt.Sprintf(kubeconfig, "hub"))); err != nil {
				return err
			}
			lab := &call{ctx: ctx, name: "lab", opts: pulumi.Composite(), built: built}
			_, err := lab.construct(Token("ClusterSecret"), properties(t,
				"target: urn:pulumi:dev::gitops-bridge::gitops-bridge:index:Target::hub\nname: lab\nlabels: {clusterType: kind}\nshard: 1\n"+inputs))
			return err
		})
	}

	result, err := register("kubeconfig: " + fmt.Sprintf(kubeconfig, "lab"))
	require.NoError(t, err)
	secret := result.OfType("kubernetes:core/v1:Secret")[0]
	assert.Equal(t, map[string]any{
		"name": "lab", "server": "https://lab.example", "shard": "1", "config": `{"bearerToken":"t","tlsClientConfig":{"insecure":false}}`,
	}, secret.Inputs["stringData"])
	assert.Contains(t, secret.SecretInputs, "stringData")

	result, err = register(`kubeconfig: ""`)
	require.ErrorContains(t, err, "is not the text of a kubeconfig")
	assert.Empty(t, result.OfType("kubernetes:core/v1:Secret"), "an empty kubeconfig is not taken for the hub's")
}
