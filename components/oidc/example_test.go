package oidc_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/oidc"
)

func ExampleNew() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		provider, err := oidc.New(ctx, "shop", &oidc.Args{Issuer: pulumi.String("https://oidc.eks.us-west-2.amazonaws.com/id/ABC")})
		if err != nil {
			return err
		}
		ctx.Export("arn", provider.ARN)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outputs["arn"])
	// Output: arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ABC
}
