package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// By these a manifest tells Flux to leave an object to another owner.
var yieldsOwnership = regexp.MustCompile(`(?i)"kustomize\.toolkit\.fluxcd\.io/(ssa":"(IfNotPresent|Ignore|Merge)|reconcile":"disabled)"`)

func sharedObjects(p *pass, s *apiServer) {
	type identity struct {
		groupKind
		namespace, name string
	}
	type claim struct {
		unit   *model.Unit
		object model.Object
	}
	// One clash is reported for each pair of units, as two releases of a chart would have dozens.
	type clash struct {
		claims  [2]claim
		count   int
		differs bool
	}
	first, clashes := map[identity]claim{}, map[[2]*model.Unit]*clash{}
	for u, o := range s.objects {
		kind := kindOf(o)
		switch {
		// A root is what was first applied, which Git often takes over. Sets and Applications are duplicate-name's.
		case o.Hook, o.Name == "", u.Kind == model.Root, isArgoCDKind(kind) && o.Kind != "AppProject":
			continue
		// Helm creates what is in a chart's crds/ only if it is absent, and does not own it.
		case u.Kind == model.HelmRelease && strings.Contains(o.Template, "/crds/") && !strings.Contains(o.Template, "/templates/"):
			continue
		}
		id := identity{kind, s.namespace(u, o), o.Name}
		other, taken := first[id]
		if !taken {
			first[id] = claim{u, o}
			continue
		}
		sameUnit := other.unit.Kind == u.Kind && other.unit.Name == u.Name && other.unit.OwnNamespace == u.OwnNamespace
		// Argo CD neither marks a CRD as an Application's nor prunes it, so equal ones never clash.
		harmless := kind == crdKind && u.Kind == model.Application && other.object.JSON == o.JSON
		// Of several sources, a later one may be meant to replace an object.
		repeated := other.unit == u && u.Kind == model.Application && other.object.JSON != o.JSON && deployingSources(u) == 1
		if sameUnit && !repeated || harmless || yieldsOwnership.MatchString(o.JSON.Value()) || yieldsOwnership.MatchString(other.object.JSON.Value()) {
			continue
		}
		pair := [2]*model.Unit{other.unit, u}
		c := cmp.Or(clashes[pair], &clash{})
		if differs := other.object.JSON != o.JSON; c.count == 0 || differs && !c.differs {
			c.claims, c.differs = [2]claim{other, {u, o}}, differs
		}
		c.count++
		clashes[pair] = c
	}
	for _, c := range clashes {
		this, that := c.claims[1], c.claims[0]
		severity, effect := finding.Warning, "either may prune it"
		if c.differs {
			severity, effect = finding.Error, "the two versions differ"
		}
		what := p.describe(this.unit, this.object)
		if c.count > 1 {
			what += fmt.Sprintf(", like %d more,", c.count-1)
		}
		if this.unit == that.unit {
			p.reportObject(this.unit, this.object, finding.Warning, "%s is in its Application twice, in different versions, and Argo CD applies only one; remove the other", what)
			continue
		}
		p.reportObject(this.unit, this.object, severity, "%s is also deployed by the %s %s, and %s; leave it to one of them",
			what, that.unit.Kind, p.withoutClusterName(that.unit, that.unit.Name), effect)
	}
}

func deployingSources(u *model.Unit) (n int) {
	for _, s := range u.Sources {
		if s.Chart+s.Path != "" {
			n++
		}
	}
	return n
}
