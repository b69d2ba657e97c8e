package metadata_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
)

func ExampleRead() {
	cloud := bridgetest.Cloud{ConfigMaps: map[string]map[string]string{"argocd/cluster-metadata": {
		"cluster_name": "prod", "aws_region": "eu-west-1", "default_iam_role_arn": "arn:aws:iam::123456789012:role/app",
	}}}
	_, err := cloud.Run(func(ctx *pulumi.Context) error {
		facts, err := metadata.Read(ctx, "facts", "argocd")
		if role, ok := facts.Role(bridge.DefaultRole); ok {
			fmt.Println(facts.Region, role.ARN)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: eu-west-1 arn:aws:iam::123456789012:role/app
}
