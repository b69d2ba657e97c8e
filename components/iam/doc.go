// Package iam gives Kubernetes service accounts an IAM role, by IRSA or by EKS Pod Identity.
//
// The role trusts exactly the named service accounts of one cluster, and can do nothing until it is given
// policies. The package does not create the service account: GitOps does, from the published ARN.
package iam
