package cluster

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// beforeNodes are the add-ons that run on every node, which is not ready without them.
var beforeNodes = []string{podIdentityAgent, kubeProxy, vpcCNI}

// compute declares, in the order in which they are created and upgraded: the add-ons that nodes need, the places
// where pods run, and the other add-ons, which are not healthy without those.
// It returns all of them and, apart, the Pod Identity agent if there is one.
func (b *builder) compute(plane eks.ClusterOutput, versions map[string]string) (all, agent []pulumi.Resource, err error) {
	for _, name := range beforeNodes {
		if versions[name] == "" {
			continue
		}
		// On running nodes, a pod that moves to Pod Identity must find the agent there.
		var after []pulumi.Resource
		if b.live != nil && b.args.ManagedAddons[name].hasRole() {
			after = agent
		}
		addon, err := b.addon(name, versions[name], plane, after)
		if err != nil {
			return nil, nil, err
		}
		if all = append(all, addon); name == podIdentityAgent {
			agent = append(agent, addon)
		}
	}
	capacity, err := b.capacity(plane, all)
	if err != nil {
		return nil, nil, err
	}
	all = append(all, capacity...)
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if slices.Contains(beforeNodes, name) {
			continue
		}
		addon, err := b.addon(name, versions[name], plane, capacity)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, addon)
	}
	return all, agent, nil
}

// capacity declares the node groups, the Fargate profiles and what Auto Mode's nodes need.
func (b *builder) capacity(plane eks.ClusterOutput, addons []pulumi.Resource) ([]pulumi.Resource, error) {
	capacity, err := b.fargate(plane)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(b.args.NodeGroups)) {
		group, err := b.nodeGroup(key, plane, addons)
		if err != nil {
			return nil, err
		}
		capacity = append(capacity, group)
	}
	access, err := b.autoModeAccess(plane)
	return append(capacity, access...), err
}
