// Package metadata publishes and reads the cluster-metadata ConfigMap, from which workloads and Flux read a cluster's facts.
//
// It imports no AWS package. ApplicationSets cannot read ConfigMaps: for them, use argocd.NewCluster.
package metadata
