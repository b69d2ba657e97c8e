package stackconfig_test

import (
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

func ExampleDecode() {
	var settings struct {
		Replicas int    `json:"replicas" default:"1"`
		Tier     string `json:"tier"`
	}
	// In a program: stackconfig.Read(ctx, settings).
	config := stackconfig.Config{Project: "shop", Stack: "prod", Values: map[string]string{
		"shop:environments": `{"prod": {"replicas": "3"}}`,
		"shop:teir":         "gold",
	}}
	result := stackconfig.Decode(config, &settings)
	fmt.Println(settings.Replicas, "from", result.Layer("replicas"))
	fmt.Println(result.Problems(nil))
	// Output:
	// 3 from environments.prod
	// teir (Pulumi.prod.yaml): no such setting; did you mean tier?
}
