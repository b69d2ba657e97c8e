// Package fluxbuild works out what Flux would apply from a repository, with Kustomize and Flux's own substitution
// library. It needs no cluster, and fetches nothing.
package fluxbuild
