package platform

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/metadata"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

// publish declares the Kubernetes side.
func (b *builder) publish(m lateMetadata) (err error) {
	s := b.args.Spec
	b.Target, err = target.New(b.ctx, b.name+"-target", &target.Args{
		Kubeconfig: b.Cluster.Kubeconfig, ClusterID: b.Cluster.Endpoint, Ready: b.Cluster.Ready,
	}, b.parent)
	if err != nil {
		return err
	}
	secret, err := argocd.NewCluster(b.ctx, b.name+"-secret", &argocd.ClusterArgs{
		Target: b.Target, Namespace: s.GitOps.Namespace, Name: s.GitOps.Name, Labels: m.labels, Annotations: m.annotations,
	}, b.parent)
	if err != nil {
		return err
	}
	configMap, err := metadata.New(b.ctx, b.name+"-metadata", &metadata.Args{
		Target: b.Target, Namespace: s.GitOps.Namespace, Annotations: m.annotations,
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
	credentials := map[string]pulumix.Input[argocd.Credential]{}
	for name, credential := range s.Credentials.Repos {
		credentials[name] = pulumix.Val(credential)
	}
	_, err = argocd.New(b.ctx, b.name+"-argocd", &argocd.Args{
		Spec: s.GitOps.ArgoCD, Target: b.Target, Namespace: s.GitOps.Namespace,
		Cluster: secret, Repos: s.GitOps.Repos, Credentials: credentials,
	}, b.parent)
	if err != nil {
		return err
	}
	b.Labels, b.Annotations, b.Metadata = secret.Labels, secret.Annotations, configMap.Data
	return nil
}
