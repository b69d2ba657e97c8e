package argocd

import (
	"cmp"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/kubename"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/pending"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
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
}

// Cluster is an Argo CD cluster Secret.
type Cluster struct {
	pulumi.ResourceState

	// Labels are what was published.
	Labels pulumi.StringMapOutput `pulumi:"labels"`
	// Annotations are what was published.
	Annotations pulumi.StringMapOutput `pulumi:"annotations"`

	name   string
	secret pulumi.Resource
}

// NewCluster registers the target cluster with the Argo CD that runs in it. Argo CD need not be there yet.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	args, opts, err := pending.Args(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(args.Namespace, defaultNamespace)
	var ps bridge.Problems
	checkPlace(&ps, args.Target, namespace)
	kubename.CheckLabel(&ps, "Name", args.Name)
	if err := ps.Err(); err != nil {
		return nil, err
	}
	c := &Cluster{name: args.Name}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:ClusterSecret", name, c, opts...); err != nil {
		return nil, err
	}
	in, err := args.Target.In(ctx, namespace)
	if err != nil {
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

	if c.secret, err = corev1.NewSecret(ctx, name, &corev1.SecretArgs{
		Metadata: metav1.ObjectMetaArgs{
			Name:        pulumi.String(args.Name),
			Namespace:   pulumi.String(namespace),
			Labels:      c.Labels,
			Annotations: c.Annotations,
		},
		StringData: pulumi.ToStringMap(bridge.InClusterData(args.Name)),
	}, pulumi.Parent(c), in); err != nil {
		return nil, err
	}
	return c, ctx.RegisterResourceOutputs(c, pulumi.Map{"labels": c.Labels, "annotations": c.Annotations})
}
