package iam_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
)

func ExampleNew() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		role, err := iam.New(ctx, "reports", &iam.Args{
			Spec: iam.Spec{Namespace: "shop", ServiceAccount: "reports", PolicyARNs: []string{"arn:aws:iam::123456789012:policy/read-reports"}},
			Cluster: iam.Cluster{
				Name:     "prod",
				Identity: iam.PodIdentity,
				ARN:      pulumi.String("arn:aws:eks:us-west-2:123456789012:cluster/prod"),
			},
		})
		if err != nil {
			return err
		}
		ctx.Export("arn", role.ARN)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outputs["arn"])
	// Output: arn:aws:iam::123456789012:role/prod-us-west-2-reports
}
