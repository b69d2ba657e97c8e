package provider

import "github.com/gitopsbridge/pulumi-gitops-bridge/components/network"

type networkInputs struct {
	network.Spec
	tagAndBoundaryInputs
	// Names the resources, and tags the private subnets for Karpenter. The default is the resource's name.
	ClusterName string `json:"clusterName"`
	// Gives the VPC and its subnets IPv6 ranges too, for a cluster whose ipFamily is ipv6. It cannot change later.
	IPv6 bool `json:"ipv6"`
	// Makes the public subnets give public addresses, which public node groups need.
	PublicNodes bool `json:"publicNodes"`
}

func buildNetwork(c *call, in networkInputs) (*network.Network, error) {
	return network.New(c.ctx, c.name, &network.Args{
		Spec: in.Spec, ClusterName: in.ClusterName, IPv6: in.IPv6, PublicNodes: in.PublicNodes,
		PermissionsBoundary: in.PermissionsBoundary, Tags: in.Tags,
	}, c.opts)
}
