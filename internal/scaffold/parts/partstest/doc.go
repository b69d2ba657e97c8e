// Package partstest shows a test what Argo CD would apply from a repository that has every part, with only Go.
package partstest
