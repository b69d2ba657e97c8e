package platform

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/oidc"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

// Args are the inputs of New.
type Args struct {
	Spec
	// Catalog holds the add-ons that Spec names, beside those of Spec.Catalogs. The default is catalog.Builtin().
	Catalog *catalog.Catalog
	// MoreLabels and MoreAnnotations are published too. They may come from other resources, but may not be secret.
	// Declare their keys in Spec.FromCode.
	MoreLabels, MoreAnnotations pulumi.StringMapInput
	// ProviderRole is as in cluster.Args.
	ProviderRole cluster.AssumeRole
}

// Platform is a cluster with its network, roles and bridge.
type Platform struct {
	pulumi.ResourceState

	// Network is nil for an existing cluster.
	Network *network.Network
	Cluster *cluster.Cluster
	// Target is the way into the cluster for resources of your own.
	Target *target.Target

	// Labels and Annotations are the cluster Secret's, and Metadata is the cluster-metadata ConfigMap's data.
	Labels      pulumi.StringMapOutput `pulumi:"labels"`
	Annotations pulumi.StringMapOutput `pulumi:"annotations"`
	Metadata    pulumi.StringMapOutput `pulumi:"metadata"`
	// Hub is a hub's fleet.Offer, and otherwise empty. Spokes that name the stack read it from the output hub.
	Hub pulumi.MapOutput `pulumi:"hub"`
}

// Export makes the platform's standard outputs the stack's: labels, annotations, metadata, clusterName, accessRoleArn,
// kubeconfig, and hub, which the spokes of a hub read.
func (p *Platform) Export(ctx *pulumi.Context) {
	for name, value := range p.outputs() {
		ctx.Export(name, value)
	}
}

func (p *Platform) outputs() pulumi.Map {
	return pulumi.Map{
		"labels":          p.Labels,
		"annotations":     p.Annotations,
		"metadata":        p.Metadata,
		"clusterName":     p.Cluster.Name,
		"accessRoleArn":   p.Cluster.AccessRoleARN,
		"kubeconfig":      p.Cluster.Kubeconfig,
		fleet.OfferOutput: p.Hub,
	}
}

// builder declares the components of one Platform.
type builder struct {
	*Platform
	ctx     *pulumi.Context
	parent  pulumi.ResourceOption
	name    string
	args    Args
	account account.Account
	// hub and hubKubeconfig are a spoke's way to its hub. They are zero if the hub is gone.
	hub           fleet.Offer
	hubKubeconfig pulumi.StringOutput
	// oidc is nil until something needs it.
	oidc *oidc.Provider
	// engineRole is the role of a hub's engine.
	engineRole pulumi.StringInput
	// parts are all the resources declared so far, at any depth.
	parts []pulumi.Resource
}

// New builds the cluster and publishes its bridge.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Platform, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	p := &Platform{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Platform", name, p, opts...); err != nil {
		return nil, err
	}
	acct, err := account.Lookup(ctx, p)
	if err != nil {
		return nil, err
	}
	b := &builder{Platform: p, ctx: acct.Share(ctx), name: name, args: *args, account: acct}
	b.parent = pulumi.Composite(pulumi.Parent(p), pulumi.Transformations([]pulumi.ResourceTransformation{b.recordChild}))
	b.args.Spec = b.args.withDefaults(ctx.Stack())

	from, selection, problems := b.args.openAndValidate(acct.Region, stackconfig.Dir(ctx), b.args.Catalog)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	b.args.Catalog = from
	if want := b.args.AccountID; want != "" && want != acct.ID {
		return nil, fmt.Errorf("accountId: is %s, but the credentials are of account %s; use the right account's, or correct the setting", want, acct.ID)
	}
	// The cluster checks this too, but only after the network is under way.
	if _, err := acct.Deployer(b.args.Cluster.Deployers); err != nil {
		return nil, err
	}
	for _, warning := range b.args.warnings(selection) {
		if err := warning.Log(ctx, p); err != nil {
			return nil, err
		}
	}

	if err := b.findHub(); err != nil {
		return nil, err
	}
	if err := b.checkHubEntry(); err != nil {
		return nil, err
	}
	metadata, err := b.provision(selection)
	if err != nil {
		return nil, err
	}
	if err := b.publish(metadata); err != nil {
		return nil, err
	}
	if err := b.protect(); err != nil {
		return nil, err
	}
	return p, ctx.RegisterResourceOutputs(p, p.outputs())
}
