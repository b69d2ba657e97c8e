package provider

import (
	"context"
	_ "embed"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	sdk "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// Package is the Pulumi package's name.
const Package = "gitops-bridge"

// Package schema writes this file.
//
//go:embed schema.json
var schema string

// server takes the place of the SDK's, which hides the config's keys and which parts of an input are unknown.
type server struct {
	pulumirpc.UnimplementedResourceProviderServer
	host *sdk.HostClient
	// built holds the components by URN, for those that take another as an input.
	built sync.Map
}

// Serve runs the plugin until the engine is done with it.
func Serve() error {
	return sdk.Main(Package, func(host *sdk.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return &server{host: host}, nil
	})
}

// GetPluginInfo names no version: Pulumi takes it from the revision that it fetched.
func (*server) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (*server) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: schema}, nil
}

func (*server) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, AcceptResources: true, AcceptOutputs: true, SupportsPreview: true}, nil
}

func (*server) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// projectDir is found from the working directory. The engine starts a plugin in the program's, and names no other.
func projectDir() string {
	file, _ := workspace.DetectProjectPath() // With none, the working directory is all there is.
	return filepath.Dir(file)
}

func (s *server) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	inputs, err := plugin.UnmarshalProperties(req.GetInputs(),
		plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true})
	if err != nil {
		return nil, err
	}
	// The inputs become plain values, so the component as a whole takes over what they depend on.
	for _, dependencies := range req.GetInputDependencies() {
		req.Dependencies = append(req.Dependencies, dependencies.GetUrns()...)
	}
	req.Dependencies = slices.Compact(slices.Sorted(slices.Values(req.GetDependencies())))

	return sdk.Construct(context.WithoutCancel(ctx), req, s.host.EngineConn(),
		func(ctx *pulumi.Context, token, name string, _ sdk.ConstructInputs, opts pulumi.ResourceOption) (*sdk.ConstructResult, error) {
			c := &call{ctx: stackconfig.WithDir(ctx, projectDir()), name: name, opts: opts, config: req.GetConfig(), built: &s.built}
			component, err := c.construct(token, inputs)
			if err != nil {
				return nil, err
			}
			return sdk.NewConstructResult(component)
		})
}
