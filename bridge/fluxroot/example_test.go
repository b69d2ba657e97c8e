package fluxroot_test

import (
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
)

func ExampleCluster_Root() {
	spoke := fluxroot.Cluster{
		Name: "shop", Namespace: "flux-system", Spoke: true,
		Metadata: bridge.Metadata{Labels: map[string]string{"environment": "prod", "enable_keda": "true", "enable_velero": "false"}},
	}
	fmt.Println(spoke.ObjectName(fluxroot.RootName))
	for _, component := range spoke.Root().Components {
		fmt.Println(component)
	}
	// Output:
	// cluster-addons.shop
	// catalog/keda
	// environments/prod/addons/keda
	// clusters/shop/addons/keda
}
