// Package flux bootstraps Flux and registers spokes with it. It needs no AWS provider.
//
// New installs the Helm chart once, and points Flux at the repositories. NewSpoke has a hub's Flux deploy to another
// cluster. Both make one root Kustomization, which package fluxroot describes. It never prunes, and it leaves what it
// applied when it is deleted, so nothing that is done here takes a workload away.
package flux
