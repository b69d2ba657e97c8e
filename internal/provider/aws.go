package provider

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/oidc"
)

type tagInputs struct {
	// Tags of every AWS resource.
	Tags map[string]string `json:"tags" late:"true"`
}

type tagAndBoundaryInputs struct {
	tagInputs
	// The ARN of a policy that limits every IAM role.
	PermissionsBoundary string `json:"permissionsBoundary" late:"true"`
}

type clusterInputs struct {
	cluster.Spec
	tagAndBoundaryInputs
	providerRole
	// The VPC's ID, for a cluster that is built.
	VPCID string `json:"vpcId" late:"true"`
	// Private subnets with a route out, for a cluster that is built.
	NodeSubnetIDs []string `json:"nodeSubnetIds" late:"true"`
	// Subnets that give public addresses, for the node groups that are public.
	PublicSubnetIDs []string `json:"publicSubnetIds" late:"true"`
	// One subnet in each zone of the nodes, from which pods get their addresses.
	PodSubnetIDs []string `json:"podSubnetIds" late:"true"`
	// Namespaces that get a Fargate profile, as kube-system does, if the cluster has no Linux nodes.
	SystemNamespaces []string `json:"systemNamespaces"`
	// Installs the EKS Pod Identity agent.
	PodIdentity bool `json:"podIdentity"`
	// Says that an autoscaler sizes the node groups, so that desired is only where they start.
	Autoscaled bool `json:"autoscaled"`
}

func buildCluster(c *call, in clusterInputs) (*cluster.Cluster, error) {
	// Alone, a Cluster has no network of its own for these to replace: they are simply its subnets.
	controlPlaneSubnets := c.inputs.list(in.ControlPlaneSubnetIDs)
	if in.ControlPlaneSubnetIDs = nil; len(in.PodSubnetIDs) == 0 { // A Network without podCidr gives an empty list.
		in.PodSubnetIDs = nil
	}
	return cluster.New(c.ctx, c.name, &cluster.Args{
		Spec: in.Spec, VPCID: c.inputs.text(in.VPCID), ControlPlaneSubnetIDs: controlPlaneSubnets, NodeSubnetIDs: c.inputs.list(in.NodeSubnetIDs),
		PublicSubnetIDs: c.inputs.list(in.PublicSubnetIDs), PodSubnetIDs: c.inputs.list(in.PodSubnetIDs), SystemNamespaces: in.SystemNamespaces,
		PodIdentity: in.PodIdentity, Autoscaled: in.Autoscaled, ProviderRole: in.ProviderRole,
		PermissionsBoundary: in.PermissionsBoundary, Tags: in.Tags,
	}, c.opts)
}

type oidcInputs struct {
	tagInputs
	// The cluster's issuer URL, with https://.
	Issuer string `json:"issuer" late:"true" required:"true"`
	// Looks up the provider that IAM has for the issuer, and creates none.
	Reuse bool `json:"reuse"`
	// Leaves the provider in IAM when the resource is deleted.
	Retain bool `json:"retain"`
}

func buildOIDCProvider(c *call, in oidcInputs) (*oidc.Provider, error) {
	return oidc.New(c.ctx, c.name, &oidc.Args{Issuer: c.inputs.text(in.Issuer), Reuse: in.Reuse, Retain: in.Retain, Tags: in.Tags}, c.opts)
}

// identityInputs says whose pods use a role.
type identityInputs struct {
	// The cluster's name in EKS. It is part of the names of roles, so write it out.
	ClusterName string `json:"clusterName" required:"true"`
	// How pods get IAM roles.
	Identity string `json:"identity" default:"irsa" enum:"irsa,pod-identity"`
	// The ARN of the cluster's OIDC provider, which IRSA needs.
	OIDCProviderARN string `json:"oidcProviderArn" late:"true"`
	// The cluster's ARN, which Pod Identity needs.
	ClusterARN string `json:"clusterArn" late:"true"`
}

func (p identityInputs) cluster(c *call) iam.Cluster {
	return iam.Cluster{Name: p.ClusterName, Identity: p.Identity, OIDCProviderARN: c.inputs.text(p.OIDCProviderARN), ARN: c.inputs.text(p.ClusterARN)}
}

type roleInputs struct {
	iam.Spec
	identityInputs
	tagAndBoundaryInputs
	// Ends the role's name, after the cluster and the region. The default is the resource's name.
	Purpose string `json:"purpose"`
	// Further service accounts of the same namespace, which share the role.
	MoreServiceAccounts []string `json:"moreServiceAccounts"`
}

func buildRole(c *call, in roleInputs) (*iam.Role, error) {
	return iam.New(c.ctx, c.name, &iam.Args{
		Spec: in.Spec, Cluster: in.cluster(c), Purpose: in.Purpose, MoreServiceAccounts: in.MoreServiceAccounts,
		PermissionsBoundary: in.PermissionsBoundary, Tags: in.Tags,
	}, c.opts)
}

type addonsInputs struct {
	identityInputs
	tagAndBoundaryInputs
	// Add-ons from the catalog, each true, false or its options.
	Addons addons.Spec `json:"addons" late:"true"`
	// The namespace of the GitOps engine.
	EngineNamespace string `json:"engineNamespace" default:"argocd"`
	// The security group that EKS made for the cluster, which an add-on that starts nodes needs.
	ClusterSecurityGroupID string `json:"clusterSecurityGroupId" late:"true"`
	// Subnets to tag for an add-on that starts nodes. Leave out those of a Network, which tags its own.
	SubnetIDs []string `json:"subnetIds" late:"true"`
	// Says that the cluster outlives the stack, so that what its pods depend on is kept, but for roles.
	ExistingCluster bool `json:"existingCluster"`
}

func buildAddons(c *call, in addonsInputs) (*addons.Addons, error) {
	var subnets []pulumi.StringInput
	for _, id := range in.SubnetIDs {
		subnets = append(subnets, c.inputs.text(id))
	}
	return addons.New(c.ctx, c.name, &addons.Args{
		Spec: in.Addons, Cluster: in.cluster(c), EngineNamespace: in.EngineNamespace,
		ClusterSecurityGroupID: c.inputs.text(in.ClusterSecurityGroupID), SubnetIDs: subnets, ExistingCluster: in.ExistingCluster,
		PermissionsBoundary: in.PermissionsBoundary, Tags: in.Tags,
	}, c.opts)
}
