package platform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// catalogWarnings are what the catalog has to say of the add-ons that are on.
func (s Spec) catalogWarnings(selection catalog.Selection) []string {
	var warnings []string
	for _, enabled := range selection.Enabled {
		addon := enabled.Addon
		if addon.Warning != "" {
			warnings = append(warnings, fmt.Sprintf("addons.%s: %s", addon.Name, addon.Warning))
		}
		// The settings need not hold an existing cluster's version.
		known := slices.Sorted(maps.Keys(addon.Chart.KubernetesValues))
		if version := s.Cluster.Version; version != "" && len(known) > 0 && !slices.Contains(known, version) {
			warnings = append(warnings, fmt.Sprintf("addons.%s: must match the Kubernetes version, and the catalog has values for %s to %s only; "+
				"make sure that the repository has kubernetes/%s.yaml beside the add-on's default values", addon.Name, known[0], known[len(known)-1], version))
		}
	}
	return warnings
}
