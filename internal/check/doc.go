// Package check works out what a fleet of clusters will run from a GitOps repository, and where the repository and
// the clusters' metadata disagree.
//
// It imports neither Pulumi nor AWS; package stacks makes its clusters from a Pulumi project. A repository is not
// trusted: nothing in it can cause a read outside it, a read of the environment, or a use of the network.
package check
