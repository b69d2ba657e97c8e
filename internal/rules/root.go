package rules

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func missingRoots(p *pass, fleet *model.Fleet) {
	unreadAt(model.FindRoot)(p, fleet)
	for _, g := range fleet.Groups {
		for _, c := range g.Clusters {
			if lacksRepository(c) {
				p.reportCluster(c, finding.Warning, "gitops.repos.addons is not set, so nothing is synced and no add-on is installed; "+
					"set its url to where the GitOps repository is pushed")
			}
			if g.Hub == nil && !c.FromSecret {
				p.reportCluster(c, finding.NotChecked, "the hub %s is not a valid stack of this project, so its root is taken to sync this stack's "+
					"gitops.repos.addons, and clashes with its other clusters were not looked for", g.Name)
			}
		}
	}
}

func lacksRepository(c *model.Cluster) bool {
	return c.HasRoot() && !c.FromSecret && c.RootRepo().URL == ""
}
