package network

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/memory"
)

// EKS refuses these zones. They are IDs, because names differ between accounts.
var refusedZoneIDs = []string{"use1-az3", "usw1-az2", "cac1-az3"}

// usableZones lists, by name, the region's zones that can hold a cluster. It does not filter on state:
// a zone that is impaired today must not drop out of the stack.
func (n *Network) usableZones(ctx *pulumi.Context) ([]string, error) {
	found, err := aws.GetAvailabilityZones(ctx, &aws.GetAvailabilityZonesArgs{}, pulumi.Parent(n))
	if err != nil {
		return nil, fmt.Errorf("listing the region's zones: %w", err)
	}
	var usable []string
	for i, zone := range found.Names {
		if zonePattern.MatchString(zone) && slot(zone) < maxZones && !slices.Contains(refusedZoneIDs, found.ZoneIds[i]) {
			usable = append(usable, zone)
		}
	}
	slices.Sort(usable)
	return usable, nil
}

// candidates returns the zones that z allows, best first.
func (z Zones) candidates(usable []string) ([]string, error) {
	for _, name := range z.Names {
		if !slices.Contains(usable, name) {
			return nil, fmt.Errorf("network.zones: EKS cannot use %s in this account; choose from %s", name, strings.Join(usable, ", "))
		}
	}
	if len(z.Names) > 0 {
		return z.Names, nil
	}
	if z.Count > len(usable) {
		return nil, fmt.Errorf("network.zones: asks for %d, but EKS can use only %s in this account; ask for %d",
			z.Count, strings.Join(usable, ", "), len(usable))
	}
	return usable, nil
}

// place picks count of the candidates. Each position keeps the zone that it first had, so that neither a new
// zone in the region nor a reordered list moves anything. The control plane's zones cannot be given up.
func (n *Network) place(ctx *pulumi.Context, setting string, candidates []string, count int) ([]string, error) {
	var zones []string
	free := func(zone string) bool { return slices.Contains(candidates, zone) && !slices.Contains(zones, zone) }
	for i := range count {
		next := candidates[slices.IndexFunc(candidates, free)]
		zone, err := memory.First(ctx, fmt.Sprintf("%s-zone-%d", n.name, i+1), next, n)
		switch {
		case err != nil:
			return nil, err
		case free(zone):
			zones = append(zones, zone)
		case i < minZones:
			return nil, fmt.Errorf("%s: leaves out %s, which holds the control plane, and EKS cannot move that; "+
				"put it back, or make a new stack for a new cluster", setting, zone)
		default:
			zones = append(zones, next)
		}
	}
	return zones, nil
}
