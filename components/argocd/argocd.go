package argocd

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

const defaultNamespace = "argocd"

// Args are the inputs of New.
type Args struct {
	Spec
	// Target is the cluster where Argo CD runs. Required.
	Target *target.Target
	// Namespace is Argo CD's. The default is argocd.
	Namespace string
	// Cluster is that cluster's Secret. It needs the label cluster_name, and the annotations of the addons
	// repository, as bridge.Cluster gives them. Required when Repos has addons. If it was adopted, so is the root
	// ApplicationSet, and nothing is installed.
	Cluster *Cluster
	// Repos are the repositories, by name. Without addons there is no root ApplicationSet.
	Repos map[string]bridge.Repo
	// Credentials are for those of Repos that are private.
	Credentials map[string]pulumix.Input[Credential]
	// Role is the IAM role with which a hub reaches its spokes.
	Role Role
	// Hub says that other clusters register here. An adopted root that would select them too is limited to Cluster.
	Hub bool
	// AdminPasswordHash is the bcrypt hash of the user admin's password. It is kept secret. The default is a password that Argo CD makes up.
	AdminPasswordHash pulumi.StringInput
}

// Installation is Argo CD with its repositories and root ApplicationSet.
type Installation struct {
	pulumi.ResourceState
}

func (a *Args) validate(namespace string) error {
	ps := a.Validate()
	checkTarget(&ps, a.Target, namespace)
	for _, key := range slices.Sorted(maps.Keys(a.Repos)) {
		ps.Nest("Repos."+key, a.Repos[key].Validate())
	}
	for _, key := range slices.Sorted(maps.Keys(a.Credentials)) {
		if _, ok := a.Repos[key]; !ok {
			ps.Addf("Credentials."+key, "is for no repository; %s", bridge.Suggest(key, slices.Collect(maps.Keys(a.Repos))))
		}
	}
	if _, ok := a.Repos[bridge.AddonsRepo]; ok && a.Cluster == nil {
		ps.Addf("Cluster", "is required for the root ApplicationSet; make one with NewCluster")
	}
	return ps.Err()
}

func checkTarget(ps *bridge.Problems, t *target.Target, namespace string) {
	if t == nil {
		ps.Addf("Target", "is required; make one with target.New")
	}
	kube.CheckLabel(ps, "Namespace", namespace)
}

// New installs Argo CD, gives it the credentials, and creates the root ApplicationSet.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Installation, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	spec, namespace := args.WithDefaults(), cmp.Or(args.Namespace, defaultNamespace)
	if err := args.validate(namespace); err != nil {
		return nil, err
	}
	record, opts := k8s.StartRecord(opts)
	i := &Installation{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:ArgoCd", name, i, opts...); err != nil {
		return nil, err
	}
	in, err := args.Target.In(ctx, namespace)
	if err != nil {
		return nil, err
	}
	opt := pulumi.Composite(pulumi.Parent(i), in)
	adopted := args.Cluster != nil && args.Cluster.adopt != nil
	var before []pulumi.Resource
	if *spec.Install && !adopted && spec.CapabilityRoleARN == "" {
		release, err := install(ctx, name, namespace, spec, args, opt)
		if err != nil {
			return nil, err
		}
		before = append(before, release)
	}
	if args.Role.irsa() {
		if err := k8s.AnnotateServiceAccounts(ctx, name, namespace, ServiceAccounts(), args.Role.ARN, opt, pulumi.DependsOn(before)); err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(args.Credentials)) {
		secret, err := repository(ctx, name, namespace, key, args.Repos[key].URL, args.Credentials[key], opt)
		if err != nil {
			return nil, err
		}
		before = append(before, secret)
	}
	if _, hasRepo := args.Repos[bridge.AddonsRepo]; adopted {
		err = adoptedRoot{
			installation: installation{args.Target, namespace}, ctx: ctx, name: cmp.Or(args.Cluster.adopt.Root, rootName), cluster: args.Cluster, hub: args.Hub,
		}.declare(name+"-adopted-root", opt)
	} else if hasRepo {
		err = root(ctx, name+"-root", namespace, args.Cluster.name, opt, pulumi.DependsOn(append(before, args.Cluster.secret)))
	}
	if err != nil {
		return nil, err
	}
	return i, ctx.RegisterResourceOutputs(i, record.With(pulumi.Map{}))
}
