// Package argocd bootstraps Argo CD and registers a cluster with it. It needs no AWS provider.
//
// New installs the Helm chart once and creates the root ApplicationSet; from then on Git is in charge, and may
// upgrade Argo CD itself. NewCluster writes the cluster Secret, which is always updated in place: if it were gone
// for a moment, Argo CD would delete the cluster's Applications.
package argocd
