package supervisor

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestStartingArgoCDNeedsItsClusterAndItsChart(t *testing.T) {
	// A socket's path must be short, which a test's own folder is not everywhere.
	tmp, err := os.MkdirTemp("", "gb")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(tmp)) })
	listener, err := net.Listen("unix", socketPath(tmp))
	require.NoError(t, err)
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()
	plane, ref := newControlPlane(t.Context(), tmp), emulator.ClusterRef{Region: "us-west-2", Name: "dev"}
	plane.admin = jsonhttp.Client{HTTP: api.Client(), URL: api.URL}
	s := &supervisor{endpoints: Endpoints{AWS: "aws"}, clusters: map[emulator.ClusterRef]*controlPlane{ref: plane}}
	serveUntil(t.Context(), listener, s.controlHandler())
	client := NewClient(tmp)

	endpoints, err := client.Endpoints(t.Context())
	require.NoError(t, err)
	assert.Equal(t, s.endpoints, endpoints)
	assert.EqualError(t, client.StartArgoCD(t.Context(), ref, "argocd", source.ChartCache{}), "the chart of Argo CD is not installed in the namespace argocd")
	ref.Name = "prod"
	assert.EqualError(t, client.StartArgoCD(t.Context(), ref, "argocd", source.ChartCache{}), "the sandbox has no cluster prod in us-west-2")
}

func TestArgoCDGetsItsKeyAndKeepsAProjectThatExists(t *testing.T) {
	plane := newControlPlane(t.Context(), t.TempDir())
	api := http.NewServeMux()
	api.HandleFunc("PATCH /api/v1/namespaces/argocd/secrets/argocd-secret", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"stringData": {"server.secretkey": "`+plane.serverKey+`"}}`, string(body))
		assert.Equal(t, "application/merge-patch+json", r.Header.Get("Content-Type"))
		assert.Equal(t, "Bearer admin", r.Header.Get("Authorization"))
	})
	api.HandleFunc("POST /apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, defaultProject, string(body))
		w.WriteHeader(http.StatusConflict)
	})
	server := httptest.NewServer(api)
	defer server.Close()
	plane.admin = jsonhttp.Client{HTTP: server.Client(), URL: server.URL, Token: "admin"}

	assert.NoError(t, plane.prepareArgoCD("argocd"))
}
