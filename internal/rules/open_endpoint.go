package rules

import (
	"net/netip"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

const endpointRule = "open-endpoint"

func openEndpoint(_ *Judge, r inventory.Resource) []string {
	config := valueAt[map[string]any](r.Inputs, "vpcConfig")
	if r.Type != eksCluster || config == nil {
		return nil
	}
	// EKS's defaults are a public endpoint, and 0.0.0.0/0.
	public, said := config["endpointPublicAccess"]
	ranges, listed := config["publicAccessCidrs"]
	if said && public != true || listed && ranges == nil || len(asList(ranges)) > 0 && !slices.ContainsFunc(asStrings(ranges), isTooWide) {
		return nil
	}
	return []string{"the API endpoint is open to the whole internet; list the ranges that deploy to it in " +
		"cluster.publicAccessCidrs, or set cluster.publicEndpoint to false"}
}

// isTooWide also catches the internet written in halves, as 0.0.0.0/1 and 128.0.0.0/1. No one holds more than a /8.
func isTooWide(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && prefix.Bits() < 8
}
