// Package kubeapi tells, with no cluster, what an API server would make of an object: whether it serves the kind, and
// whether the object fits the schema of Kubernetes' own type or of a CustomResourceDefinition.
//
// It runs no admission webhook and no CEL rule, and knows nothing of feature gates.
package kubeapi
