package awsplugin

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

// Program is the file name under which Pulumi looks for the plugin.
const Program = "pulumi-resource-aws"

// Serve runs the plugin, with the arguments that Pulumi gave it, until Pulumi ends it.
// The sandbox's supervisor must have called [ServePool].
func Serve(args []string) error {
	if len(args) == 0 {
		return errors.New("this is a Pulumi plugin: only Pulumi can start it")
	}
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
		pulumirpc.RegisterResourceProviderServer(s, &provider{engine: args[len(args)-1]})
		return nil
	}})
	if err != nil {
		return err
	}
	fmt.Println(server.Port)
	return <-server.Done
}
