package flux

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/pending"
)

// Args are the inputs of New.
type Args struct {
	Spec
	Sync
	// RoleARN is a hub's role, for HubServiceAccounts to assume by IRSA. Pod Identity needs none here.
	RoleARN pulumi.StringInput
}

// Installation is Flux with its repositories and root Kustomization.
type Installation struct {
	pulumi.ResourceState
}

// New installs Flux and has it deploy to its own cluster. The root Kustomization waits for the cluster-metadata
// ConfigMap, which metadata.New publishes in the same namespace.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Installation, error) {
	args, opts, err := pending.Args(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	spec, cluster := args.WithDefaults(), args.cluster(false)
	if err := append(args.Validate(), args.validate(spec.KnownHosts)...).Err(); err != nil {
		return nil, err
	}
	i := &Installation{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Flux", name, i, opts...); err != nil {
		return nil, err
	}
	in, err := args.Target.In(ctx, cluster.Namespace)
	if err != nil {
		return nil, err
	}
	options := pulumi.Composite(pulumi.Parent(i), in)
	if *spec.Install {
		release, err := install(ctx, name, cluster.Namespace, spec, args.RoleARN, options)
		if err != nil {
			return nil, err
		}
		options = pulumi.Composite(options, pulumi.DependsOn([]pulumi.Resource{release}))
	}
	if args.RoleARN != nil {
		if err := grantRole(ctx, name, cluster.Namespace, args.RoleARN, options); err != nil {
			return nil, err
		}
	}
	s := syncer{Sync: args.Sync, ctx: ctx, name: name, cluster: cluster, knownHosts: spec.KnownHosts, options: options}
	if err := s.declare(); err != nil {
		return nil, err
	}
	return i, ctx.RegisterResourceOutputs(i, pulumi.Map{})
}
