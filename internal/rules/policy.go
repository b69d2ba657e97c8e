package rules

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func skippedPrograms(p *pass, fleet *model.Fleet) {
	if p.Program == nil && slices.ContainsFunc(fleet.Clusters, func(c *model.Cluster) bool { return !c.FromSecret }) {
		p.report(model.Scope{}, finding.NotChecked, origin.Place{}, "the program's warnings and the policy's rules about resources were skipped")
	}
}

func unjudgedResources(p *pass, c *model.Cluster, program inventory.Program) {
	if program.Err != nil {
		p.reportSetting(c, finding.Error, "cluster", "the program fails against stand-in answers, so its resources cannot be judged: "+program.Err.Error())
		return
	}
	for _, r := range program.Resources {
		if message := p.judges[c.Stack].unknownSupport(r); message != "" {
			p.reportSetting(c, finding.NotChecked, "cluster.version", message)
		}
	}
	if !slices.ContainsFunc(program.Resources, func(r inventory.Resource) bool { return r.Type == eksCluster }) {
		p.reportSetting(c, finding.NotChecked, "cluster.existing", "the endpoint and the version of an existing cluster, which only AWS knows")
	}
}
