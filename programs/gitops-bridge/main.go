// Command gitops-bridge checks a platform's settings and runs it in a sandbox, without an AWS account.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
