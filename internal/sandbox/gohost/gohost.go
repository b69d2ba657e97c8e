// Package gohost stands in for Pulumi's Go language host where the CLI was built here, and so came without one.
//
// It does the two things that a sandbox asks of a host: it runs the executable that a project names under
// runtime.options.binary, and it builds and runs a plugin or a policy pack that is written in Go.
package gohost

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/constant"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// BuildArgs returns the arguments of go that build the current folder into file. None of them changes how a package is
// compiled, so the build shares the cache of the user's `go run` and `go test`. A file that is up to date is not linked again.
func BuildArgs(file string) []string {
	return []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", file, "."}
}

// FileFor returns where in the folder tmp the program in dir is built.
func FileFor(tmp, dir string) string {
	return filepath.Join(tmp, fmt.Sprintf("program-%.8x", sha256.Sum256([]byte(dir))))
}

// Register has a server be the host of the engine at an address.
func Register(s *grpc.Server, engine string) {
	pulumirpc.RegisterLanguageRuntimeServer(s, host{engine: engine})
}

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	// engine is the engine's address.
	engine string
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

// GetRequiredPackages names none, since a sandbox downloads none.
func (host) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h host) Run(ctx context.Context, r *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	binary := r.GetInfo().GetOptions().GetFields()["binary"].GetStringValue()
	if binary == "" {
		return nil, errors.New("this Go host belongs to a sandbox; run the pulumi that `gitops-bridge sandbox env` puts on PATH")
	}
	config, err := json.Marshal(r.Config)
	if err != nil {
		return nil, err
	}
	secretKeys, err := json.Marshal(r.ConfigSecretKeys)
	if err != nil {
		return nil, err
	}
	program := exec.CommandContext(ctx, binary)
	program.Dir, program.Stdout, program.Stderr = r.Pwd, os.Stdout, os.Stderr
	program.Env = append(program.Environ(),
		pulumi.EnvOrganization+"="+r.Organization, pulumi.EnvProject+"="+r.Project, pulumi.EnvStack+"="+r.Stack,
		pulumi.EnvConfig+"="+string(config), pulumi.EnvConfigSecretKeys+"="+string(secretKeys),
		pulumi.EnvDryRun+"="+strconv.FormatBool(r.DryRun), pulumi.EnvParallel+"="+strconv.Itoa(int(r.Parallel)),
		pulumi.EnvMonitor+"="+r.MonitorAddress, pulumi.EnvEngine+"="+h.engine)
	switch err := program.Run(); {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case program.ProcessState.ExitCode() == constant.ExitStatusLoggedError:
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: "the program failed: " + err.Error()}, nil
	}
}

func (host) RunPlugin(r *pulumirpc.RunPluginRequest, server pulumirpc.LanguageRuntime_RunPluginServer) error {
	dir := r.GetInfo().GetProgramDirectory()
	file := FileFor(os.TempDir(), dir)
	build := exec.CommandContext(server.Context(), "go", BuildArgs(file)...)
	build.Dir = dir
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build in %s: %w\n%s", dir, err, output)
	}
	// Without a terminal there is nothing to close.
	_, stdout, stderr, err := rpcutil.MakeRunPluginStreams(server, false)
	if err != nil {
		return err
	}
	plugin := exec.CommandContext(server.Context(), file, r.Args...)
	plugin.Dir, plugin.Env, plugin.Stdout, plugin.Stderr = r.Pwd, r.Env, stdout, stderr
	err = plugin.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return server.Send(&pulumirpc.RunPluginResponse{Output: &pulumirpc.RunPluginResponse_Exitcode{Exitcode: int32(exit.ExitCode())}})
	}
	return err
}
