// Command provider is the Pulumi plugin. Build it as pulumi-resource-gitops-bridge.
package main

import (
	"log"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/provider"
)

func main() {
	if err := provider.Serve(); err != nil {
		log.Fatal(err)
	}
}
