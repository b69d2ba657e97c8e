package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/chartserver"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// ArgoCDPrograms are the names under which Argo CD's one program must be on PATH.
var ArgoCDPrograms = []string{"argocd", applicationController, applicationSetController, "argocd-k8s-auth", "argocd-repo-server"}

// defaultProject allows everything, as the one that Argo CD's API server makes does.
const defaultProject = `{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}, "spec": {
	"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}], "clusterResourceWhitelist": [{"group": "*", "kind": "*"}]}}`

// The controllers, each of which runs under the service account of its name.
const applicationController, applicationSetController = "argocd-application-controller", "argocd-applicationset-controller"

// argoCDPods is what Argo CD's pods would have been created with.
type argoCDPods struct {
	namespace string
	charts    source.ChartCache
	// env is by controller.
	env map[string][]string
}

// startArgoCD runs Argo CD's controllers in place of their pods. In their own cluster they are
// the administrator. In AWS they have what their service accounts have.
func (s *supervisor) startArgoCD(c *controlPlane, in serviceAccountRef) error {
	if err := c.prepareArgoCD(in.Namespace); err != nil {
		return err
	}
	pods := argoCDPods{in.Namespace, in.Charts, map[string][]string{}}
	for _, in.ServiceAccount = range []string{applicationController, applicationSetController} {
		env, err := s.podEnvironment(c, in)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(env)) {
			pods.env[in.ServiceAccount] = append(pods.env[in.ServiceAccount], name+"="+env[name])
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.argoCD != nil {
		if reflect.DeepEqual(c.argoCDPods, pods) && c.argoCD.ctx.Err() == nil {
			return nil
		}
		c.argoCD.stop()
	}
	c.argoCD, c.argoCDPods = newServiceGroup(c.services.ctx, c.services.dir), pods
	err := c.runArgoCD(pods)
	if err != nil {
		c.argoCD.stop()
	}
	return err
}

// prepareArgoCD does what Argo CD's API server, which does not run here, does when it first starts.
func (c *controlPlane) prepareArgoCD(namespace string) error {
	ctx, in := c.services.ctx, "/namespaces/"+url.PathEscape(namespace)
	key := map[string]map[string]string{"stringData": {"server.secretkey": c.serverKey}}
	if err := c.admin.Call(ctx, http.MethodPatch, "/api/v1"+in+"/secrets/argocd-secret", key, nil); err != nil {
		return cmp.Or(jsonhttp.Unless(http.StatusNotFound, err), fmt.Errorf("the chart of Argo CD is not installed in the namespace %s", namespace))
	}
	return jsonhttp.Unless(http.StatusConflict, c.admin.Call(ctx, http.MethodPost, "/apis/argoproj.io/v1alpha1"+in+"/appprojects", json.RawMessage(defaultProject), nil))
}

// serveCharts returns the variables that lead a program to the cache, whichever chart repository it asks.
func serveCharts(ctx context.Context, cache source.ChartCache, authorityFile string) ([]string, error) {
	proxy, err := intercept(ctx, chartserver.New(cache, http.HandlerFunc(refuse)), authorityFile)
	if err != nil {
		return nil, err
	}
	address, err := serveOnLoopback(ctx, proxy)
	return []string{
		"SSL_CERT_FILE=" + authorityFile, "HTTP_PROXY=" + address, "http_proxy=" + address, "HTTPS_PROXY=" + address, "https_proxy=" + address,
	}, err
}

func (c *controlPlane) runArgoCD(pods argoCDPods) error {
	var redisPort, repoPort int
	if err := freePorts(&redisPort, &repoPort); err != nil {
		return err
	}
	// Each Argo CD has its own clones and sockets.
	tmp, err := os.MkdirTemp("", "")
	if err != nil {
		return err
	}
	env := []string{
		"TMPDIR=" + tmp, "ARGOCD_ASK_PASS_SOCK=" + filepath.Join(tmp, "ask.sock"),
		"KUBECONFIG=" + c.kubeconfigFile, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
		"REDIS_SERVER=" + loopbackAddress(redisPort),
		// No webhook can announce a commit to a local repository, so poll often.
		"ARGOCD_RECONCILIATION_TIMEOUT=15s", "ARGOCD_RECONCILIATION_JITTER=0s",
		// A wave still waits for the health of the one before. The delay is for operators, and none runs.
		"ARGOCD_SYNC_WAVE_DELAY=0",
		// The first sync parses the cluster's OpenAPI document over and over: trade memory for time.
		"GOGC=400",
		// The git program does not send SSH through a proxy.
		"GIT_ALLOW_PROTOCOL=file",
	}
	for _, name := range []string{"ARGOCD_TLS_DATA_PATH", "ARGOCD_SSH_DATA_PATH", "ARGOCD_PLUGINSOCKFILEPATH"} {
		dir, mkdirErr := os.MkdirTemp(tmp, "")
		env, err = append(env, name+"="+dir), errors.Join(err, mkdirErr)
	}
	if err != nil {
		return err
	}

	g := c.argoCD
	repoEnv, err := serveCharts(g.ctx, pods.charts, filepath.Join(tmp, "charts.crt"))
	if err != nil {
		return err
	}
	g.start("redis-server", nil, "--bind", loopback, "--port", strconv.Itoa(redisPort), "--save", "")
	g.start("argocd-repo-server", slices.Concat(env, repoEnv), "--logformat=text", "--disable-tls", "--parallelismlimit=4",
		"--address="+loopback, "--port="+strconv.Itoa(repoPort), "--metrics-address="+loopback, "--metrics-port=0")
	g.start(applicationSetController, slices.Concat(env, pods.env[applicationSetController]), "--logformat=text", "--namespace="+pods.namespace,
		"--argocd-repo-server="+loopbackAddress(repoPort), "--repo-server-plaintext",
		"--metrics-addr=0", "--probe-addr=0", "--webhook-addr="+loopbackAddress(0))
	// The sandbox's build of the controller serves no metrics on port -1.
	g.start(applicationController, slices.Concat(env, pods.env[applicationController]), "--logformat=text", "--namespace="+pods.namespace,
		"--repo-server="+loopbackAddress(repoPort), "--repo-server-plaintext", "--metrics-port=-1")
	return errors.Join(waitUntilReady(g.ctx, "redis", portProbe(redisPort)), waitUntilReady(g.ctx, "argocd-repo-server", portProbe(repoPort)))
}
