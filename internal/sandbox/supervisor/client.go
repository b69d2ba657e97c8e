package supervisor

import (
	"context"
	"net"
	"net/http"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// Endpoints are what a supervisor serves.
type Endpoints struct {
	// AWS is the URL of the emulator.
	AWS string
	// Proxy is the host and port of a proxy that refuses every request.
	Proxy string
}

// A Client talks to a supervisor.
type Client struct{ control jsonhttp.Client }

// NewClient returns a client of the supervisor whose TMPDIR is tmp.
func NewClient(tmp string) *Client {
	return &Client{jsonhttp.Client{URL: "http://supervisor", HTTP: &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socketPath(tmp))
		},
	}}}}
}

// Endpoints fails unless the supervisor is running and ready.
func (c *Client) Endpoints(ctx context.Context) (Endpoints, error) {
	return jsonhttp.Post[Endpoints](ctx, c.control, "/endpoints", struct{}{})
}

// A serviceAccountRef names a service account of a cluster, or only its namespace.
type serviceAccountRef struct {
	Cluster                   emulator.ClusterRef
	Namespace, ServiceAccount string
	// Charts are for an Argo CD in the namespace.
	Charts source.ChartCache
}

// StartArgoCD runs Argo CD for a namespace of a cluster, where its chart must have been installed.
// If it is running, it is restarted only when its service accounts' roles, or the charts' folder, have changed.
func (c *Client) StartArgoCD(ctx context.Context, cluster emulator.ClusterRef, namespace string, charts source.ChartCache) error {
	return c.control.Call(ctx, http.MethodPost, "/argocd", serviceAccountRef{Cluster: cluster, Namespace: namespace, Charts: charts}, nil)
}

// PodEnvironment returns the variables by which a new pod of a service account would get its IAM role.
func (c *Client) PodEnvironment(ctx context.Context, cluster emulator.ClusterRef, namespace, serviceAccount string) (map[string]string, error) {
	return jsonhttp.Post[map[string]string](ctx, c.control, "/pod", serviceAccountRef{Cluster: cluster, Namespace: namespace, ServiceAccount: serviceAccount})
}
