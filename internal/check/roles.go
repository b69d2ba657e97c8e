package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// A role is an IAM role that a cluster publishes, and the service accounts that it trusts.
type role struct {
	// prefix starts its keys.
	prefix, arn, namespace string
	accounts               []string
	// addon is the one whose role it is, if any.
	addon string
	// isHub is set for the engine's own, which the stack puts on its service accounts.
	isHub bool
}

// rolesOf reads a cluster's roles from its annotations, leaving out those whose service accounts are not published.
func rolesOf(c *Cluster) (roles []role) {
	addons := map[string]catalog.Addon{}
	for _, name := range c.Addons {
		if addon, _ := catalog.Builtin().Lookup(name); addon.HasRole() {
			addons[addon.Prefix] = addon
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Annotations)) {
		prefix, ok := strings.CutSuffix(key, "_iam_role_arn")
		if !ok {
			continue
		}
		addon := addons[prefix]
		r := role{prefix: prefix, arn: c.Annotations[key], namespace: c.Annotations[prefix+"_namespace"], addon: addon.Name}
		keys := []string{prefix + "_service_account"}
		for _, account := range addon.ServiceAccounts {
			keys = append(keys, addon.ServiceAccountKey(account))
		}
		for _, key := range slices.Compact(keys) {
			if name := c.Annotations[key]; name != "" {
				r.accounts = append(r.accounts, name)
			}
		}
		if r.isHub = prefix == ArgoCD && len(r.accounts) == 0; r.isHub {
			entry, _ := catalog.Builtin().Lookup("aws-argocd")
			for _, account := range entry.ServiceAccounts {
				r.accounts = append(r.accounts, account.Name)
			}
		}
		if r.namespace != "" && len(r.accounts) > 0 {
			roles = append(roles, r)
		}
	}
	return roles
}

func (r role) trusts(a account) bool {
	return a.namespace == r.namespace && slices.Contains(r.accounts, a.name)
}

// trust says whom the role trusts, and how to follow that.
func (r role) trust() string {
	return "the role " + r.prefix + "_iam_role_arn trusts only " + r.namespace + "/" + strings.Join(r.accounts, " and "+r.namespace+"/")
}

func (r role) advice(c *Cluster) string {
	advice := "take both names from the published keys"
	switch {
	case c.FromSecret || r.isHub:
		return advice
	case r.addon != "":
		return advice + ", or change them under addons." + r.addon
	}
	return advice + ", or change them under roles." + r.prefix
}

func (c *Cluster) usesPodIdentity() bool { return c.Annotations["aws_identity"] == "pod-identity" }

// checkAccounts checks the service accounts that ask for a role by annotation.
func (d *deployment) checkAccounts() (findings []Finding) {
	if d.target == nil {
		return nil
	}
	for _, a := range d.accounts {
		if a.arn == "" {
			continue
		}
		if d.target.usesPodIdentity() {
			findings = append(findings, d.finding(RuleIRSA, Error, cmp.Or(a.arnPlace, a.place),
				"%s has the annotation %s, but the cluster uses Pod Identity: its roles do not trust IRSA, which AWS's SDKs try first; "+
					"add the annotation only when aws_identity is irsa, or set identity to irsa", a.describe(), irsaAnnotation))
			continue
		}
		candidates := slices.DeleteFunc(slices.Clone(d.target.roles), func(r role) bool { return r.arn != a.arn })
		switch inNamespace := func(r role) bool { return r.namespace == a.namespace }; {
		case len(candidates) == 0 && (d.target.madeUp(a.arn) || slices.Contains(slices.Collect(maps.Values(d.target.Annotations)), a.arn)):
			findings = append(findings, d.finding(RuleServiceAccount, NotChecked, a.place, "whom the role of %s trusts is not published", a.describe()))
		case len(candidates) == 0:
			findings = append(findings, d.finding(RuleServiceAccount, NotChecked, cmp.Or(a.arnPlace, a.place),
				"%s asks for the role %s, which does not come from the bridge, so its trust is not known", a.describe(), a.arn))
		case slices.ContainsFunc(candidates, func(r role) bool { return r.trusts(a) }):
		case a.name == "" && slices.ContainsFunc(candidates, inNamespace):
			findings = append(findings, d.finding(RuleServiceAccount, NotChecked, a.place,
				"the chart chooses the service account's name, and %s; set the name in the values", candidates[0].trust()))
		default:
			findings = append(findings, d.finding(RuleServiceAccount, Error, a.place,
				"%s asks for a role, but %s; %s", a.describe(), candidates[0].trust(), candidates[0].advice(d.target.Cluster)))
		}
	}
	return findings
}

func (a account) describe() string {
	if a.name == "" {
		return "the chart's service account in " + a.namespace
	}
	return "the service account " + a.namespace + "/" + a.name
}

// unusedRoles finds the roles that are meant for an Application which has no service account that gets them. Under
// Pod Identity nothing in Git names a role, so this is the only way in which a wrong name shows.
func (m *member) unusedRoles() (findings []Finding) {
	for _, r := range m.roles {
		if r.isHub {
			continue
		}
		if slices.ContainsFunc(m.deployments, func(d *deployment) bool { return r.isClaimedBy(d, m.usesPodIdentity()) }) {
			findings = append(findings, r.idle(m.deployments)...)
			continue
		}
		for _, d := range m.deployments {
			if finding, found := r.unusedBy(d, m); found {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func (r role) isClaimedBy(d *deployment, podIdentity bool) bool {
	return slices.ContainsFunc(d.accounts, func(a account) bool { return a.arn == r.arn || podIdentity && r.trusts(a) })
}

// idle finds an Application that makes the role's service account beside its pods, when nothing runs as that.
func (r role) idle(deployments []*deployment) (findings []Finding) {
	for _, d := range deployments {
		for _, a := range d.accounts {
			switch {
			case !r.trusts(a):
			case !a.isObject:
				return nil
			case d.hasPods:
				findings = append(findings, d.finding(RuleServiceAccount, Warning, a.place,
					"no pod runs as %s, so none gets its role; set serviceAccountName in the pods' spec", a.describe()))
			}
		}
	}
	return findings
}

func (r role) unusedBy(d *deployment, m *member) (Finding, bool) {
	meant := r.addon != "" && d.Addon == r.addon ||
		r.addon == "" && (readsKey(d.text, r.prefix+"_iam_role_arn") || readsKey(d.text, r.prefix+"_service_account"))
	if d.broken || !meant && (r.addon != "" || d.Namespace != r.namespace) {
		return Finding{}, false
	}
	trusted := slices.IndexFunc(d.accounts, r.trusts)
	// An account with another role is not the one that was meant.
	other := slices.IndexFunc(d.accounts, func(a account) bool {
		return a.name != "" && a.arn == "" && !slices.ContainsFunc(m.roles, func(r role) bool { return r.trusts(a) })
	})
	switch {
	case slices.ContainsFunc(d.accounts, func(a account) bool { return a.arn != "" && (r.trusts(a) || a.name == "") }):
		return Finding{}, false // It has a role from elsewhere, which is reported.
	case d.incomplete && (other < 0 || trusted >= 0):
		return d.finding(RuleServiceAccount, NotChecked, d.Place, "whether it gets its role: %s", r.trust()), meant
	case trusted >= 0:
		return d.finding(RuleServiceAccount, Warning, d.accounts[trusted].place, "%s has no annotation %s, so it does not get its role; "+
			"set that to the published %s_iam_role_arn", d.accounts[trusted].describe(), irsaAnnotation, r.prefix), true
	case other >= 0:
		severity := Warning
		if meant {
			severity = Error
		}
		return d.finding(RuleServiceAccount, severity, d.accounts[other].place, "%s gets no role, since %s; %s",
			d.accounts[other].describe(), r.trust(), r.advice(m.Cluster)), true
	case d.Namespace != r.namespace && r.addon != "":
		return d.finding(RuleServiceAccount, Error, d.Place, "it deploys to the namespace %s, but %s; %s", d.Namespace, r.trust(), r.advice(m.Cluster)), true
	}
	return d.finding(RuleServiceAccount, NotChecked, d.Place, "its values name no service account, and %s", r.trust()), meant
}
