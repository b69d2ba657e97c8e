package network_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
)

func ExampleNew() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		_, err := network.New(ctx, "main", &network.Args{Spec: network.Spec{CIDR: "10.1.0.0/16"}})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, subnet := range result.OfType("aws:ec2/subnet:Subnet") {
		fmt.Println(subnet.Name, subnet.Inputs["cidrBlock"])
	}
	// Output:
	// main-private-us-west-2a 10.1.0.0/19
	// main-private-us-west-2b 10.1.32.0/19
	// main-public-us-west-2a 10.1.224.0/22
	// main-public-us-west-2b 10.1.228.0/22
}
