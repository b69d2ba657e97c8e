package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func trusts(r inventory.Role, a model.Account) bool {
	return a.Namespace == r.Namespace && slices.Contains(r.Accounts, a.Name)
}

func describeTrust(r inventory.Role) string {
	return "the role " + r.Prefix + "_iam_role_arn trusts only " + r.Namespace + "/" + strings.Join(r.Accounts, " and "+r.Namespace+"/")
}

func describeAccount(a model.Account) string {
	if a.Name == "" {
		return "the chart's service account in " + a.Namespace
	}
	return "the service account " + a.Namespace + "/" + a.Name
}

// describeMismatch says whom a role trusts, and how to follow that.
func describeMismatch(r inventory.Role, c *model.Cluster) string {
	advice := describeTrust(r) + "; take both names from the published keys"
	switch {
	case c.FromSecret || r.OfEngine:
		return advice
	case r.Addon != "":
		return advice + ", or change them under addons." + r.Addon
	}
	return advice + ", or change them under roles." + r.Prefix
}

func isPublished(c *model.Cluster, arn string) bool {
	return slices.Contains(slices.Collect(maps.Values(c.Annotations)), arn)
}

// untrustedAccounts checks the service accounts that ask for a role by annotation. There is nothing to hold them to on
// a cluster that is no stack and publishes no role.
func untrustedAccounts(p *pass, u *model.Unit) {
	c := u.Target
	for _, a := range u.Accounts {
		if a.ARN == "" || c == nil || c.UsesPodIdentity() || c.FromSecret && len(p.roles[c]) == 0 && !isPublished(c, a.ARN) {
			continue
		}
		roles := slices.DeleteFunc(slices.Clone(p.roles[c]), func(r inventory.Role) bool { return r.ARN != a.ARN })
		switch {
		case len(roles) == 0 && (c.HoldsPlaceholder(a.ARN) || isPublished(c, a.ARN)):
			p.reportUnit(u, finding.NotChecked, a.Place, "whom the role of %s trusts is not published", describeAccount(a))
		case len(roles) == 0:
			p.reportUnit(u, finding.NotChecked, cmp.Or(a.ARNPlace, a.Place),
				"%s asks for the role %s, which does not come from the bridge, so its trust is not known", describeAccount(a), a.ARN)
		case slices.ContainsFunc(roles, func(r inventory.Role) bool { return trusts(r, a) }):
		case a.Name == "" && slices.ContainsFunc(roles, func(r inventory.Role) bool { return r.Namespace == a.Namespace }):
			p.reportUnit(u, finding.NotChecked, a.Place, "the chart chooses the service account's name, and %s; set the name in the values", describeTrust(roles[0]))
		default:
			p.reportUnit(u, finding.Error, a.Place, "%s asks for a role, but %s", describeAccount(a), describeMismatch(roles[0], c))
		}
	}
}

// unusedRoles finds the roles that are meant for a unit which has no service account that gets them. Under Pod
// Identity nothing in Git names a role, so this is the only way in which a wrong name shows.
func unusedRoles(p *pass, c *model.Cluster) {
	for _, r := range p.roles[c] {
		gets := func(a model.Account) bool { return a.ARN == r.ARN || c.UsesPodIdentity() && trusts(r, a) }
		switch {
		case r.OfEngine || c.Selection == nil:
		case slices.ContainsFunc(c.Deployed, func(u *model.Unit) bool { return slices.ContainsFunc(u.Accounts, gets) }):
			unusedAccounts(p, r, c.Deployed)
			unannotatedAccounts(p, r, c)
		default:
			for _, u := range c.Deployed {
				explainMissedRole(p, r, u)
			}
		}
	}
}

// unusedAccounts finds the units that make a role's service account beside their pods, when nothing runs as that.
func unusedAccounts(p *pass, r inventory.Role, units []*model.Unit) {
	runsAs := func(a model.Account) bool { return !a.IsObject && trusts(r, a) }
	if slices.ContainsFunc(units, func(u *model.Unit) bool { return slices.ContainsFunc(u.Accounts, runsAs) }) {
		return
	}
	for _, u := range units {
		for _, a := range u.Accounts {
			if u.HasPods && trusts(r, a) {
				p.reportUnit(u, finding.Warning, a.Place, "no pod runs as %s, so none gets its role; set serviceAccountName in the pods' spec", describeAccount(a))
			}
		}
	}
}

// unannotatedAccounts finds those that IRSA leaves without a role which another of its service accounts gets.
func unannotatedAccounts(p *pass, r inventory.Role, c *model.Cluster) {
	for _, u := range c.Deployed {
		for _, a := range u.Accounts {
			annotated := func(other model.Account) bool { return other.Name == a.Name && other.ARN != "" }
			if a.IsObject && !c.UsesPodIdentity() && len(r.Accounts) > 1 && trusts(r, a) && !slices.ContainsFunc(u.Accounts, annotated) {
				reportUnannotated(p, r, u, a)
			}
		}
	}
}

func reportUnannotated(p *pass, r inventory.Role, u *model.Unit, a model.Account) {
	p.reportUnit(u, finding.Warning, a.Place, "%s has no annotation %s, so it does not get its role; set that to the published %s_iam_role_arn",
		describeAccount(a), model.IRSAAnnotation, r.Prefix)
}

// explainMissedRole says why a unit does not get a role that nothing gets, if it seems meant to.
func explainMissedRole(p *pass, r inventory.Role, u *model.Unit) {
	meant := r.Addon != "" && u.Addon == r.Addon ||
		r.Addon == "" && (readsKey(u.Text, r.Prefix+"_iam_role_arn") || readsKey(u.Text, r.Prefix+"_service_account"))
	if u.Broken || !meant && (r.Addon != "" || u.Addon != "" || u.Namespace != r.Namespace) {
		return
	}
	trusted := slices.IndexFunc(u.Accounts, func(a model.Account) bool { return trusts(r, a) })
	// An account with another role is not the one that was meant.
	other := slices.IndexFunc(u.Accounts, func(a model.Account) bool {
		return a.Name != "" && a.ARN == "" && !slices.ContainsFunc(p.roles[u.Target], func(r inventory.Role) bool { return trusts(r, a) })
	})
	switch {
	case slices.ContainsFunc(u.Accounts, func(a model.Account) bool { return a.ARN != "" && (trusts(r, a) || a.Name == "") }):
		// It has a role from elsewhere, which is reported.
	case u.Incomplete && (other < 0 || trusted >= 0):
		if meant {
			p.reportUnit(u, finding.NotChecked, u.Place, "whether it gets its role: %s", describeTrust(r))
		}
	case trusted >= 0:
		reportUnannotated(p, r, u, u.Accounts[trusted])
	case other >= 0:
		severity := finding.Warning
		if meant {
			severity = finding.Error
		}
		p.reportUnit(u, severity, u.Accounts[other].Place, "%s gets no role, since %s", describeAccount(u.Accounts[other]), describeMismatch(r, u.Target))
	case u.Namespace != r.Namespace && r.Addon != "":
		p.reportUnit(u, finding.Error, u.Place, "it deploys to the namespace %s, but %s", u.Namespace, describeMismatch(r, u.Target))
	case meant && u.Rendered() && u.HasPods:
		p.reportUnit(u, finding.Error, u.Place, "none of its pods runs as a service account that gets the role: %s", describeMismatch(r, u.Target))
	case meant && u.Rendered() && len(u.Objects) > 0:
		p.reportUnit(u, finding.NotChecked, u.Place, "it has no pod and no service account, and %s", describeTrust(r))
	case meant:
		p.reportUnit(u, finding.NotChecked, u.Place, "its values name no service account, and %s", describeTrust(r))
	}
}
