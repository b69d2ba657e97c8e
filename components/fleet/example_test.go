package fleet_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
)

// The hub is in another account, and may touch one namespace of the spoke.
func ExampleNewSpoke() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		_, err := fleet.NewSpoke(ctx, "shop", &fleet.SpokeArgs{
			ClusterName: "shop",
			ClusterARN:  pulumi.String("arn:aws:eks:us-west-2:123456789012:cluster/shop"),
			HubRoleARN:  "arn:aws:iam::210987654321:role/argocd",
			Namespaces:  []string{"web"},
		})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	grant := result.OfType("aws:eks/accessPolicyAssociation:AccessPolicyAssociation")[0]
	fmt.Println(grant.Inputs["principalArn"])
	fmt.Println(grant.Inputs["accessScope"])
	// Output:
	// arn:aws:iam::123456789012:role/gitops-bridge/spoke/shop-us-west-2-spoke
	// map[namespaces:[web] type:namespace]
}
