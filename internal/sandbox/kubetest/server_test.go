package kubetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAServerKeepsObjectsAndRefusesStrangers(t *testing.T) {
	s := Start(t)
	require.NoError(t, s.Apply(t.Context(), `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: kube-system}, data: {k: v}}`))

	var found struct{ Data map[string]string }
	require.NoError(t, s.Get(t.Context(), &found, "--namespace=kube-system", "configmap/a"))
	assert.Equal(t, map[string]string{"k": "v"}, found.Data)

	_, err := s.Kubectl(t.Context(), "--token=unknown", "get", "--raw=/api/v1/namespaces")
	assert.ErrorContains(t, err, "You must be logged in")
}
