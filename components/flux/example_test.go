package flux_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

const kubeconfig = `
current-context: a
contexts: [{name: a, context: {cluster: a}}]
clusters: [{name: a, cluster: {server: "https://k8s.example.com"}}]`

func Example() {
	repos := map[string]bridge.Repo{bridge.AddonsRepo: {URL: "https://example.com/platform.git"}}
	published := bridge.Cluster{Name: "lab", Environment: "dev", Repos: repos}.Metadata()
	published.Labels["enable_keda"], published.Annotations["keda_namespace"] = "true", "keda"
	labels, annotations := pulumi.ToStringMap(published.Labels), pulumi.ToStringMap(published.Annotations)

	result, err := bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		lab, err := target.New(ctx, "lab", &target.Args{Kubeconfig: pulumi.String(kubeconfig), ClusterID: pulumi.String("lab-1")})
		if err != nil {
			return err
		}
		if _, err := metadata.New(ctx, "lab", &metadata.Args{Target: lab, Namespace: "flux-system", Annotations: annotations}); err != nil {
			return err
		}
		_, err = flux.New(ctx, "lab", &flux.Args{Sync: flux.Sync{Target: lab, Name: "lab", Labels: labels, Annotations: annotations, Repos: repos}})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	root := result.OfType("kubernetes:kustomize.toolkit.fluxcd.io/v1:Kustomization")[0]
	fmt.Println(root.Inputs["spec"].(map[string]any)["components"])
	// Output: [catalog/keda ../../../environments/dev/addons/keda ../../../clusters/lab/addons/keda]
}
