package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// Args are the inputs of New.
type Args struct {
	Spec
	// VPCID is required, as are the subnets, unless the cluster exists; then all three are left out.
	VPCID pulumi.StringInput
	// ControlPlaneSubnetIDs are in two zones or more, which cannot change later. Those of the Spec, if any, are used instead.
	ControlPlaneSubnetIDs pulumi.StringArrayInput
	// NodeSubnetIDs are private, and should depend on their routes: nodes cannot join without them.
	NodeSubnetIDs pulumi.StringArrayInput
	// PublicSubnetIDs are for the node groups that are public. They must give public addresses.
	PublicSubnetIDs pulumi.StringArrayInput
	// PodSubnetIDs, one in each zone of the nodes, turn on the VPC CNI's custom networking.
	PodSubnetIDs pulumi.StringArrayInput
	// PodIdentity installs the EKS Pod Identity agent. An existing cluster gets it if it lacks it, and keeps it.
	PodIdentity bool
	// IRSA, if set, gives the managed add-ons their roles by IRSA, and not by Pod Identity. It is called at most once, before
	// any node is declared, and returns the ARN of the issuer's IAM OIDC provider: that of an oidc.New.
	IRSA func(issuer pulumi.StringOutput) (providerARN pulumi.StringOutput, err error)
	// SystemNamespaces get a Fargate profile, as kube-system does, if the cluster has no Linux nodes. There may be four.
	SystemNamespaces []string
	// NeedAccessEntries names the settings for which the caller will make access entries. An existing cluster that
	// takes none is then refused, before anything is created.
	NeedAccessEntries []string
	// Autoscaled says that an autoscaler sizes the node groups, so that Desired is only where they start.
	Autoscaled bool
	// Protect protects the control plane and its security groups, and leaves node groups and add-ons free to change.
	Protect bool
	// ProviderRole repeats the assumeRole of an explicit AWS provider, which cannot be read from it, so that
	// the kubeconfig starts from the same identity. The default provider's is read from the stack's config.
	ProviderRole AssumeRole
	// PermissionsBoundary is the ARN of the policy that limits the cluster's roles.
	PermissionsBoundary string            `late:"true"`
	Tags                map[string]string `late:"true"`
}

// Cluster is an EKS cluster with its nodes.
type Cluster struct {
	pulumi.ResourceState

	// Name is the cluster's in EKS.
	Name pulumi.StringOutput `pulumi:"name"`
	// ARN waits for the Pod Identity agent, where there is one, but not for nodes.
	ARN pulumi.StringOutput `pulumi:"arn"`
	// Endpoint is the API server's URL.
	Endpoint pulumi.StringOutput `pulumi:"endpoint"`
	// CertificateAuthority is PEM, in base64.
	CertificateAuthority pulumi.StringOutput `pulumi:"certificateAuthority"`
	// Version is the control plane's, as EKS reports it.
	Version pulumi.StringOutput `pulumi:"version"`
	// OIDCIssuer is the URL of the issuer of service account tokens.
	OIDCIssuer pulumi.StringOutput `pulumi:"oidcIssuer"`
	// SecurityGroupID is the group that EKS puts on the control plane and on the nodes.
	SecurityGroupID pulumi.StringOutput `pulumi:"securityGroupId"`
	// EndpointSecurityGroupID is the group in which to open the private endpoint to a range.
	EndpointSecurityGroupID pulumi.StringOutput `pulumi:"endpointSecurityGroupId"`
	// VPCID is the cluster's VPC.
	VPCID pulumi.StringOutput `pulumi:"vpcId"`
	// AccessRoleARN is the role that the deployers assume to reach the cluster. It is empty without TakesAccessEntries.
	AccessRoleARN pulumi.StringOutput `pulumi:"accessRoleArn"`
	// Kubeconfig assumes the access role, if there is one. It is a secret, and waits for all of Ready.
	Kubeconfig pulumi.StringOutput `pulumi:"kubeconfig"`

	// Ready is what anything in the cluster needs: access, nodes and DNS.
	Ready []pulumi.Resource
	// Deployers are those of the settings, or else whoever created the stack.
	Deployers []string
	// TakesAccessEntries is false for an existing cluster that knows only the aws-auth ConfigMap.
	TakesAccessEntries bool

	credentials credentials
}

// builder declares the resources of one Cluster.
type builder struct {
	ctx       *pulumi.Context
	component *Cluster
	parent    pulumi.ResourceOrInvokeOption
	name      string
	args      Args
	account   account.Account
	liveState

	hardware        map[string]hardware
	releases        map[string]string
	nodeRoles       map[string]nodeRole
	autoNodeRoleARN pulumi.StringInput
	oidcProviderARN pulumi.StringInput
}

func (b *builder) tags(pairs ...string) pulumi.StringMap { return aws.Tags(b.args.Tags, pairs...) }

func (b *builder) warnf(format string, args ...any) error {
	return b.ctx.Log.Warn(fmt.Sprintf(format, args...), &pulumi.LogArgs{Resource: b.component})
}

// awsProvider returns the caller's explicit provider, or nil for the default one.
func (b *builder) awsProvider() pulumi.ProviderResource {
	return b.component.GetProvider("aws:eks/cluster:Cluster")
}

func (a Args) validate(region string) error {
	ps := append(a.Validate(region), aws.CheckTags(a.Tags)...)
	switch {
	case a.Existing && (a.VPCID != nil || a.ControlPlaneSubnetIDs != nil || a.NodeSubnetIDs != nil):
		ps.Addf("", "an existing cluster has its network; leave out VPCID, ControlPlaneSubnetIDs and NodeSubnetIDs")
	case !a.Existing && (a.VPCID == nil || a.ControlPlaneSubnetIDs == nil && a.Spec.ControlPlaneSubnetIDs == nil || a.NodeSubnetIDs == nil):
		ps.Addf("", "VPCID, ControlPlaneSubnetIDs and NodeSubnetIDs are required; pass those of a network.Network")
	}
	if a.PublicSubnetIDs == nil && a.hasGroup(func(g NodeGroup) bool { return g.Public }) {
		ps.Addf("PublicSubnetIDs", "is required for a public node group; pass those of a network.Network that has PublicNodes")
	}
	if a.PodSubnetIDs != nil && (a.ipv6() || a.onlyAutoMode() || a.hasGroup(NodeGroup.windows)) {
		ps.Addf("PodSubnetIDs", "does not go with IPv6, Windows nodes, or Auto Mode alone; leave it out")
	}
	if len(a.SystemNamespaces) >= maxSelectors {
		ps.Addf("SystemNamespaces", "has more than the four that fit a profile; select the others in Fargate")
	}
	for _, name := range slices.Sorted(maps.Keys(a.ManagedAddons)) {
		switch addon := a.ManagedAddons[name]; {
		case a.IRSA != nil || !addon.hasRole():
		case a.systemOnFargate() && name != vpcCNI:
			ps.Addf("managedAddons."+name, "would get its role by Pod Identity, which Fargate lacks; use IRSA")
		case addon.ServiceAccount == "":
			ps.Addf("managedAddons."+name+".serviceAccount", "is required under Pod Identity; `aws eks describe-addon-configuration` names it")
		}
	}
	account.CheckBoundary(&ps, "PermissionsBoundary", a.PermissionsBoundary, region)
	return ps.Err()
}

// New builds the cluster or, with Existing, looks it up.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Cluster, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	c := &Cluster{}
	b := &builder{ctx: ctx, component: c, parent: pulumi.Parent(c), name: name, args: *args, nodeRoles: map[string]nodeRole{}}
	b.args.Spec = b.args.WithDefaults()
	b.args.Name = cmp.Or(b.args.Name, ctx.Stack())
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Cluster", name, c, opts...); err != nil {
		return nil, err
	}
	if b.account, err = account.Lookup(ctx, c); err != nil {
		return nil, err
	}
	if err := b.args.validate(b.account.Region); err != nil {
		return nil, err
	}
	for _, warning := range b.args.Warnings() {
		if err := b.warnf("cluster.%s", warning.String()); err != nil {
			return nil, err
		}
	}
	if err := b.preflight(); err != nil {
		return nil, err
	}
	if c.credentials, err = b.credentials(); err != nil {
		return nil, err
	}
	if b.args.Existing {
		err = b.useExisting()
	} else {
		err = b.build()
	}
	if err != nil {
		return nil, err
	}
	c.Deployers, c.TakesAccessEntries = b.deployers, b.takesAccessEntries()
	c.Kubeconfig = outputs.After(ctx, c.KubeconfigFor(Remote{
		Name: pulumi.String(b.args.Name), Region: pulumi.String(b.account.Region),
		Endpoint: c.Endpoint, CertificateAuthority: c.CertificateAuthority, RoleARN: c.AccessRoleARN,
	}), c.Ready...)
	return c, ctx.RegisterResourceOutputs(c, pulumi.Map{
		"name":                    c.Name,
		"arn":                     c.ARN,
		"endpoint":                c.Endpoint,
		"certificateAuthority":    c.CertificateAuthority,
		"version":                 c.Version,
		"oidcIssuer":              c.OIDCIssuer,
		"securityGroupId":         c.SecurityGroupID,
		"endpointSecurityGroupId": c.EndpointSecurityGroupID,
		"vpcId":                   c.VPCID,
		"accessRoleArn":           c.AccessRoleARN,
		"kubeconfig":              c.Kubeconfig,
	})
}

func (b *builder) build() error {
	versions, err := b.addonVersions()
	if err != nil {
		return err
	}
	if err := b.lookUpHardware(); err != nil {
		return err
	}
	if err := b.lookUpReleases(); err != nil {
		return err
	}
	if err := b.warnOfDefaultKey(); err != nil {
		return err
	}
	accessRole, _, err := b.role("access", aws.TrustDeployers(b.deployers))
	if err != nil {
		return err
	}
	plane, err := b.controlPlane(accessRole.Arn)
	if err != nil {
		return err
	}
	access, err := b.access(accessRole.Arn, plane.Name())
	if err != nil {
		return err
	}
	c := b.component
	c.OIDCIssuer = plane.Identities().Index(pulumi.Int(0)).Oidcs().Index(pulumi.Int(0)).Issuer().Elem()
	c.EndpointSecurityGroupID = plane.VpcConfig().SecurityGroupIds().ApplyT(func(ids []string) string {
		// The one that pulumi-eks made is the one that the settings do not list.
		return cmp.Or(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(b.args.SecurityGroupIDs, id) })...)
	}).(pulumi.StringOutput)
	rules, err := b.privateAccess()
	if err != nil {
		return err
	}
	compute, agent, err := b.compute(plane, versions)
	if err != nil {
		return err
	}

	c.Ready = slices.Concat(access, rules, compute)
	c.Name, c.Endpoint, c.Version, c.AccessRoleARN = plane.Name(), plane.Endpoint(), plane.Version(), accessRole.Arn
	c.ARN = outputs.After(b.ctx, plane.Arn(), agent...)
	c.CertificateAuthority = plane.CertificateAuthority().Data().Elem()
	c.SecurityGroupID = plane.VpcConfig().ClusterSecurityGroupId().Elem()
	c.VPCID = b.args.VPCID.ToStringOutput()
	return nil
}
