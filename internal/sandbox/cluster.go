package sandbox

import (
	"context"
	"encoding/json"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/front"
)

// A Cluster is the API server of an EKS cluster, as its administrator sees it whatever its access entries say.
type Cluster struct {
	Ref front.ClusterRef
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	runner     runner
}

// Cluster returns a cluster of the sandbox. It need not exist yet.
func (s *Sandbox) Cluster(ref front.ClusterRef) Cluster {
	kubeconfig := s.dir.AdminKubeconfig(ref)
	return Cluster{ref, kubeconfig, s.runner()}
}

// Kubectl runs kubectl, and returns its standard output.
func (c Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	// With a missing file in KUBECONFIG, rather than in the flag, kubectl would try a default address.
	return c.runner.output(ctx, "kubectl", append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
}

// Get decodes into object the JSON that `kubectl get` gives for args.
func (c Cluster) Get(ctx context.Context, object any, args ...string) error {
	text, err := c.Kubectl(ctx, append([]string{"get", "--output=json"}, args...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), object)
}
