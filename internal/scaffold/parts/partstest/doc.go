// Package partstest shows a test what Argo CD would apply from a repository that has every part, with only Go.
//
// It knows just the generators that the parts and the sample workload use.
package partstest
