package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"google.golang.org/grpc"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/awsplugin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/gohost"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// modes are the names under which a sandbox starts the running executable again.
var modes = map[string]func(args []string) error{
	supervisor.Program: supervisor.Serve,
	awsplugin.Program:  servePlugin(awsplugin.Register),
	tools.GoHost:       servePlugin(gohost.Register),
	builtInProgram:     runBuiltIn,
	withLocalCharts:    runWithLocalCharts,
	pulumiWrapper:      runPulumi,
}

// Main plays a part in a sandbox, and exits, if that is what this process was started for.
// Otherwise it returns at once. Call it before anything reads the arguments.
func Main() {
	serve, ok := modes[filepath.Base(os.Args[0])]
	if !ok {
		return
	}
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// servePlugin returns the mode of a Pulumi plugin. It ends with its engine, which cannot end it if that is killed.
func servePlugin(register func(s *grpc.Server, engine string)) func(args []string) error {
	return func(args []string) error {
		if len(args) == 0 {
			return errors.New("this is a Pulumi plugin: only Pulumi can start it")
		}
		engine := args[len(args)-1]
		ctx, engineGone := context.WithCancel(context.Background())
		defer engineGone()
		if err := rpcutil.Healthcheck(ctx, engine, 5*time.Second, engineGone); err != nil {
			return err
		}
		server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(s *grpc.Server) error {
			register(s, engine)
			return nil
		}})
		if err != nil {
			return err
		}
		fmt.Println(server.Port)
		select {
		case <-ctx.Done():
			return nil
		case err := <-server.Done:
			return err
		}
	}
}
