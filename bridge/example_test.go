package bridge_test

import (
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

func ExampleCluster_Metadata() {
	m := bridge.Cluster{
		Name: "prod-eu", Environment: "prod",
		Repos: map[string]bridge.Repo{"addons": {URL: "https://example.com/platform.git", Basepath: "gitops"}},
	}.Metadata()
	fmt.Println(m.Labels)
	fmt.Println(m.Annotations["addons_repo_basepath"] + m.Annotations["addons_repo_path"])
	// Output:
	// map[cluster_name:prod-eu environment:prod]
	// gitops/bootstrap/control-plane/addons
}
