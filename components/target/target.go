package target

import (
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

var builtinNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease"}

// Args are the inputs of New.
type Args struct {
	// Kubeconfig is the text of a kubeconfig, not a path. Required.
	Kubeconfig pulumi.StringInput
	// ClusterID changes when the cluster is made anew and at no other time; a new value replaces all that was
	// written through the target. Required. An EKS cluster's endpoint is such a value; its name and ARN are not.
	ClusterID pulumi.StringInput
	// Ready are the resources that must exist for as long as anything is in the cluster, such as its nodes.
	Ready []pulumi.Resource
	// Namespaces exist already and are left alone, for a kubeconfig that may not write namespaces.
	Namespaces []string
	// Retain leaves in the cluster what the components wrote there, when they are removed or the stack is destroyed.
	// It is for a cluster that outlives the stack, whose workloads Argo CD may delete once its Secret is gone.
	Retain bool
}

// Target is a Kubernetes cluster that components can write to.
type Target struct {
	pulumi.ResourceState

	// Provider serves a caller's own resources too.
	Provider *kubernetes.Provider
	// Kubeconfig is the provider's. It is a secret.
	Kubeconfig pulumi.StringOutput

	name     string
	ready    []pulumi.Resource
	existing []string
	retain   bool
	inPlace  pulumi.ResourceOption

	mu         sync.Mutex
	namespaces map[string]pulumi.Resource
}

// New creates the cluster's provider.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Target, error) {
	var ps bridge.Problems
	if args == nil || args.Kubeconfig == nil {
		ps.Addf("Kubeconfig", "is required; %s", noFallback)
	}
	if args == nil || args.ClusterID == nil {
		ps.Addf("ClusterID", "is required; pass a value that changes only with the cluster, such as its endpoint")
	}
	if err := ps.Err(); err != nil {
		return nil, err
	}
	t := &Target{
		name: name, ready: args.Ready, existing: slices.Concat(builtinNamespaces, args.Namespaces), retain: args.Retain,
		namespaces: map[string]pulumi.Resource{},
	}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Target", name, t, opts...); err != nil {
		return nil, err
	}
	kubeconfig := args.Kubeconfig.ToStringOutput().ApplyT(func(text string) (string, error) {
		return text, checkKubeconfig(text)
	})
	id := args.ClusterID.ToStringOutput().ApplyT(func(id string) (string, error) {
		if id == "" {
			return "", fmt.Errorf("ClusterID of %s is empty; pass a value that changes only with the cluster, such as its endpoint", name)
		}
		return id, nil
	})
	t.Kubeconfig = pulumi.ToSecret(kubeconfig).(pulumi.StringOutput)
	accessHook, err := t.awaitAccessHook(ctx)
	if err != nil {
		return nil, err
	}
	if t.inPlace, err = t.inPlaceHook(ctx); err != nil {
		return nil, err
	}
	t.Provider, err = kubernetes.NewProvider(ctx, name, &kubernetes.ProviderArgs{
		Kubeconfig:             t.Kubeconfig,
		ClusterIdentifier:      id.(pulumi.StringOutput),
		EnableSecretMutable:    pulumi.Bool(true),
		EnableConfigMapMutable: pulumi.Bool(true),
		EnableServerSideApply:  pulumi.Bool(true),
	}, pulumi.Parent(t), pulumi.DependsOn(args.Ready), accessHook)
	if err != nil {
		return nil, err
	}
	return t, ctx.RegisterResourceOutputs(t, pulumi.Map{})
}

// In returns the option that puts a resource in the cluster, after the cluster is ready and the namespace exists.
//
// The namespace is applied as a patch, which creates it if it is missing and shares it if it is not. It is never
// deleted, since that would delete all that is in it.
func (t *Target) In(ctx *pulumi.Context, namespace string) (pulumi.ResourceOption, error) {
	inCluster := pulumi.Composite(pulumi.Provider(t.Provider), pulumi.DependsOn(t.ready), t.inPlace)
	if t.retain {
		inCluster = pulumi.Composite(inCluster, pulumi.RetainOnDelete(true))
	}
	if slices.Contains(t.existing, namespace) {
		return inCluster, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.namespaces[namespace] == nil {
		patch, err := corev1.NewNamespacePatch(ctx, t.name+"-"+namespace, &corev1.NamespacePatchArgs{
			Metadata: metav1.ObjectMetaPatchArgs{Name: pulumi.String(namespace)},
		}, pulumi.Parent(t), inCluster, pulumi.RetainOnDelete(true))
		if err != nil {
			return nil, err
		}
		t.namespaces[namespace] = patch
	}
	return pulumi.Composite(inCluster, pulumi.DependsOn([]pulumi.Resource{t.namespaces[namespace]})), nil
}
