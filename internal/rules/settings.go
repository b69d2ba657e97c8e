package rules

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func invalidSettings(p *pass, c *model.Cluster) {
	for _, problem := range c.Problems {
		p.report(model.Scope{Cluster: c}, finding.Error, problem.Place, "%s", problem.Message)
	}
	for _, warning := range c.Warnings {
		p.report(model.Scope{Cluster: c}, finding.Warning, warning.Place, "%s", warning.Message)
	}
	if len(c.Problems) > 0 {
		p.reportCluster(c, finding.NotChecked, "the stack's contract and policy, until its settings are valid")
	}
	if c.VersionAssumed && !c.FromSecret {
		p.reportCluster(c, finding.NotChecked, "the existing cluster's version, until cluster.version states it; kubernetes_version is taken to be %s", c.Version)
	}
	for _, unknown := range c.Unknown {
		p.reportCluster(c, finding.NotChecked, "%s", unknown)
	}
}

func programWarnings(p *pass, c *model.Cluster, program inventory.Program) {
	// Where a warning's own rule finds the same, that is the one which users can waive.
	saidByRule := map[string]bool{
		finding.Root: lacksRepository(c),
		endpointRule: c.Settings.Policy.Production && slices.ContainsFunc(program.Resources, func(r inventory.Resource) bool { return openEndpoint(nil, r) != nil }),
	}
	for _, warning := range program.Warnings {
		if !saidByRule[warning.Rule] {
			p.reportSetting(c, finding.Warning, warning.Setting, warning.Message)
		}
	}
}
