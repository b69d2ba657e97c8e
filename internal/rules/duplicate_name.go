package rules

import (
	"cmp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func duplicateNames(p *pass, fleet *model.Fleet) {
	for _, g := range fleet.Groups {
		duplicateClusters(p, g)
		duplicateSets(p, g)
		duplicateUnits(p, g)
	}
}

func duplicateClusters(p *pass, g *model.Group) {
	names, servers := map[string]*model.Cluster{}, map[string]*model.Cluster{}
	for _, c := range g.Clusters {
		if other := names[c.Name]; other != nil {
			p.reportCluster(c, finding.Error, "the cluster's name on the hub %s is %s, and so is that of %s; set gitops.name on one of them", g.Name, c.Name, other.Stack)
		}
		if other := servers[c.Server]; other != nil && c.HoldsPlaceholder(c.Annotations["aws_account_id"]) {
			p.reportCluster(c, finding.NotChecked, "it is the same EKS cluster as %s, unless their accounts differ; set accountId on both", other.Stack)
		} else if other != nil {
			p.reportCluster(c, finding.Error, "its server is also that of %s, and two Secrets for one server stop every merge generator; remove one", other.Stack)
		}
		names[c.Name], servers[c.Server] = c, c
	}
}

func duplicateSets(p *pass, g *model.Group) {
	last := map[string]model.Set{}
	for _, s := range g.Sets {
		// A set with no namespace gets Argo CD's, which is the one that the others nearly always name.
		if other, seen := last[s.Name]; seen && (other.Namespace == s.Namespace || other.Namespace == "" || s.Namespace == "") {
			p.report(model.Scope{}, finding.Error, s.Place, "ApplicationSet %s is also at %s, and Argo CD keeps only one of them; rename one", s.Name, other.Where())
		}
		last[s.Name] = s
	}
}

func duplicateUnits(p *pass, g *model.Group) {
	type key struct{ kind, namespace, name string }
	first := map[key]*model.Unit{}
	for _, u := range g.Units {
		k := key{u.Kind, u.OwnNamespace, u.Name}
		if k.namespace == u.Owner.Annotations["argocd_namespace"] || k.namespace == "argocd" {
			k.namespace = ""
		}
		other := first[k]
		if other == nil {
			first[k] = u
			continue
		}
		for _, pair := range [][2]*model.Unit{{u, other}, {other, u}} {
			this, that := pair[0], pair[1]
			severity, fault := finding.Error, "is also made by "+cmp.Or(that.Set, that.Where())+"; rename one"
			switch {
			case this.Owner != that.Owner && u.Owner.HoldsPlaceholder(u.Name):
				severity, fault = finding.NotChecked, "is made for more than one cluster, but holds a stand-in, so the real ones may differ"
			case this.Place != that.Place && this.Set == that.Set: // Two manifests under one parent.
				fault = "is also at " + that.Where() + "; rename one"
			case this.Owner != that.Owner && this.Set == that.Set:
				fault = "is made for more than one cluster of this hub; put the cluster's name in it, or select one cluster"
			case this.Set == that.Set:
				fault = "is made more than once; put in it what its generators vary"
			}
			p.reportUnit(this, severity, this.NamePlace, "the name %s %s", u.Name, fault)
		}
	}
}
