package drain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/ambient"
)

const commandTimeout = 2 * time.Minute

// describer returns a way to list what is in a VPC as the AWS provider's identity. The kubeconfig's token command
// already starts from that identity, with its profile, keys or first role, so it is run with other last arguments.
func describer(program *pulumi.Context, kubeconfig, region, vpcID string) (func(context.Context, string, any) error, error) {
	noCommand := errors.New("the cluster's kubeconfig does not run `aws eks get-token`, so the VPC cannot be checked; add vpc to teardown.skip")
	config, err := clientcmd.Load([]byte(kubeconfig))
	if err != nil {
		return nil, noCommand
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
		return func(ctx context.Context, what string, answer any) error {
			ctx, cancel := context.WithTimeout(ctx, commandTimeout)
			defer cancel()
			args := slices.Concat(first, []string{"ec2", "describe-" + what, "--region", region, "--filters", "Name=vpc-id,Values=" + vpcID, "--output", "json"})
			argv := ambient.Argv(program, env, user.Exec.Command, args...)
			var stderr bytes.Buffer
			cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
			cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
			out, err := cmd.Output()
			if err != nil {
				return fmt.Errorf("aws ec2 describe-%s: %w: %s", what, err, bytes.TrimSpace(stderr.Bytes()))
			}
			return json.Unmarshal(out, answer)
		}, nil
	}
	return nil, noCommand
}
