package environment_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
)

func ExampleRead() {
	cloud := bridgetest.Cloud{ConfigMaps: map[string]map[string]string{
		"shop/environment": {"v1": `{"name": "prod", "baseDomain": "example.com", "tier": "gold"}`},
	}}
	_, err := cloud.Run(func(ctx *pulumi.Context) error {
		env, err := environment.Read(ctx, "environment", "shop")
		fmt.Println("shop."+env.BaseDomain, env.Extra["tier"])
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: shop.example.com gold
}
