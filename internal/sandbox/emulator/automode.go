package emulator

import "slices"

const autoNodePolicy = "AmazonEKSAutoNodePolicy"

type toggle struct {
	Enabled bool `json:"enabled"`
}

// autoMode is two of Auto Mode's three capabilities. Load balancing is part of the service network.
type autoMode struct {
	Compute struct {
		toggle
		NodePools []string `json:"nodePools"`
		NodeRole  string   `json:"nodeRoleArn,omitempty"`
	} `json:"computeConfig,omitzero"`
	Storage struct {
		BlockStorage toggle `json:"blockStorage"`
	} `json:"storageConfig,omitzero"`
}

var (
	builtInNodePools = []string{"general-purpose", "system"}
	autoModePolicies = []string{
		"AmazonEKSClusterPolicy", "AmazonEKSComputePolicy", "AmazonEKSBlockStoragePolicy", "AmazonEKSLoadBalancingPolicy", "AmazonEKSNetworkingPolicy",
	}
)

// checkAutoMode checks that a cluster can have these capabilities, and returns the role of its built-in pools' nodes.
func (em *Emulator) checkAutoMode(c *eksCall, cl *cluster, a autoMode, loadBalancing toggle) (nodeRole principal, err error) {
	compute := a.Compute
	switch {
	case compute.toggle != a.Storage.BlockStorage || compute.toggle != loadBalancing:
		return nodeRole, invalid("For EKS Auto Mode, computeConfig, kubernetesNetworkConfig and blockStorage must be all enabled or all disabled.")
	case compute.NodeRole == "" && len(compute.NodePools) > 0:
		return nodeRole, invalid("When Compute Config nodeRoleArn is null or empty, nodePool list cannot be populated.")
	case compute.NodeRole != "" && len(compute.NodePools) == 0:
		return nodeRole, invalid("When Compute Config nodeRoleArn is not null or empty, nodePool value(s) must be provided.")
	case slices.ContainsFunc(compute.NodePools, func(pool string) bool { return !compute.Enabled || !slices.Contains(builtInNodePools, pool) }):
		return nodeRole, invalid("The node pools must be among %v, and need the compute capability.", builtInNodePools)
	case !compute.Enabled:
		return nodeRole, nil
	case cl.Access.Mode == "CONFIG_MAP":
		return nodeRole, invalid("EKS Auto Mode needs the authentication mode API or API_AND_CONFIG_MAP.")
	}
	role, err := em.requireServiceRole(c.request, cl.RoleARN, "eks", "sts:TagSession")
	if err != nil {
		return nodeRole, err
	}
	switch lacking := em.lackingPolicy(c, role, autoModePolicies...); {
	case lacking != "":
		return nodeRole, invalid("EKS Auto Mode cannot work, as %s.", lacking)
	case compute.NodeRole == "":
		return nodeRole, nil
	}
	return em.requireServiceRole(c.request, compute.NodeRole, "ec2")
}

// admitAutoNodes makes the entry that EKS makes for the built-in pools, and for no pool of the user's.
func (c *cluster) admitAutoNodes(role principal) {
	if role.arn != "" && c.entries[role.arn] == nil {
		c.addEntryWithPolicy(&accessEntry{Type: "EC2"}, role, autoNodePolicy)
	}
}

func (em *Emulator) updateAutoMode(c *eksCall) (answer, error) {
	var in struct {
		autoMode
		KubernetesNetworkConfig serviceNetwork
	}
	c.decode(&in)
	cl, loadBalancing := c.cluster, in.KubernetesNetworkConfig.LoadBalancing
	if old, next := cl.Compute.NodeRole, in.Compute.NodeRole; old != "" && next != "" && old != next {
		return nil, invalid("The nodeRoleArn cannot be changed after the compute capability is enabled.")
	}
	role, err := em.checkAutoMode(c, cl, in.autoMode, loadBalancing)
	if err != nil {
		return nil, err
	}
	cl.autoMode, cl.Network.LoadBalancing = in.autoMode, loadBalancing
	cl.admitAutoNodes(role)
	return cl.updated("AutoModeUpdate"), nil
}

// hasAutoNodes reports whether a built-in pool can start a node that joins.
func (c *cluster) hasAutoNodes() bool {
	e := c.entries[c.Compute.NodeRole]
	return e != nil && e.policies[c.scope.accessPolicyARN(autoNodePolicy)].ARN != ""
}
