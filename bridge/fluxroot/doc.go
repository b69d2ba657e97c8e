// Package fluxroot works out the one Flux Kustomization that a cluster gets from Pulumi.
//
// Flux has no label selectors, so that Kustomization does the selecting: it builds the add-ons repository's folder
// with one Kustomize component for each enable_* label that is true. The component that creates it and the commands
// that check a repository offline both ask this package, so they cannot disagree.
package fluxroot
