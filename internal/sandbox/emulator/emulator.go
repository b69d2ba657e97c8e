package emulator

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// The caller behind an access key that the emulator did not issue.
const (
	DefaultAccount = "123456789012"
	DefaultUser    = "sandbox"
)

// ControlPlane is a running Kubernetes API server.
type ControlPlane struct {
	// Admin calls it as its administrator.
	Admin jsonhttp.Client
	// CertificateAuthority is in PEM.
	CertificateAuthority []byte
	Stop                 func() error
	// SetCompute returns once the API server has these nodes.
	SetCompute func(context.Context, dataplane.Compute) error
}

// ClusterRef names an EKS cluster.
type ClusterRef struct{ Account, Region, Name string }

// Options wires an emulator to what runs behind it.
type Options struct {
	// Moto is the address of a moto server.
	Moto *url.URL
	// StartControlPlane returns once a new API server is ready. That server must use RBAC, sign service
	// accounts' tokens as issuer, and send its TokenReviews (v1) to tokenWebhook.
	StartControlPlane func(c ClusterRef, issuer string, tokenWebhook http.Handler) (ControlPlane, error)
}

// Emulator is the handler behind AWS_ENDPOINT_URL.
type Emulator struct {
	moto       *moto
	identities *identities
	journal    journal
	faults     faults
	callLog    callLog
	control    *http.ServeMux
	eks        *http.ServeMux

	startControlPlane func(ClusterRef, string, http.Handler) (ControlPlane, error)

	// mu guards the clusters and the rest that is below. An EKS call holds it throughout.
	mu       sync.Mutex
	clusters map[ClusterRef]*cluster
	// These are by ARN.
	placementGroups  map[string]placementGroup
	providedImages   map[string]system
	providedPolicies map[string]bool
}

// New returns an emulator with no clusters.
func New(o Options) *Emulator {
	m := newMoto(o.Moto)
	em := &Emulator{
		moto:            m,
		identities:      newIdentities(m),
		clusters:        map[ClusterRef]*cluster{},
		callLog:         callLog{seen: map[string]bool{}},
		placementGroups: map[string]placementGroup{}, providedImages: map[string]system{}, providedPolicies: map[string]bool{},
		startControlPlane: o.StartControlPlane,
	}
	em.control, em.eks = em.controlRoutes(), em.eksRoutes()
	return em
}

// ServeHTTP answers a call to any AWS service, or one from a [Client].
func (em *Emulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := &request{Request: r, params: r.URL.Query(), scope: scope{region: "us-east-1"}}
	if strings.HasPrefix(r.URL.Path, controlPrefix) {
		em.control.ServeHTTP(w, r)
	} else if err := em.serveAWS(w, req); err != nil {
		writeError(w, req, err)
	}
}

func (em *Emulator) serveAWS(w http.ResponseWriter, r *request) (err error) {
	defer catchAbort(&err)
	if err := r.read(em.identities); err != nil {
		return err
	}
	if r.service == "eks" {
		em.eks.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r)))
		return nil
	}
	if err := em.fault(r); err != nil {
		return err
	}
	em.callLog.record(r)
	if r.service == "sts" {
		return em.serveSTS(w, r)
	}
	return em.forwardToMoto(w, r)
}
