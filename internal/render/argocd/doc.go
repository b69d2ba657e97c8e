// Package argocd works out what an Argo CD would deploy. It starts from what was first applied, and follows Applications
// and ApplicationSets, however they are made, until only plain objects are left.
package argocd
