// Command gitops-bridge checks a platform's settings and runs it in a sandbox, without an AWS account.
package main

import (
	"os"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
)

func main() { os.Exit(cli.Main()) }
