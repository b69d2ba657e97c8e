package provider

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

type targetInputs struct {
	// The text of a kubeconfig, not a path.
	Kubeconfig string `json:"kubeconfig" late:"true" secret:"true" required:"true"`
	// A value that changes when the cluster is made anew and at no other time, such as an EKS cluster's endpoint.
	ClusterID string `json:"clusterId" late:"true" required:"true"`
	// Namespaces that exist already and are left alone, for a kubeconfig that may not write namespaces.
	Namespaces []string `json:"namespaces"`
	// Leaves in the cluster what the components wrote there, when they are removed or the stack is destroyed.
	Retain bool `json:"retain"`
}

func buildTarget(c *call, in targetInputs) (*target.Target, error) {
	options, err := pulumi.NewResourceOptions(c.opts)
	if err != nil {
		return nil, err
	}
	// A Cluster's kubeconfig depends on all of its Ready.
	return target.New(c.ctx, c.name, &target.Args{
		Kubeconfig: c.inputs.text(in.Kubeconfig), ClusterID: c.inputs.text(in.ClusterID), Ready: options.DependsOn,
		Namespaces: in.Namespaces, Retain: in.Retain,
	}, c.opts)
}

type targetRef struct {
	// The cluster to write to.
	Target string `json:"target" resource:"Target" required:"true"`
}

func (t targetRef) target(c *call) (*target.Target, error) {
	return referenced[*target.Target](c, "target", t.Target)
}

type engineInputs struct {
	targetRef
	// The namespace of the GitOps engine.
	Namespace string `json:"namespace" default:"argocd"`
}

// annotationInputs takes two maps, since YAML cannot merge them.
type annotationInputs struct {
	// The cluster's facts, keyed as on the cluster Secret. None may be a secret.
	Annotations map[string]string `json:"annotations" late:"true"`
	// Further ones, such as the annotations of Addons.
	MoreAnnotations map[string]string `json:"moreAnnotations" late:"true"`
}

type metadataInputs struct {
	engineInputs
	annotationInputs
	// Adds the label that makes Flux reconcile as soon as the ConfigMap changes.
	Flux bool `json:"flux"`
}

func buildMetadata(c *call, in metadataInputs) (*metadata.ConfigMap, error) {
	t, err := in.target(c)
	m, clashes := bridge.Metadata{Annotations: in.MoreAnnotations}.Add(bridge.Metadata{Annotations: in.Annotations})
	if err := errors.Join(err, clashes.Err()); err != nil {
		return nil, err
	}
	return metadata.New(c.ctx, c.name, &metadata.Args{Target: t, Namespace: in.Namespace, Annotations: c.inputs.entries(m.Annotations), Flux: in.Flux}, c.opts)
}

type clusterSecretInputs struct {
	engineInputs
	annotationInputs
	// The cluster's name in Argo CD, and the Secret's.
	Name string `json:"name" required:"true"`
	// What ApplicationSets select on. None may be a secret.
	Labels map[string]string `json:"labels" late:"true"`
	// Further ones, such as the labels of Addons.
	MoreLabels map[string]string `json:"moreLabels" late:"true"`
	// The text of the kubeconfig of another cluster than target, with a client certificate, a token or an exec plugin.
	Kubeconfig string `json:"kubeconfig" late:"true" secret:"true"`
	// Replaces that kubeconfig's server, where Argo CD reaches the cluster by another address than its users do.
	Server string `json:"server" late:"true"`
	argocd.Scope
	// Takes over a Secret that exists.
	Adopt *argocd.Adoption `json:"adopt"`
}

func buildClusterSecret(c *call, in clusterSecretInputs) (*argocd.Cluster, error) {
	t, err := in.target(c)
	m, clashes := bridge.Metadata{Labels: in.MoreLabels, Annotations: in.MoreAnnotations}.
		Add(bridge.Metadata{Labels: in.Labels, Annotations: in.Annotations})
	if err := errors.Join(err, clashes.Err()); err != nil {
		return nil, err
	}
	how := argocd.Connection{Kubeconfig: c.inputs.text(in.Kubeconfig), Server: c.inputs.text(in.Server)}
	if _, given := c.inputs.values["kubeconfig"]; given && how.Kubeconfig == nil {
		how.Kubeconfig = pulumi.String("") // To be refused, not taken for the target's.
	}
	return argocd.NewCluster(c.ctx, c.name, &argocd.ClusterArgs{
		Connection: how, Scope: in.Scope, Adopt: in.Adopt,
		Target: t, Namespace: in.Namespace, Name: in.Name, Labels: c.inputs.entries(m.Labels), Annotations: c.inputs.entries(m.Annotations),
	}, c.opts)
}

type environmentInputs struct {
	environment.Spec
	targetRef
	// The environment's name, such as prod.
	Name string `json:"name" required:"true"`
}

func buildEnvironment(c *call, in environmentInputs) (*environment.Contract, error) {
	t, err := in.target(c)
	if err != nil {
		return nil, err
	}
	return environment.New(c.ctx, c.name, &environment.Args{Spec: in.Spec, Target: t, Name: in.Name}, c.opts)
}

type argoCDInputs struct {
	argocd.Spec
	engineInputs
	// The Secret of the cluster where Argo CD runs, which repos.addons needs. The root ApplicationSet reads its label
	// cluster_name, and its annotations addons_repo_url, _revision, _basepath and _path.
	Cluster string `json:"cluster" resource:"ClusterSecret"`
	// Git repositories, by name. Without addons there is no root ApplicationSet.
	Repos map[string]bridge.Repo `json:"repos"`
	// What lets Argo CD read the private ones of repos, by the same names.
	Credentials map[string]argocd.Credential `json:"credentials" late:"true" secret:"true"`
}

func buildArgoCD(c *call, in argoCDInputs) (*argocd.Installation, error) {
	t, targetErr := in.target(c)
	secret, secretErr := referenced[*argocd.Cluster](c, "cluster", in.Cluster)
	if err := errors.Join(targetErr, secretErr); err != nil {
		return nil, err
	}
	credentials := map[string]pulumix.Input[argocd.Credential]{}
	for name, credential := range in.Credentials {
		if credentials[name] = pulumix.Val(credential); c.inputs.holdsUnknown(credential) {
			credentials[name] = pulumix.Apply(unknown[string]().(pulumi.StringOutput), func(string) argocd.Credential { return credential })
		}
	}
	return argocd.New(c.ctx, c.name, &argocd.Args{
		Spec: in.Spec, Target: t, Namespace: in.Namespace, Cluster: secret, Repos: in.Repos, Credentials: credentials,
	}, c.opts)
}
