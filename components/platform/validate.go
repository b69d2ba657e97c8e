package platform

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/warning"
)

// validate reports what is wrong with s, which has its defaults, and returns the add-ons that it turns on.
func (s Spec) validate(region string, from *catalog.Catalog) (catalog.Selection, bridge.Problems) {
	// The network and the cluster check their own tags.
	rest := s
	rest.Cluster, rest.GitOps.Hub = cluster.Spec{Existing: s.Cluster.Existing}, Hub{}
	var ps bridge.Problems
	if !s.Cluster.Existing {
		rest.Network = network.Spec{}
		ps.Nest("network", s.Network.Validate(region))
	}
	ps = append(ps, fields.Check(rest)...)

	if len(validation.IsValidLabelValue(s.Environment)) > 0 {
		ps.Addf("environment", "%q cannot be a label's value; use up to 63 letters, digits and -_. with a letter or digit at each end", s.Environment)
	}
	s.checkAccountID(&ps)
	ps.Nest("cluster", s.Cluster.Validate(region))
	selection, found := s.Addons.Select(from, region, s.GitOps.Namespace)
	ps.Nest("addons", found)
	s.checkNetwork(&ps)
	s.checkCluster(&ps, selection)
	s.checkEntries(&ps, s.ownEntries(region, selection))
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		ps.Nest("roles."+name, s.Roles[name].Validate(region))
	}
	if s.Identity == iam.PodIdentity {
		s.checkAssociations(&ps, selection)
	}
	s.checkGitOps(&ps, region)
	ps.Nest("contract", s.Contract.Validate())
	ps.Nest("policy", s.Policy.Validate())
	ps.Nest("teardown", s.Teardown.validate())
	s.checkKeys(&ps, selection, from)
	ps = append(ps, aws.CheckTags(s.Tags)...)
	account.CheckBoundary(&ps, "permissionsBoundary", s.PermissionsBoundary, region)
	return selection, ps
}

var digits = regexp.MustCompile(`^\d+$`)

func (s Spec) checkAccountID(ps *bridge.Problems) {
	const length = 12
	switch id := s.AccountID; {
	case digits.MatchString(id) && len(id) < length:
		ps.Addf("accountId", "%s has %d digits, not 12; if the ID starts with 0, quote it, since YAML reads it as a number", id, len(id))
	case id != "" && (!digits.MatchString(id) || len(id) > length):
		ps.Addf("accountId", `%q is not an account's ID; write its 12 digits, like "123456789012"`, id)
	}
}

// checkAssociations applies EKS's rule that a service account has one Pod Identity association.
func (s Spec) checkAssociations(ps *bridge.Problems, selection catalog.Selection) {
	owners := map[string]string{}
	for _, addon := range selection.Enabled {
		for _, name := range addon.ServiceAccounts {
			owners[addon.Namespace+"/"+name] = "addons." + addon.Addon.Name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Cluster.ManagedAddons)) {
		if addon := s.Cluster.ManagedAddons[name]; addon.ServiceAccount != "" {
			owners[addon.Namespace+"/"+addon.ServiceAccount] = "cluster.managedAddons." + name
		}
	}
	if s.GitOps.makesRole() {
		for _, name := range s.GitOps.serviceAccounts() {
			owners[s.GitOps.Namespace+"/"+name] = "the hub"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		if s.Roles[name].RoleARN != "" {
			continue // Its association is not ours.
		}
		serviceAccount := s.Roles[name].Namespace + "/" + s.Roles[name].ServiceAccount
		if owner, taken := owners[serviceAccount]; taken {
			ps.Addf("roles."+name+".serviceAccount", "%s has the role of %s already, and Pod Identity allows one; put the policies on that role", serviceAccount, owner)
		}
		owners[serviceAccount] = "roles." + name
	}
}

// warnings are what a valid s does that its author may not want.
func (s Spec) warnings(selection catalog.Selection) (warnings []warning.Warning) {
	add := func(rule string, messages ...string) {
		for _, message := range messages {
			warnings = append(warnings, warning.Warning{Message: message, Rule: rule})
		}
	}
	add("", slices.Concat(s.networkWarnings(selection), s.clusterWarnings(selection), s.catalogWarnings(selection),
		s.accessWarnings(selection), s.schedulingWarnings())...)
	open := len(s.Cluster.PublicAccessCIDRs) == 0 || slices.Contains(s.Cluster.PublicAccessCIDRs, "0.0.0.0/0")
	if s.Production() && !s.Cluster.Existing && *s.Cluster.PublicEndpoint && open && !s.Policy.waives("open-endpoint") {
		add("open-endpoint", "cluster.publicAccessCidrs: the API endpoint of a production cluster is open to the whole internet; "+
			"list the ranges that deploy to it, or set cluster.publicEndpoint to false")
	}
	if s.GitOps.Mode == spoke && !s.Cluster.Existing && *s.Cluster.PublicEndpoint && !open {
		add("", "cluster.publicAccessCidrs: the hub reaches this spoke from its NAT gateways; make sure that their addresses are listed")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		if role := s.Roles[name]; role.RoleARN != "" && len(role.PolicyARNs)+len(role.Policy) > 0 {
			add("", "roles."+name+".roleArn: names a role that exists, so policy and policyArns have no effect; set those to null")
		}
	}
	if s.hasAdminPasswordInValues() {
		add("", adminPasswordValue+": is in the open, in the stack's file and in its state; move it to "+adminPasswordSetting+", with --secret")
	}
	if _, ok := s.GitOps.Repos[bridge.AddonsRepo]; !ok {
		lacking := "there is no root ApplicationSet and "
		if s.GitOps.Mode == spoke || s.GitOps.Engine == engineFlux || s.GitOps.Adopt != nil {
			lacking = ""
		}
		add("root", "gitops.repos.addons: is not set, so "+lacking+"nothing installs the add-ons; "+
			"`gitops-bridge init` writes a repository for it")
	}
	return warnings
}
