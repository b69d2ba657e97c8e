package argocd

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// FindRoots returns the clusters of a repository that has no Pulumi project, with the RootPaths of each that runs
// Argo CD. given are the roots that the user named, and secrets the clusters that the user gave.
func FindRoots(_ *source.Repository, given []string, secrets []*inventory.Cluster) ([]*inventory.Cluster, error) {
	if len(secrets) == 0 && len(given) > 0 {
		secrets = []*inventory.Cluster{{
			Stack: "in-cluster", Name: "in-cluster", Server: bridge.InClusterServer, Engine: inventory.ArgoCD, Mode: "standalone", FromSecret: true,
		}}
	}
	for _, c := range secrets {
		if c.HasRoot() {
			c.RootPaths = given
		}
	}
	return secrets, nil
}
