// Package oidc registers a cluster's OIDC issuer with IAM, which IRSA needs.
//
// An account holds one provider for each issuer, so do not use it for a cluster that has one already.
package oidc
