package target_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

const kubeconfig = `
current-context: a
contexts: [{name: a, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: "https://k8s.example.com"}}]`

// The components that write to a cluster share one Target.
func ExampleNew() {
	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		cluster, err := target.New(ctx, "lab", &target.Args{Kubeconfig: pulumi.String(kubeconfig), ClusterID: pulumi.String("lab-1")})
		if err != nil {
			return err
		}
		_, err = metadata.New(ctx, "lab", &metadata.Args{
			Target: cluster, Namespace: "argocd", Annotations: pulumi.StringMap{"example.com/owner": pulumi.String("research")},
		})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.OfType("kubernetes:core/v1:ConfigMap")[0].Inputs["data"])
	// Output: map[example_com_owner:research]
}
