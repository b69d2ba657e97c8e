// Command platform is the Pulumi program that `pulumi up` runs.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func main() {
	pulumi.Run(platform.Program)
}
