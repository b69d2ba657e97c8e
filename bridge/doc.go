// Package bridge is the contract between infrastructure code and a GitOps repository, in plain Go: the labels
// and annotations of the Argo CD cluster Secret, the cluster-metadata ConfigMap, and the environment ConfigMap.
//
// It imports neither Pulumi nor AWS and creates nothing. To publish these objects, use the components.
package bridge
