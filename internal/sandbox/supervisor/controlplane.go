package supervisor

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/dataplane"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// A controlPlane is etcd, an API server, the scheduler, and the controllers that need no cloud and no container.
type controlPlane struct {
	services *serviceGroup
	// admin calls the API server as its administrator.
	admin jsonhttp.Client
	// serverKey is the one that Argo CD's API server would make.
	serverKey      string
	certificate    []byte
	kubeconfigFile string

	// stsEnv is the environment that leads a pod to the emulator, once one has needed it.
	stsEnv  map[string]string
	stsErr  error
	stsOnce sync.Once

	mu         sync.Mutex // guards the two below
	argoCD     *serviceGroup
	argoCDPods argoCDPods
}

// controllers leaves out those of nodes, which would want heartbeats, and the binder of volumes, which would
// delete a hostPath's folder on this machine.
var controllers = []string{
	"garbage-collector", "namespace", "clusterrole-aggregation", "serviceaccount", "resourcequota",
	"deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "ttl-after-finished",
	"disruption", "taint-eviction", "pod-garbage-collector", "endpoints", "endpointslice", "persistentvolumeclaim-protection",
}

func (c *controlPlane) stop() error {
	c.services.stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.argoCD != nil {
		c.argoCD.stop()
	}
	// The logs stay, until a cluster of this name is made again.
	return errors.Join(os.RemoveAll(c.kubeconfigFile), os.RemoveAll(filepath.Join(c.services.dir, "etcd")))
}

func newControlPlane(ctx context.Context, dir string) *controlPlane {
	return &controlPlane{services: newServiceGroup(ctx, dir), serverKey: rand.Text(), kubeconfigFile: filepath.Join(dir, adminKubeconfig)}
}

func (s *supervisor) startControlPlane(ref emulator.ClusterRef, issuer string, tokenWebhook http.Handler) (emulator.ControlPlane, error) {
	c := newControlPlane(s.ctx, s.dir.Cluster(ref))
	if err := c.start(ref.Name, issuer, tokenWebhook); err != nil {
		return emulator.ControlPlane{}, errors.Join(err, c.stop())
	}
	nodes, err := dataplane.Start(c.services.ctx, c.kubeconfigFile)
	if err != nil {
		return emulator.ControlPlane{}, errors.Join(err, c.stop())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clusters[ref] = c
	return emulator.ControlPlane{Admin: c.admin, CertificateAuthority: c.certificate, Stop: c.stop, SetCompute: nodes.Set}, nil
}

func (c *controlPlane) start(name, issuer string, tokenWebhook http.Handler) error {
	var etcdPort, peerPort, apiPort int
	if err := freePorts(&etcdPort, &peerPort, &apiPort); err != nil {
		return err
	}
	c.admin.URL, c.admin.Token = "https://"+loopbackAddress(apiPort), rand.Text()
	webhook, err := serveOnLoopback(c.services.ctx, tokenWebhook)
	if err != nil {
		return err
	}
	if err := c.writeCredentials(name, webhook); err != nil {
		return err
	}
	if err := c.servePodNetwork(); err != nil {
		return err
	}

	etcd, peer := "http://"+loopbackAddress(etcdPort), "http://"+loopbackAddress(peerPort)
	c.services.start("etcd", []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH},
		"--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err := waitUntilReady(c.services.ctx, "etcd", portProbe(etcdPort)); err != nil {
		return err
	}

	c.services.start("kube-apiserver", []string{"SSL_CERT_FILE=" + podAuthorityFile},
		"--etcd-servers="+etcd,
		"--bind-address="+loopback, "--secure-port="+strconv.Itoa(apiPort),
		"--advertise-address="+loopback, "--endpoint-reconciler-type=none",
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key",
		"--service-account-issuer="+issuer, "--service-account-key-file=server.key", "--service-account-signing-key-file=server.key",
		"--service-cluster-ip-range=172.20.0.0/16", "--allow-privileged", "--egress-selector-config-file="+egressFile,
		// No pod answers a webhook, and no controller would take the taint not-ready off a new node.
		"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition",
		"--enable-admission-plugins=ExtendedResourceToleration",
		"--authorization-mode=RBAC", "--token-auth-file=tokens.csv",
		"--authentication-token-webhook-config-file=webhook.kubeconfig", "--authentication-token-webhook-version=v1",
		"--authentication-token-webhook-cache-ttl=0s")
	if err := waitUntilReady(c.services.ctx, "kube-apiserver", func(ctx context.Context) error {
		return c.admin.Call(ctx, http.MethodGet, "/readyz", nil, nil)
	}); err != nil {
		return err
	}

	client := []string{"--kubeconfig=" + c.kubeconfigFile, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=500"}
	c.services.start("kube-scheduler", nil, client...)
	c.services.start("kube-controller-manager", nil, append(client, "--controllers="+strings.Join(controllers, "-controller,")+"-controller")...)
	return nil
}

func (c *controlPlane) writeCredentials(name, webhook string) (err error) {
	var key []byte
	// The certificate comes with its authority, so the same PEM serves the API server and its clients.
	if c.certificate, key, err = cert.GenerateSelfSignedCertKey(loopback, nil, nil); err != nil {
		return err
	}
	roots, err := cert.NewPoolFromBytes(c.certificate)
	if err != nil {
		return err
	}
	c.admin.HTTP = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	adminConfig, err := kubeconfig("sandbox-"+name, c.admin.URL, c.certificate, c.admin.Token)
	if err != nil {
		return err
	}
	webhookConfig, err := kubeconfig("emulator", webhook, nil, "")
	if err != nil {
		return err
	}
	dir := c.services.dir
	err = errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700))
	for file, content := range map[string][]byte{
		"server.crt": c.certificate, "server.key": key, "webhook.kubeconfig": webhookConfig,
		"tokens.csv":    []byte(c.admin.Token + ",sandbox-admin,sandbox-admin,system:masters\n"),
		adminKubeconfig: adminConfig,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, file), content, 0o600))
	}
	return err
}
