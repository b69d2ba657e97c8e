package emulator

import (
	"cmp"
	"slices"
)

// newNodes are a node group's instances as they start.
type newNodes struct {
	role    principal
	subnets []routedSubnet
	// template is the launch template's data.
	template element
	windows  bool
}

// obstacleToJoining says why new nodes would not become ready. AWS waits some minutes for the
// obstacle to go; not waiting shows up a missing dependency every time, not only on a slow day.
func (em *Emulator) obstacleToJoining(c *eksCall, n newNodes) string {
	return cmp.Or(em.obstacleInRole(c, n), em.obstacleInCNI(c, n), em.obstacleInRoutes(c, n), em.obstacleInSecurityGroups(c, n))
}

func (n newNodes) entryType() string {
	if n.windows {
		return "EC2_WINDOWS"
	}
	return "EC2_LINUX"
}

func (em *Emulator) obstacleInRole(c *eksCall, n newNodes) string {
	switch e := c.cluster.entries[n.role.arn]; {
	case e == nil && n.windows && n.template.text("imageId") != "":
		return "a custom Windows image needs an access entry of type EC2_WINDOWS for " + n.role.arn
	// An entry for Windows has the rights of one for Linux, and kube-proxy's besides.
	case e != nil && (e.Type != n.entryType() && e.Type != "EC2_WINDOWS" || e.principalID != n.role.id):
		return "the access entry of " + n.role.arn + " does not admit nodes of type " + n.entryType()
	}
	return em.lackingPolicy(c, n.role, "AmazonEKSWorkerNodePolicy")
}

// lackingPolicy names the first of some managed policies that a role lacks. A role that the emulator made lacks none.
func (em *Emulator) lackingPolicy(c *eksCall, role principal, names ...string) string {
	if em.identities.isOwn(role.arn) {
		return ""
	}
	attached := em.identities.attachedPolicies(c.Context(), c.scope, role, "PolicyName")
	for _, name := range names {
		if !slices.Contains(attached, name) {
			return role.arn + " lacks " + name
		}
	}
	return ""
}

func (em *Emulator) obstacleInRoutes(c *eksCall, n newNodes) string {
	cl := c.cluster
	services := []string{"ec2", "ecr.api", "ecr.dkr", "s3"}
	if _, issuer := cl.cniRole(); issuer != "" {
		services = append(services, issuer)
	}
	for _, s := range n.subnets {
		id := s.text("subnetId")
		switch {
		case cl.Network.IPFamily == "ipv6" && (!hasIPv6(s.element) || s.text("assignIpv6AddressOnCreation") != "true"):
			return id + " does not assign IPv6 addresses"
		case s.isPublic() && cmp.Or(n.template.text("networkInterfaceSet/item/associatePublicIpAddress"), s.text("mapPublicIpOnLaunch")) != "true":
			return id + " is public and does not assign public IP addresses"
		case s.hasDefaultRoute():
			continue
		case !cl.VPC.PrivateAccess:
			return id + " has no way to the internet, and the cluster has no private endpoint"
		}
		if service := em.lackingEndpoint(c, s, services); service != "" {
			return id + " has no way to the internet, and no VPC endpoint for " + service
		}
	}
	return ""
}

// obstacleInSecurityGroups looks for any way in to the control plane: EKS leaves out the cluster's security group when a template names one.
func (em *Emulator) obstacleInSecurityGroups(c *eksCall, n newNodes) string {
	own, vpc := securityGroupsOf(n.template), c.cluster.VPC
	if len(own) == 0 || slices.Contains(own, vpc.ClusterSecurityGroupID) || !vpc.PrivateAccess {
		return ""
	}
	for _, id := range append([]string{vpc.ClusterSecurityGroupID}, vpc.SecurityGroupIDs...) {
		group, err := em.securityGroup(c, vpc.VPCID, id)
		abortOn(err)
		if group.text("ipPermissions/item/ipRanges/item/cidrIp") != "" ||
			slices.ContainsFunc(group.texts("ipPermissions/item/groups/item/groupId"), func(source string) bool { return slices.Contains(own, source) }) {
			return ""
		}
	}
	return "the control plane admits none of the launch template's security groups"
}
