// Package target is the way into one Kubernetes cluster for the components that write to it.
//
// Its provider updates Secrets and ConfigMaps in place, where the default one deletes them first, and it is
// replaced only when the cluster is. Make one Target for each cluster and share it: each is a process.
package target
