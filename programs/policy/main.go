// Command policy is the CrossGuard pack: pass this folder to `pulumi up --policy-pack`.
package main

import (
	"log"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/policyx"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/policy"
)

func main() {
	err := policyx.Main(func(ctx *pulumi.Context) (policyx.PolicyPack, error) { return policy.Pack(ctx, time.Now()) })
	if err != nil {
		log.Fatal(err)
	}
}
