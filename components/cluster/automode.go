package cluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
)

// AutoMode turns on EKS Auto Mode. In settings it is true, false or a map with nodePools.
type AutoMode struct {
	Enabled bool
	// NodePools are the built-in ones to use, of general-purpose and system. Nil stands for both.
	NodePools []string
}

type autoModeOptions struct {
	NodePools []string `json:"nodePools,omitzero"`
}

// UnmarshalJSON reads a boolean, which may be given as text, or the options.
func (a *AutoMode) UnmarshalJSON(data []byte) error {
	word := strings.Trim(string(data), `" `)
	if on, ok := configvalue.Bool(word); ok || strings.EqualFold(word, "null") {
		*a = AutoMode{Enabled: on}
		return nil
	}
	var options autoModeOptions
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&options) != nil {
		return errors.New("must be true, false or a map with a list of nodePools, such as {nodePools: [general-purpose, system]}")
	}
	*a = AutoMode{Enabled: true, NodePools: options.NodePools}
	return nil
}

// MarshalJSON writes the options if there are any, or else a boolean.
func (a AutoMode) MarshalJSON() ([]byte, error) {
	if a.Enabled && a.NodePools != nil {
		return json.Marshal(autoModeOptions{a.NodePools})
	}
	return json.Marshal(a.Enabled)
}

var (
	builtInPools = []string{"general-purpose", "system"}
	// What the control plane needs in order to run nodes, volumes and load balancers.
	autoModePolicies = []string{"AmazonEKSComputePolicy", "AmazonEKSBlockStoragePolicy", "AmazonEKSLoadBalancingPolicy", "AmazonEKSNetworkingPolicy"}
)

// autoModeTag tells Auto Mode that the stack turned on from one that somebody else did.
const autoModeTag = "gitops-bridge/auto-mode"

func (a AutoMode) pools() []string {
	if a.NodePools == nil {
		return builtInPools
	}
	return distinct(a.NodePools)
}

func (a AutoMode) validate() (ps bridge.Problems) {
	for i, pool := range a.NodePools {
		if !slices.Contains(builtInPools, pool) {
			ps.Addf(fmt.Sprintf("nodePools[%d]", i), "%q is not a built-in node pool; %s", pool, bridge.Suggest(pool, builtInPools))
		}
	}
	if !a.Enabled && a.NodePools != nil {
		ps.Addf("", "has NodePools but is not Enabled; set both, or neither")
	}
	return ps
}

// onlyAutoMode reports that all nodes are Auto Mode's, which need none of the core add-ons.
func (s Spec) onlyAutoMode() bool { return s.AutoMode.Enabled && len(s.NodeGroups)+len(s.Fargate) == 0 }

// autoModeRole declares the role of Auto Mode's nodes, and returns what the control plane must wait for.
func (b *builder) autoModeRole() ([]pulumi.Resource, error) {
	if !b.args.AutoMode.Enabled {
		return nil, nil
	}
	role, needs, err := b.role(aws.AutoNodeRole, aws.PolicyDocument(aws.TrustService(b.account.EC2Principal())),
		"AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly")
	if err != nil {
		return nil, err
	}
	b.autoNodeRoleARN = role.Arn
	return needs, nil
}

// autoModeInputs are those of the EKS cluster. EKS takes compute, storage and load balancing only together.
func (b *builder) autoModeInputs(pools []string, nodeRole pulumi.StringInput) pulumi.Map {
	on := pulumi.Map{"enabled": pulumi.Bool(true)}
	compute := pulumi.Map{"enabled": pulumi.Bool(true)}
	if len(pools) > 0 {
		compute["nodePools"], compute["nodeRoleArn"] = pulumi.ToStringArray(pools), nodeRole
	}
	network := pulumi.Map{"elasticLoadBalancing": on, "ipFamily": pulumi.String(cmp.Or(b.args.IPFamily, "ipv4"))}
	if b.args.ServiceCIDR != "" {
		network["serviceIpv4Cidr"] = pulumi.String(b.args.ServiceCIDR)
	}
	return pulumi.Map{"computeConfig": compute, "storageConfig": pulumi.Map{"blockStorage": on}, "kubernetesNetworkConfig": network}
}

// autoModeAccess lets the nodes of the user's own NodeClasses join. With a built-in pool EKS makes this entry itself,
// and refuses a second.
func (b *builder) autoModeAccess(plane eks.ClusterOutput) ([]pulumi.Resource, error) {
	if !b.args.AutoMode.Enabled || len(b.args.AutoMode.pools()) > 0 {
		return nil, nil
	}
	entry := &eks.AccessEntryArgs{ClusterName: plane.Name(), PrincipalArn: b.autoNodeRoleARN, Type: pulumi.String("EC2"), Tags: b.tags()}
	return b.accessEntry(b.name+"-"+aws.AutoNodeRole, entry, scopes{"AmazonEKSAutoNodePolicy": nil})
}

// liveCompute is what EKS says of the cluster's Auto Mode.
func (b *builder) liveCompute() eks.GetClusterComputeConfig {
	if b.live == nil || len(b.live.ComputeConfigs) == 0 {
		return eks.GetClusterComputeConfig{}
	}
	return b.live.ComputeConfigs[0]
}

// checkAutoModeEdit refuses what the provider would answer by replacing the cluster: any change to a node role that
// is set, its removal included.
func (b *builder) checkAutoModeEdit(ps *bridge.Problems) {
	if !b.liveCompute().Enabled {
		return
	}
	role, wanted, ours := b.liveCompute().NodeRoleArn, b.args.AutoMode, b.live.Tags[autoModeTag] != ""
	switch {
	case !wanted.Enabled && ours:
		ps.Addf("cluster.autoMode", "is on, and the AWS provider cannot turn it off without replacing the cluster; put it back, or make a new stack")
	case !wanted.Enabled:
	case role != "" && path.Base(role) != aws.RoleName(b.args.Name, b.account.Region, aws.AutoNodeRole):
		ps.Addf("cluster.autoMode", "was turned on outside this stack with the node role %s, and another role would replace the cluster; "+
			"remove the setting, and the stack leaves Auto Mode as it is", role)
	case ours && (role == "") != (len(wanted.pools()) == 0):
		ps.Addf("cluster.autoMode.nodePools", "cannot go from some built-in pools to none, or back: the one would replace the cluster, "+
			"and the other take the nodes' access entry; put it back")
	}
}
