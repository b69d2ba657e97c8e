package rules

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func missingCRDs(p *pass, s *apiServer) {
	type use struct {
		unit   *model.Unit
		object model.Object
	}
	var uses []use
	seen := map[groupKind]*model.Unit{}
	for u, o := range s.objects {
		switch kind := kindOf(o); {
		case s.crds[kind] != nil, kind.group == kustomizeGroup, reportMisspeltKind(p, u, o):
		case s.cluster == nil: // Its destination is reported as not checked.
		case seen[kind] != u && !isInstalled(s, kind):
			seen[kind], uses = u, append(uses, use{u, o})
		}
	}
	if len(uses) == 0 {
		return
	}
	if units, more := p.unreadUnits(s.cluster); len(units) > 0 || more {
		return // That may have the CRDs, and is reported itself.
	}
	if in := s.infrastructure(); in == nil || in.MayHaveMoreAPIs || s.has(p.mayMakeCRDs) {
		var kinds []string
		for kind := range seen {
			kinds = append(kinds, kind.kind+"."+kind.group)
		}
		const named = 10
		p.report(model.Scope{Cluster: s.cluster}, finding.NotChecked, origin.Place{},
			"the kinds whose CRDs are not among the objects, though an operator or another tool may install them: %s", spelling.FirstFew(slices.Sorted(slices.Values(kinds)), named))
		return
	}
	for _, use := range uses {
		kind := kindOf(use.object)
		var siblings []string
		for other := range s.crds {
			if other.group == kind.group {
				siblings = append(siblings, other.kind)
			}
		}
		severity, advice := finding.Warning, "add what installs it, or except this if that is done by hand"
		if guess, near := spelling.Nearest(kind.kind, siblings); near {
			severity, advice = finding.Error, "did you mean "+guess+"?"
		}
		p.reportObject(use.unit, use.object, severity, "nothing installs the CRD of %s.%s on this cluster; %s", kind.kind, kind.group, advice)
	}
}

// reportMisspeltKind reports a near miss of an engine's kind, which hides all that the object would deploy.
func reportMisspeltKind(p *pass, u *model.Unit, o model.Object) bool {
	group, kind, slip := o.Meant()
	switch {
	case !slip:
	case group != o.Group():
		p.reportObject(u, o, finding.Error, "%s is in the API group %q, so nothing comes of it; did you mean %s?", p.describe(u, o), o.Group(), group)
	case kind != "ApplicationSet" || !u.Incomplete: // Reading a set has said so.
		p.reportObject(u, o, finding.Error, "%s has no kind %q, so nothing comes of %s; did you mean %s?", group, o.Kind, p.withoutClusterName(u, o.Name), kind)
	}
	return slip
}

func isInstalled(s *apiServer, kind groupKind) bool {
	in, c := s.infrastructure(), s.cluster
	// A spoke has no engine of its own, though Flux's units for it are listed with it.
	return kubeapi.IsBuiltIn(kind.group) || in != nil && slices.Contains(in.APIGroups, kind.group) ||
		c.Engine == inventory.Flux && isFluxKind(kind) || c.Engine != inventory.Flux && c.Hub == "" && isArgoCDKind(kind)
}

// mayMakeCRDs reports whether an object lets a controller, other than the engine, create CRDs.
func (p *pass) mayMakeCRDs(o model.Object) bool {
	return (o.Kind == "ClusterRole" || o.Kind == "ClusterRoleBinding") && memo.Get(p.cache, makesCRDsKey(o.JSON), func() bool {
		var grant struct {
			rbacv1.ClusterRoleBinding
			Rules []rbacv1.PolicyRule
		}
		_ = o.Decode(&grant) // A wrong type is another rule's.
		if engine := grant.Labels["app.kubernetes.io/part-of"]; engine == inventory.ArgoCD || engine == inventory.Flux {
			return false
		}
		covers := func(list []string, item string) bool {
			return slices.Contains(list, item) || slices.Contains(list, "*")
		}
		return grant.RoleRef.Name == "cluster-admin" && slices.ContainsFunc(grant.Subjects, func(s rbacv1.Subject) bool { return s.Kind == rbacv1.ServiceAccountKind }) ||
			slices.ContainsFunc(grant.Rules, func(r rbacv1.PolicyRule) bool {
				return covers(r.APIGroups, crdKind.group) && covers(r.Resources, "customresourcedefinitions") && covers(r.Verbs, "create")
			})
	})
}
