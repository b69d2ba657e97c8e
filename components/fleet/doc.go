// Package fleet creates the IAM roles and the cluster access that join spokes to a hub. No credential is stored:
// the hub's GitOps engine reaches a spoke with its pods' own role, and a spoke's stack reaches the hub with its deployer's.
//
// It registers nothing; argocd.NewCluster does. A cluster that is not on EKS needs only that.
package fleet
