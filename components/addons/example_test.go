package addons_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
)

// Pass Labels and Annotations on to argocd.NewCluster.
func ExampleNew() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		enabled, err := addons.New(ctx, "addons", &addons.Args{
			Spec: addons.Spec{"aws-load-balancer-controller": catalog.On()},
			Cluster: iam.Cluster{
				Name:     "prod",
				Identity: iam.PodIdentity,
				ARN:      pulumi.String("arn:aws:eks:us-west-2:123456789012:cluster/prod"),
			},
		})
		if err != nil {
			return err
		}
		ctx.Export("label", enabled.Labels.MapIndex(pulumi.String("enable_aws_load_balancer_controller")))
		ctx.Export("role", enabled.Annotations.MapIndex(pulumi.String("aws_load_balancer_controller_iam_role_arn")))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outputs["label"])
	fmt.Println(result.Outputs["role"])
	// Output:
	// true
	// arn:aws:iam::123456789012:role/prod-us-west-2-addon-aws-load-balancer-controller
}
