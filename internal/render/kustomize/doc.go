// Package kustomize runs Kustomize, in process, on a repository that is not trusted.
//
// Kustomize would run git for a remote base and fetch any file that is named by a URL, whatever file system it is
// given, and helm for a chart. So each kustomization is screened as it is read: its remote bases and its charts are replaced
// by files, and anything else that reaches beyond the repository stops the build.
package kustomize
