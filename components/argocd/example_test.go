package argocd_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

const kubeconfig = `
current-context: a
contexts: [{name: a, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: "https://k8s.example.com"}}]`

func Example() {
	repos := map[string]bridge.Repo{bridge.AddonsRepo: {URL: "https://example.com/platform.git"}}
	published := bridge.Cluster{Name: "lab", Environment: "dev", Repos: repos}.Metadata()

	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		lab, err := target.New(ctx, "lab", &target.Args{Kubeconfig: pulumi.String(kubeconfig), ClusterID: pulumi.String("lab-1")})
		if err != nil {
			return err
		}
		secret, err := argocd.NewCluster(ctx, "lab", &argocd.ClusterArgs{
			Target: lab, Name: "lab", Labels: pulumi.ToStringMap(published.Labels), Annotations: pulumi.ToStringMap(published.Annotations),
		})
		if err != nil {
			return err
		}
		_, err = argocd.New(ctx, "lab", &argocd.Args{Target: lab, Cluster: secret, Repos: repos})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.OfType("kubernetes:argoproj.io/v1alpha1:ApplicationSet")[0].Inputs["metadata"])
	// Output: map[name:cluster-addons namespace:argocd]
}
