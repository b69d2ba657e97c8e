package addons

import (
	"cmp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
)

// Describe returns what New publishes for selection on a cluster, without Pulumi or AWS. roleARNs are as in Args.
func Describe(selection catalog.Selection, accountID, region, cluster string, roleARNs map[string]string) (bridge.Metadata, error) {
	here := clusterScope{account.Of(accountID, region), cluster}
	facts := here.facts()
	for _, enabled := range selection.Enabled {
		created := here.resourcesOf(enabled)
		created.RoleARN = cmp.Or(roleARNs[enabled.Addon.Name], created.RoleARN)
		facts.Created[enabled.Addon.Name] = created
	}
	annotations, err := selection.Annotations(facts)
	return bridge.Metadata{Labels: selection.Labels(), Annotations: annotations}, err
}
