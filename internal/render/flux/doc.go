// Package flux works out what Flux applies to a cluster: from its root, through each Kustomization and HelmRelease,
// down to plain objects. It follows kustomize-controller, helm-controller, source-controller and source-watcher.
package flux
