package platform

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
)

// publish declares the Kubernetes side.
func (b *builder) publish(m metadataOutputs) error {
	s := b.args.Spec
	configMap, err := metadata.New(b.ctx, b.name+"-metadata", &metadata.Args{
		Target: b.Target, Namespace: s.GitOps.Namespace, Annotations: m.annotations, Flux: s.GitOps.Engine == engineFlux,
	}, b.parent)
	if err != nil {
		return err
	}
	_, err = environment.New(b.ctx, b.name+"-environment", &environment.Args{
		Spec: s.Contract, Target: b.Target, Name: s.Environment,
	}, b.parent)
	if err != nil {
		return err
	}
	b.Labels, b.Annotations, b.Metadata = m.labels, m.annotations, configMap.Data
	switch {
	case s.GitOps.Mode == spoke && !b.joinsHub():
		return nil
	case s.GitOps.Engine == engineFlux:
		return b.publishFlux(m)
	}
	return b.publishArgoCD(m)
}

func (b *builder) credentials() map[string]pulumix.Input[argocd.Credential] {
	credentials := map[string]pulumix.Input[argocd.Credential]{}
	for name, credential := range b.args.Credentials.Repos {
		credentials[name] = pulumix.Val(credential)
	}
	return credentials
}

// afterClusterReady returns value, such that whoever uses it waits for grantedRole and for all that the cluster needs.
func (b *builder) afterClusterReady(value, grantedRole pulumi.StringOutput) pulumi.StringOutput {
	return outputs.After(b.ctx, outputs.WaitFor(value, grantedRole), b.Cluster.Ready...)
}

// connection lets Argo CD into the cluster, unless it runs there, and says how it gets in.
func (b *builder) connection() (argocd.Connection, error) {
	g := b.args.GitOps
	role, managed := g.capability(), true
	if g.Mode == spoke {
		role, managed = b.hub.RoleARN, b.hub.Capability
	}
	if role == "" {
		return argocd.Connection{}, nil
	}
	grantedRole, err := b.grantEngineAccess(role, managed, g.Mode != spoke)
	if err != nil {
		return argocd.Connection{}, err
	}
	if managed {
		return argocd.Connection{ARN: b.afterClusterReady(b.Cluster.ARN, grantedRole)}, nil
	}
	return argocd.Connection{EKS: &argocd.EKS{
		Name: b.Cluster.Name, Endpoint: b.afterClusterReady(b.Cluster.Endpoint, grantedRole), CertificateAuthority: b.Cluster.CertificateAuthority, RoleARN: grantedRole,
	}}, nil
}

func (b *builder) publishArgoCD(m metadataOutputs) (err error) {
	g := b.args.GitOps
	args := &argocd.ClusterArgs{
		Target: b.Target, Namespace: g.Namespace, Name: g.Name, Labels: m.labels, Annotations: m.annotations, Scope: g.Secret, Adopt: g.Adopt,
	}
	if args.Connection, err = b.connection(); err != nil {
		return err
	}
	if g.Mode == spoke {
		args.Namespace = b.hub.Namespace
		if args.Target, err = b.hubTarget(); err != nil {
			return err
		}
	}
	ctx := b.ctx
	if g.Adopt != nil {
		ctx = k8s.WithForecast(ctx, b.forecast(m.cloud))
	}
	secret, err := argocd.NewCluster(ctx, b.name+"-secret", args, b.parent)
	if err != nil {
		return err
	}
	if b.Labels, b.Annotations = secret.Labels, secret.Annotations; g.Mode == spoke {
		return nil
	}
	installation := &argocd.Args{
		Spec: g.ArgoCD, Target: b.Target, Namespace: g.Namespace, Cluster: secret, Repos: g.Repos, Credentials: b.credentials(), Hub: g.Mode == hub,
	}
	if hash := b.args.Credentials.ArgoCD.AdminPasswordHash; hash != "" {
		installation.AdminPasswordHash = pulumi.String(strings.TrimSpace(hash))
	}
	if g.makesRole() {
		installation.Role = argocd.Role{ARN: b.engineRole, PodIdentity: b.args.Identity == iam.PodIdentity}
	}
	_, err = argocd.New(ctx, b.name+"-argocd", installation, b.parent)
	return err
}

func (b *builder) publishFlux(m metadataOutputs) (err error) {
	g := b.args.GitOps
	sync := flux.Sync{
		Catalog: b.args.Catalog,
		Target:  b.Target, Namespace: g.Namespace, Name: g.Name, Repos: g.Repos, Credentials: b.credentials(),
		Labels: m.labels, Annotations: m.annotations,
	}
	if g.Mode != spoke {
		args := &flux.Args{Spec: g.Flux, Sync: sync}
		if g.makesRole() {
			args.RoleARN, args.PodIdentity = b.engineRole, b.args.Identity == iam.PodIdentity
		}
		_, err = flux.New(b.ctx, b.name+"-flux", args, b.parent)
		return err
	}
	grantedRole, err := b.grantEngineAccess(b.hub.RoleARN, true, false)
	if err != nil {
		return err
	}
	sync.Namespace = b.hub.Namespace
	if sync.Target, err = b.hubTarget(); err != nil {
		return err
	}
	_, err = flux.NewSpoke(b.ctx, b.name+"-flux", &flux.SpokeArgs{
		Sync: sync, ClusterARN: b.Cluster.ARN, Server: b.afterClusterReady(b.Cluster.Endpoint, grantedRole),
		CertificateAuthority: b.Cluster.CertificateAuthority, KnownHosts: g.Flux.KnownHosts,
	}, b.parent)
	return err
}
