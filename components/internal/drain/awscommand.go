package drain

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
)

const commandTimeout = 2 * time.Minute

// An awsCommand runs `aws` in the cluster's region, and returns its answer as JSON.
type awsCommand func(ctx context.Context, args ...string) ([]byte, error)

// commandAsDeployer runs `aws` as the AWS provider's identity. The kubeconfig's token command already starts from that
// identity, with its profile, keys or first role, so it is run with other last arguments. Without one, the result is nil.
func commandAsDeployer(program *pulumi.Context, kubeconfig, region string) awsCommand {
	config, err := clientcmd.Load([]byte(kubeconfig))
	if err != nil {
		return nil
	}
	for _, user := range config.AuthInfos {
		if user.Exec == nil || slices.Index(user.Exec.Args, "get-token") < 1 {
			continue
		}
		first := user.Exec.Args[:slices.Index(user.Exec.Args, "get-token")-1]
		var env []string
		for _, variable := range user.Exec.Env {
			env = append(env, variable.Name+"="+variable.Value)
		}
		return func(ctx context.Context, args ...string) ([]byte, error) {
			ctx, cancel := context.WithTimeout(ctx, commandTimeout)
			defer cancel()
			argv := k8s.CommandLine(program, env, user.Exec.Command, slices.Concat(first, args, []string{"--region", region, "--output", "json"})...)
			var stderr bytes.Buffer
			cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
			cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
			out, err := cmd.Output()
			if err != nil {
				return nil, fmt.Errorf("aws %s %s: %w: %s", args[0], args[1], err, bytes.TrimSpace(stderr.Bytes()))
			}
			return out, nil
		}
	}
	return nil
}
