package rules

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// fluxVariables looks at the whole cluster, since a unit with an undefined variable is Broken.
func fluxVariables(p *pass, c *model.Cluster) {
	for _, u := range c.AllUnits() {
		for _, v := range u.UndefinedVariables {
			p.reportUnit(u, finding.Error, v.Place, "the variable %s is not defined, so Flux applies nothing of its Kustomization; %s; "+
				"if it is not for Flux, write $${%[1]s}", v.Key, howToDefine(c, v.Key))
		}
		for _, v := range u.EmptyVariables {
			p.reportUnit(u, finding.Warning, v.Place, "the variable %s is not defined, so this cluster's Flux puts empty text in its place, and a strict one "+
				"(the default from 2.9) applies nothing of its Kustomization; %s; if it is not for Flux, write $${%[1]s}", v.Key, howToDefine(c, v.Key))
		}
		for _, v := range u.UnsubstitutedVariables {
			p.reportUnit(u, finding.Warning, v.Place, "${%s} is one of the cluster's variables, but its Kustomization has no postBuild, so Flux applies it as it stands; "+
				"add postBuild.substituteFrom or, if it is not for Flux, annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled", v.Key)
		}
	}
}

func howToDefine(c *model.Cluster, name string) string {
	if _, published := c.ConfigMapData()[name]; published || c.FromSecret {
		return "add it to that Kustomization's postBuild.substitute, or name what has it in substituteFrom"
	}
	return howToPublish(c.Cluster, "annotation", name)
}
