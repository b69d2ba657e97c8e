package platform

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
)

func (s Spec) onlyAutoMode() bool {
	return s.Cluster.AutoMode.Enabled && len(s.Cluster.NodeGroups)+len(s.Cluster.Fargate) == 0
}

// onlyFargate reports that the stack itself makes no Linux nodes.
func (s Spec) onlyFargate() bool {
	for _, group := range s.Cluster.NodeGroups {
		if !strings.HasPrefix(group.OS, "windows") {
			return false
		}
	}
	return len(s.Cluster.Fargate) > 0 && !s.Cluster.AutoMode.Enabled
}

// installsEngine reports whether the stack runs Argo CD or Flux on the cluster's own nodes.
func (s Spec) installsEngine() bool {
	g := s.GitOps
	if g.Mode == spoke || g.Adopt != nil || g.capability() != "" {
		return false
	}
	if g.Engine == engineFlux {
		return *g.Flux.Install
	}
	return *g.ArgoCD.Install
}

// fargateProfile returns the profile that selects pods of a namespace, and whether it takes them all.
func (s Spec) fargateProfile(namespace string) (name string, all bool) {
	for _, key := range slices.Sorted(maps.Keys(s.Cluster.Fargate)) {
		for _, selector := range s.Cluster.Fargate[key].Selectors {
			if matches, _ := path.Match(selector.Namespace, namespace); matches && !all {
				name, all = key, len(selector.Labels) == 0
			}
		}
	}
	return name, all
}

// checkCluster reports the cluster's settings that do not go with those of other sections.
func (s Spec) checkCluster(ps *bridge.Problems, selection catalog.Selection) {
	c := s.Cluster
	if c.Existing {
		return
	}
	const needsVPC = "names subnets, but the VPC is one that this stack builds; name their VPC in network.existing, or remove it"
	if len(c.ControlPlaneSubnetIDs) > 0 && s.Network.Existing == nil {
		ps.Addf("cluster.controlPlaneSubnetIds", needsVPC)
	}
	for _, name := range slices.Sorted(maps.Keys(c.NodeGroups)) {
		at, group := "cluster.nodeGroups."+name, c.NodeGroups[name]
		if len(group.SubnetIDs) > 0 && s.Network.Existing == nil {
			ps.Addf(at+".subnetIds", needsVPC+" and use zones")
		}
		if strings.HasPrefix(group.OS, "windows") && s.Network.PodCIDR != "" {
			ps.Addf(at+".os", "Windows nodes have no custom networking; remove the group, or network.podCidr")
		}
	}
	if s.Network.PodCIDR != "" && s.onlyAutoMode() {
		ps.Addf("network.podCidr", "is for the VPC CNI, which Auto Mode's nodes do not run; remove it, or add a node group")
	}
	if s.Identity == iam.PodIdentity && s.onlyFargate() {
		ps.Addf("identity", "is pod-identity, which Fargate lacks, and the cluster has no Linux nodes; set it to irsa, or add a node group")
	}
	for _, enabled := range selection.Enabled {
		twin := cmp.Or(enabled.Addon.EKSAddon, enabled.Addon.Name)
		if _, listed := c.ManagedAddons[twin]; listed {
			ps.Addf("addons."+enabled.Addon.Name, "is installed by EKS too, as cluster.managedAddons.%s, and the two would fight over it; keep one", twin)
		}
	}
}

func (s Spec) clusterWarnings(selection catalog.Selection) (warnings []string) {
	warn := func(at, format string, args ...any) {
		warnings = append(warnings, at+": "+fmt.Sprintf(format, args...))
	}
	if s.Network.Existing == nil {
		const later = "must be of the VPC that this stack builds, so leave them out of its first `pulumi up`, or name their VPC in network.existing"
		if len(s.Cluster.SecurityGroupIDs) > 0 {
			warn("cluster.securityGroupIds", later)
		}
		for _, name := range slices.Sorted(maps.Keys(s.Cluster.NodeGroups)) {
			if len(s.Cluster.NodeGroups[name].SecurityGroupIDs) > 0 {
				warn("cluster.nodeGroups."+name+".securityGroupIds", later)
			}
		}
	}
	if cni := s.cniValues(); cni.Env["AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"] == "true" && !cni.ENIConfig.Create && s.Network.PodCIDR == "" {
		warn("cluster.managedAddons.vpc-cni.configuration.env", "turns on custom networking, but the stack makes no ENIConfig, without which a node "+
			"never becomes Ready; set network.podCidr, or eniConfig in this configuration")
	}
	lacksPodIdentity := func(at, namespace string) {
		if profile, all := s.fargateProfile(namespace); all && s.Identity == iam.PodIdentity {
			warn(at, "gets no role, since cluster.fargate.%s takes the pods of %s and Fargate lacks Pod Identity; set identity to irsa, or narrow the profile", profile, namespace)
		}
	}
	otherNodes := slices.ContainsFunc(selection.Enabled, startsNodes)
	for _, enabled := range selection.Enabled {
		at, namespace := "addons."+enabled.Addon.Name, enabled.Namespace
		switch profile, _ := s.fargateProfile(namespace); {
		case enabled.Addon.InAutoMode && s.onlyAutoMode():
			warn(at, "is needless, since Auto Mode does that itself; set it to false")
		case enabled.Addon.InAutoMode && s.Cluster.AutoMode.Enabled:
			warn(at, "is needless for Auto Mode's nodes, where EKS does that itself; set it to false, unless the others need it")
		case s.onlyFargate() && profile == "" && (!otherNodes || startsNodes(enabled)) && enabled.Addon.Chart.Name != "" &&
			namespace != "kube-system" && namespace != s.GitOps.Namespace:
			warn(at, "has nowhere to run; select the namespace %s in cluster.fargate, or add a node group", namespace)
		}
		if enabled.Addon.HasRole() {
			lacksPodIdentity(at, namespace)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Cluster.ManagedAddons)) {
		at, namespace := "cluster.managedAddons."+name, s.Cluster.ManagedAddons[name].Namespace
		if name == vpcCNI || namespace == "" {
			continue
		}
		if profile, _ := s.fargateProfile(namespace); s.onlyFargate() && profile == "" && namespace != "kube-system" {
			warn(at, "has nowhere to run, and `pulumi up` waits for it; select the namespace %s in cluster.fargate, or add a node group", namespace)
		}
		lacksPodIdentity(at, namespace)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		lacksPodIdentity("roles."+name, s.Roles[name].Namespace)
	}
	if s.GitOps.makesRole() {
		lacksPodIdentity("gitops.mode", s.GitOps.Namespace)
	}
	return warnings
}
