package awsplugin

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

// Program is the file name under which Pulumi looks for the plugin.
const Program = "pulumi-resource-aws"

// Register has a server be the plugin of the engine at an address. The sandbox's supervisor must have called [ServePool].
func Register(s *grpc.Server, engine string) {
	pulumirpc.RegisterResourceProviderServer(s, &provider{engine: engine})
}
