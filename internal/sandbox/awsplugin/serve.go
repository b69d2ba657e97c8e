package awsplugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// Program is the file name under which Pulumi looks for the plugin.
const Program = "pulumi-resource-aws"

// Serve runs the plugin, with the arguments that Pulumi gave it, until Pulumi interrupts its process group.
// The bridge and the provider are in that group too. The provider ignores interrupts, so Serve then kills the group.
func Serve(args []string) error {
	if len(args) == 0 {
		return errors.New("this is a Pulumi plugin: only Pulumi can start it")
	}
	// The provider takes seconds to load. Pulumi starts the plugin even for operations that never need it.
	bridge := sync.OnceValues(func() (pulumirpc.ResourceProviderClient, error) { return startBridge(args[len(args)-1]) })
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		pulumirpc.RegisterResourceProviderServer(s, &provider{bridge: bridge})
		return nil
	}})
	if err != nil {
		return err
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	fmt.Println(server.Port)
	select {
	case err := <-server.Done:
		return err
	case <-interrupted:
		// By its own ID, so that a group that it does not lead is spared.
		return syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	}
}

func startBridge(engine string) (pulumirpc.ResourceProviderClient, error) {
	terraformProvider, err := exec.LookPath(tools.TerraformProvider)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(tools.TerraformBridge, engine)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	output := bufio.NewReader(stdout)
	port, err := output.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%s did not start: %w", tools.TerraformBridge, err)
	}
	go func() { _, _ = output.WriteTo(os.Stderr) }()

	conn, err := grpc.NewClient("127.0.0.1:"+strings.TrimSpace(port), grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, err
	}
	bridge := pulumirpc.NewResourceProviderClient(conn)
	_, err = bridge.Parameterize(context.Background(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
		Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{terraformProvider}},
	}})
	return bridge, err
}
