package supervisor

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
)

const egressFile, podAuthorityFile = "egress.yaml", "pods.crt"

const egressConfiguration = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection:
      proxyProtocol: HTTPConnect
      transport:
        tcp:
          url: https://%s
          tlsConfig: {caBundle: server.crt, clientCert: server.crt, clientKey: server.key}
`

// servePodNetwork takes each connection of the API server to a node, a pod or a Service, whose addresses could be
// those of real hosts.
func (c *controlPlane) servePodNetwork() error {
	ctx, dir := c.services.ctx, c.services.dir
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "server.crt"), filepath.Join(dir, "server.key"))
	if err != nil {
		return err
	}
	proxy, err := intercept(ctx, asEveryPod(), filepath.Join(dir, podAuthorityFile))
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", loopbackAddress(0), &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return err
	}
	inner, err := net.Listen("tcp", loopbackAddress(0))
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	serveUntil(ctx, inner, proxy)
	serveUntil(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The API server heeds HTTPS_PROXY too, so it asks for a tunnel to that, and through it for one to the pod.
		if "http://"+r.URL.Host == os.Getenv("HTTPS_PROXY") {
			connectTo(w, inner)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	return os.WriteFile(filepath.Join(dir, egressFile), fmt.Appendf(nil, egressConfiguration, listener.Addr()), 0o600)
}

// asEveryPod says that an aggregated API, such as metrics-server's, has no resources. While one does not answer,
// no namespace can be deleted.
func asEveryPod() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/{group}/{version}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(metav1.APIResourceList{ // The API server has gone.
			TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
			GroupVersion: r.PathValue("group") + "/" + r.PathValue("version"),
		})
	})
	// The API server asks for these first, and falls back on the above.
	for _, optional := range []string{"/apis", "/openapi/"} {
		mux.Handle(optional, http.NotFoundHandler())
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, dataplane.NoContainers, http.StatusBadRequest)
	})
	return mux
}
