package awsplugin

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// A bridge is Pulumi's dynamic bridge, running on Terraform's AWS provider.
type bridge struct {
	port   string
	client client
	relay  relay
	// running ends with the bridge, and stop ends it.
	running context.Context
	stop    context.CancelFunc
}

// startBridge adds env to this process's environment.
func startBridge(ctx context.Context, env []string) (_ *bridge, err error) {
	terraformProvider, err := exec.LookPath(tools.TerraformProvider)
	if err != nil {
		return nil, err
	}
	b := &bridge{}
	b.running, b.stop = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			b.stop()
		}
	}()
	engine, err := b.relay.serve(b.running)
	if err != nil {
		return nil, err
	}

	cmd := exec.Command(tools.TerraformBridge, loopback+engine)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), os.Stderr
	// The provider outlives the bridge and ignores interrupts, so the two are killed as a group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	context.AfterFunc(b.running, func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // They may have ended.
		_ = cmd.Wait()
	})
	output := bufio.NewReader(stdout)
	if b.port, err = output.ReadString('\n'); err != nil {
		return nil, fmt.Errorf("%s did not start: %w", tools.TerraformBridge, err)
	}
	go func() {
		_, _ = output.WriteTo(os.Stderr)
		b.stop()
	}()

	b.port = strings.TrimSpace(b.port)
	conn, err := dial(loopback + b.port)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(b.running, func() { _ = conn.Close() })
	b.client = pulumirpc.NewResourceProviderClient(conn)
	_, err = b.client.Parameterize(ctx, &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
		Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{terraformProvider}},
	}})
	return b, err
}

const loopback = "127.0.0.1:"

func dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
}

// A relay is the engine as a bridge knows it. It passes warnings on to the engine that came last.
type relay struct {
	pulumirpc.UnimplementedEngineServer
	engine atomic.Value // The address.
}

func (r *relay) serve(ctx context.Context) (port string, err error) {
	cancel := make(chan bool)
	context.AfterFunc(ctx, func() { close(cancel) })
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: cancel, Init: func(s *grpc.Server) error {
		pulumirpc.RegisterEngineServer(s, r)
		return nil
	}})
	return strconv.Itoa(server.Port), err
}

func (r *relay) Log(ctx context.Context, entry *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	if engine, ok := r.engine.Load().(string); ok && entry.Severity != pulumirpc.LogSeverity_DEBUG {
		if conn, err := dial(engine); err == nil {
			_, _ = pulumirpc.NewEngineClient(conn).Log(ctx, entry) // That engine may have ended.
			_ = conn.Close()
		}
	}
	return &emptypb.Empty{}, nil
}
