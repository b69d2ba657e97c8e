// Package environment publishes and reads the environment ConfigMap, from which an application learns where it runs.
//
// It imports no AWS package. Cloud identifiers do not belong here: they are in the cluster-metadata ConfigMap.
package environment
