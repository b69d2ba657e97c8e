package argocd

import (
	"cmp"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// ClusterArgs are the inputs of NewCluster.
type ClusterArgs struct {
	// Target is the cluster where Argo CD runs. Required.
	Target *target.Target
	// Namespace is Argo CD's. The default is argocd.
	Namespace string
	// Name is the cluster's name in Argo CD, and the Secret's. It goes into the names of Applications. Required.
	Name string
	// Labels and Annotations are what ApplicationSets select on and read. None may be a secret.
	Labels, Annotations pulumi.StringMapInput
	// Connection says how Argo CD reaches another cluster than Target.
	Connection
	Scope
	// Adopt takes over a Secret that exists.
	Adopt *Adoption
}

// Cluster is an Argo CD cluster Secret.
type Cluster struct {
	pulumi.ResourceState

	// Labels are what was published.
	Labels pulumi.StringMapOutput `pulumi:"labels"`
	// Annotations are what was published.
	Annotations pulumi.StringMapOutput `pulumi:"annotations"`

	name   string
	adopt  *Adoption
	secret pulumi.Resource
}

func (a *ClusterArgs) validate(namespace string) error {
	ps := append(a.Validate(), a.check(a.Name)...)
	checkTarget(&ps, a.Target, namespace)
	kube.CheckLabel(&ps, "Name", a.Name)
	if a.Adopt != nil {
		ps.Nest("Adopt", a.Adopt.Validate())
	}
	return ps.Err()
}

// NewCluster registers a cluster with the Argo CD that runs in the target. Argo CD need not be there yet.
// It fails, and writes nothing, if another Secret there has the cluster's name or its server.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(args.Namespace, defaultNamespace)
	if err := args.validate(namespace); err != nil {
		return nil, err
	}
	record, opts := k8s.StartRecord(opts)
	c := &Cluster{name: args.Name, adopt: args.Adopt}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:ClusterSecret", name, c, opts...); err != nil {
		return nil, err
	}
	// Apart, so that a preview shows the labels while an annotation is still unknown.
	c.Labels = outputs.Public("labels", args.Labels).ApplyT(func(labels map[string]string) (map[string]string, error) {
		m, ps := bridge.SecretMetadata().Add(bridge.Metadata{Labels: labels})
		return m.Labels, append(ps, m.Validate()...).Err()
	}).(pulumi.StringMapOutput)
	c.Annotations = outputs.Public("annotations", args.Annotations).ApplyT(func(annotations map[string]string) (map[string]string, error) {
		return annotations, bridge.Metadata{Annotations: annotations}.Validate().Err()
	}).(pulumi.StringMapOutput)

	g := &guard{
		installation: installation{args.Target, namespace}, ctx: ctx, cluster: c, secret: args.Name,
		data: args.data(args.Name, args.Scope), scope: args.Scope, byARN: args.ARN != nil,
	}
	if c.adopt != nil {
		g.secret = c.adopt.Secret
	}
	if c.secret, err = g.declare(name); err != nil {
		return nil, err
	}
	return c, ctx.RegisterResourceOutputs(c, record.With(pulumi.Map{"labels": c.Labels, "annotations": c.Annotations}))
}

// declare declares the Secret. An adopted one is a patch, which every version of the provider applies to what exists.
// Each type is an alias of the other, or turning adoption on or off would delete the Secret.
func (g *guard) declare(name string) (pulumi.Resource, error) {
	in, err := g.target.In(g.ctx, g.namespace)
	if err != nil {
		return nil, err
	}
	hooks, err := g.hooks(name)
	if err != nil {
		return nil, err
	}
	c := g.cluster
	opts := pulumi.Composite(pulumi.Parent(c), in, hooks)
	if c.adopt == nil {
		return corev1.NewSecret(g.ctx, name, &corev1.SecretArgs{
			Metadata: metav1.ObjectMetaArgs{
				Name: pulumi.String(g.secret), Namespace: pulumi.String(g.namespace), Labels: c.Labels, Annotations: c.Annotations,
			},
			StringData: g.data,
		}, opts, aliasOfType("kubernetes:core/v1:SecretPatch"))
	}
	return corev1.NewSecretPatch(g.ctx, name, &corev1.SecretPatchArgs{
		Metadata: metav1.ObjectMetaPatchArgs{
			Name: pulumi.String(g.secret), Namespace: pulumi.String(g.namespace), Labels: c.Labels, Annotations: c.Annotations,
		},
		StringData: g.data,
	}, opts, aliasOfType("kubernetes:core/v1:Secret"), pulumi.RetainOnDelete(true))
}

func aliasOfType(token string) pulumi.ResourceOption {
	return pulumi.Aliases([]pulumi.Alias{{Type: pulumi.String(token)}})
}
