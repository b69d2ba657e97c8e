package front

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// The caller behind an access key that the front did not issue.
const (
	DefaultAccount = "123456789012"
	DefaultUser    = "sandbox"
)

// ControlPlane is a running Kubernetes API server.
type ControlPlane interface {
	Endpoint() string
	// CertificateAuthority is in PEM.
	CertificateAuthority() []byte
	AdminKubeconfig() []byte
	Stop() error
}

// ClusterRef names an EKS cluster.
type ClusterRef struct{ Account, Region, Name string }

// Options wires a front to what runs behind it.
type Options struct {
	// Moto is the address of a moto server.
	Moto *url.URL
	// StartControlPlane returns once a new API server is ready. That server must use RBAC and send
	// its TokenReviews (v1) to tokenWebhook, without caching the answers. ctx ends with the front.
	StartControlPlane func(ctx context.Context, c ClusterRef, tokenWebhook http.Handler) (ControlPlane, error)
}

// Front is the handler behind AWS_ENDPOINT_URL.
type Front struct{ http.Handler }

// New returns a front with no clusters.
func New(o Options) *Front { return &Front{httputil.NewSingleHostReverseProxy(o.Moto)} }

// Close stops the control planes that the front started.
func (f *Front) Close() error { return nil }
