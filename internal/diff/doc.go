// Package diff says what a fleet's files change, cluster by cluster, since a Git revision.
//
// It loads both sides as check would, the old one from Git's objects, and compares the metadata, the cloud resources
// and the objects of each unit. Git is only read from.
package diff
