package bridgetest_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
)

func ExampleCloud_Run() {
	var cloud bridgetest.Cloud
	cloud.Values = map[string]string{"aws:region": "cn-north-1"}
	result, err := cloud.Run(func(ctx *pulumi.Context) error {
		_, err := network.New(ctx, "main", nil)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	nat, gateway := result.OfType("aws:ec2/natGateway:NatGateway")[0], result.OfType("aws:ec2/internetGateway:InternetGateway")[0]
	fmt.Println(nat.Name, result.Waits(nat, gateway))
	// Output: main-nat-cn-north-1a true
}
