package sandbox

import (
	"context"
	"encoding/json"
	"os"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
)

// A Cluster is the API server of an EKS cluster, as its administrator sees it whatever its access entries say.
type Cluster struct {
	Ref emulator.ClusterRef
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	runner     runner
}

// Cluster returns a cluster of the sandbox. It need not exist yet.
func (s *Sandbox) Cluster(ref emulator.ClusterRef) Cluster {
	kubeconfig := s.dir.AdminKubeconfig(ref)
	return Cluster{ref, kubeconfig, s.runner()}
}

// Exists reports whether the cluster has been made, and not deleted.
func (c Cluster) Exists() bool {
	_, err := os.Stat(c.Kubeconfig)
	return err == nil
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

// RunInPod runs one of the sandbox's programs with no more of AWS than a new pod of a service account would have.
// It returns the standard output.
func (c Cluster) RunInPod(ctx context.Context, namespace, serviceAccount, program string, args ...string) (string, error) {
	s := c.runner.sandbox
	env, err := supervisor.NewClient(s.tmp).PodEnvironment(ctx, c.Ref, namespace, serviceAccount)
	if err != nil {
		return "", err
	}
	return s.runner(c.byHand(), env).output(ctx, program, args...)
}

// ambient is what a shell that works on the cluster has.
func (c Cluster) ambient() variables {
	return variables{"AWS_REGION": c.Ref.Region, "KUBECONFIG": c.Kubeconfig}
}

// byHand is for a program that a caller runs beside the cluster, which is no part of a deployment.
func (c Cluster) byHand() variables {
	return variables{"AWS_REGION": c.Ref.Region, "AWS_SDK_UA_APP_ID": emulator.ByHand}
}
