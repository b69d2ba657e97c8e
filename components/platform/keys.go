package platform

import (
	"maps"
	"regexp"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// facts are what the metadata is made from, beside the settings.
type facts struct {
	Cloud
	roleARNs map[string]string
	// engineRoleARN is a hub's.
	engineRoleARN string
}

// clusterKeys are those that say which cluster this is, and where.
func (s Spec) clusterKeys(f facts) bridge.Metadata {
	m := bridge.Cluster{
		Name:              s.GitOps.Name,
		Environment:       s.Environment,
		KubernetesVersion: f.Version,
		Namespace:         s.GitOps.Namespace,
		BaseDomain:        s.Contract.BaseDomain,
		EKS: bridge.EKS{
			Name: s.Cluster.Name, Region: f.Region, AccountID: f.AccountID, VPCID: f.VPCID,
			OIDCProviderARN: f.OIDCProviderARN, Identity: s.Identity,
		},
	}.Metadata()
	// An adopted Secret may have other values under these keys, which its Applications are made from.
	if s.GitOps.Adopt != nil {
		maps.DeleteFunc(m.Labels, func(key, _ string) bool { return s.Labels[key] != "" })
		maps.DeleteFunc(m.Annotations, func(key, _ string) bool { return s.Annotations[key] != "" })
	}
	return m
}

// metadata is all that is published: the bridge's own keys, and more.
func (s Spec) metadata(f facts, more ...bridge.Metadata) (bridge.Metadata, error) {
	var all bridge.Problems
	named := bridge.Cluster{Roles: map[string]bridge.Role{}, Repos: s.GitOps.Repos}
	for name, arn := range f.roleARNs {
		named.Roles[name] = bridge.Role{ARN: arn, Namespace: s.Roles[name].Namespace, ServiceAccount: s.Roles[name].ServiceAccount}
	}
	m := s.clusterKeys(f)
	for _, part := range append([]bridge.Metadata{named.Metadata()}, more...) {
		var ps bridge.Problems
		m, ps = m.Add(part)
		all = append(all, ps...)
	}
	// The aws-argocd add-on publishes the same role under the same key.
	if key := s.GitOps.roleKey(); f.engineRoleARN != "" {
		if other, taken := m.Annotations[key]; taken && other != f.engineRoleARN {
			all.Addf("annotations."+key, "is the hub's role, and something else sets it too; remove that, or name the role in gitops.roleArn")
		}
		m.Annotations[key] = f.engineRoleARN
	}
	s.addOverridable(m, f.Cloud)
	return m, all.Err()
}

// The overridable annotations that may take a lookup.
const (
	vpcCIDRKey        = "aws_vpc_cidr"
	privateSubnetsKey = "aws_private_subnet_ids"
	publicSubnetsKey  = "aws_public_subnet_ids"
)

// addOverridable adds the keys that give way to any other of the same name, since stacks may have published their own.
func (s Spec) addOverridable(m bridge.Metadata, c Cloud) {
	annotations := map[string]string{
		vpcCIDRKey: c.VPCCIDR, privateSubnetsKey: c.PrivateSubnetIDs, publicSubnetsKey: c.PublicSubnetIDs,
		"aws_cluster_security_group_id": c.SecurityGroupID,
		// It is a label too, but Flux's variables are the annotations.
		"kubernetes_version": c.Version,
	}
	// Our nodes are all in the cluster's group. Those of an existing cluster may be in any.
	if !s.Cluster.Existing {
		annotations["aws_node_security_group_id"] = c.SecurityGroupID
	}
	variables := m.ConfigMapData()
	for key, value := range annotations {
		if _, taken := variables[key]; !taken && value != "" {
			m.Annotations[key] = value
		}
	}
	const autoMode = "auto_mode"
	if _, taken := m.Labels[autoMode]; !taken && s.Cluster.AutoMode.Enabled {
		m.Labels[autoMode] = "true"
	}
}

// What leaves room in a key for _service_account, the longest ending.
var keyPrefixPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,46}$`)

// labelsLeftToStacks are those of add-ons that joined the catalog after a release. Stacks may have them for sets of their own.
var labelsLeftToStacks = []string{"enable_argocd_image_updater", "enable_flagger"}

// checkKeys finds, before any value is known, the settings whose keys would be illegal or would overwrite others.
// It returns the keys of all.
func (s Spec) checkKeys(ps *bridge.Problems, selection catalog.Selection, from *catalog.Catalog) bridge.Metadata {
	const unknown = "unknown"
	taken, _ := s.clusterKeys(facts{Cloud: Cloud{
		AccountID: unknown, Region: unknown, VPCID: unknown, OIDCProviderARN: ":oidc-provider/" + unknown, Version: unknown,
	}}).Add(bridge.SecretMetadata())
	for key := range selection.AnnotationKeys() {
		taken.Annotations[key] = unknown
	}
	if s.GitOps.Mode == hub {
		taken.Annotations[s.GitOps.roleKey()] = unknown
	}
	claim := func(section, name string, c bridge.Cluster) {
		if !keyPrefixPattern.MatchString(name) {
			ps.Addf(section+name, "cannot start a published key; use up to 47 letters, digits, - and _, starting with a letter")
			return
		}
		var clashes bridge.Problems
		if taken, clashes = taken.Add(c.Metadata()); len(clashes) > 0 {
			ps.Addf(section+name, "would publish %s, which is published already; choose another name", clashes[0].Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.GitOps.Repos)) {
		claim("gitops.repos.", name, bridge.Cluster{Repos: map[string]bridge.Repo{name: {}}})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		claim("roles.", name, bridge.Cluster{Roles: map[string]bridge.Role{name: {ARN: unknown, Namespace: unknown, ServiceAccount: unknown}}})
	}
	flags := selection.Labels()
	for _, addon := range from.Addons() {
		// On an adopted cluster, what the add-on needs may be another tool's.
		switch _, set := s.Labels[addon.Label()]; {
		case set && flags[addon.Label()] != "":
			ps.Addf("labels."+addon.Label(), "is published by addons.%s too; remove it", addon.Name)
		case set && s.GitOps.Adopt == nil && !slices.Contains(labelsLeftToStacks, addon.Label()):
			ps.Addf("labels."+addon.Label(), "would select the add-on without what it needs; set addons.%s instead", addon.Name)
		}
	}

	// Faults in our own values are reported at the settings that they come from.
	for _, entries := range []map[string]string{taken.Labels, taken.Annotations} {
		for key := range entries {
			entries[key] = unknown
		}
	}
	all, clashes := taken.Add(bridge.Metadata{Labels: s.Labels, Annotations: s.Annotations})
	*ps = append(append(*ps, clashes...), all.Validate()...)
	maps.Copy(all.Labels, flags)
	return all
}
