package parts_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

func TestTheStoresAreWiredByTheBridge(t *testing.T) {
	r := partstest.Write(t, awkward, "secrets")
	cluster := r.Plan(t, "dev")
	objects := r.Objects(t, cluster)
	assert.Equal(t, "us-west-2", partstest.Field[string](t, objects.Get(t, "ClusterSecretStore", "", "aws-secrets-manager"), "spec.provider.aws.region"))

	store := objects.Get(t, "ClusterSecretStore", "", "pulumi-esc")
	esc := partstest.Field[struct{ Organization, Project, Environment string }](t, store, "spec.provider.pulumi")
	assert.Equal(t, "example", esc.Organization)
	environment := r.Manifests(t, "secrets/esc/"+esc.Project+"/"+esc.Environment+".yaml")[0]
	key := partstest.Field[string](t, objects.Get(t, "ExternalSecret", "shop", "sample-esc"), "spec.data.*.remoteRef.key")
	assert.NotEmpty(t, partstest.Field[string](t, environment, "values."+key))
	token := partstest.Field[struct{ Namespace, Name, Key string }](t, store, "spec.provider.pulumi.auth.accessToken.secretRef")
	example := r.Manifests(t, "secrets/esc-token.example.yaml").Get(t, "Secret", token.Namespace, token.Name)
	assert.Empty(t, partstest.Field[string](t, example, "stringData."+token.Key))

	delete(cluster.Annotations, "esc_organization")
	delete(cluster.Annotations, "default_namespace")
	delete(cluster.Annotations, "default_iam_role_arn")
	objects = r.Objects(t, cluster)
	assert.Len(t, objects, 2)
	objects.Get(t, "ExternalSecret", "default", "sample")
}

func TestTheESCStacksSettingsAreValid(t *testing.T) {
	r := partstest.Write(t, atRoot, "secrets")
	stack, err := project.Load(r.Dir, "dev-esc")
	require.NoError(t, err)
	assert.NotEmpty(t, stack.NotChecked)

	imported := partstest.Field[string](t, r.Manifests(t, "Pulumi.dev-esc.yaml")[0], "environment.*")
	config := partstest.Field[json.RawMessage](t, r.Manifests(t, "secrets/esc/"+imported+".yaml")[0], "values.pulumiConfig")
	r.Configure(t, "Pulumi.dev-esc.yaml", string(config))
	stack, err = project.Load(r.Dir, "dev-esc")
	require.NoError(t, err)
	assert.Equal(t, "10.3.0.0/16", stack.Spec.Network.CIDR)
}
