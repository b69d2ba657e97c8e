package inventory

import (
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// A Role is an IAM role that a cluster publishes, and the service accounts that it trusts.
type Role struct {
	// Prefix starts its keys.
	Prefix, ARN, Namespace string
	Accounts               []string
	// Addon is the one whose role it is, if any.
	Addon string
	// OfEngine is set for the engine's own, which the stack puts on its service accounts.
	OfEngine bool
}

// Roles reads the cluster's roles from its annotations, leaving out those whose service accounts are not published.
func (c *Cluster) Roles() (roles []Role) {
	addons := map[string]catalog.Addon{}
	for _, name := range c.Addons {
		if addon, _ := c.Catalog().Lookup(name); addon.HasRole() {
			addons[addon.Prefix] = addon
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Annotations)) {
		prefix, ok := strings.CutSuffix(key, "_iam_role_arn")
		if !ok {
			continue
		}
		addon := addons[prefix]
		r := Role{Prefix: prefix, ARN: c.Annotations[key], Namespace: c.Annotations[prefix+"_namespace"], Addon: addon.Name}
		if addon.Name != "" {
			r.Namespace = c.Annotations[addon.NamespaceKey()]
		}
		keys := []string{prefix + "_service_account"}
		for _, account := range addon.ServiceAccounts {
			keys = append(keys, addon.ServiceAccountKey(account))
		}
		for _, key := range slices.Compact(keys) {
			if name := c.Annotations[key]; name != "" {
				r.Accounts = append(r.Accounts, name)
			}
		}
		if r.OfEngine = prefix == ArgoCD && len(r.Accounts) == 0; r.OfEngine {
			entry, _ := catalog.Builtin().Lookup("aws-argocd")
			for _, account := range entry.ServiceAccounts {
				r.Accounts = append(r.Accounts, account.Name)
			}
		}
		if r.Namespace != "" && len(r.Accounts) > 0 {
			roles = append(roles, r)
		}
	}
	return roles
}

// UsesPodIdentity reports whether the cluster's roles trust Pod Identity, and not IRSA.
func (c *Cluster) UsesPodIdentity() bool { return c.Annotations["aws_identity"] == "pod-identity" }
