// Package dataplane plays a cluster's nodes. It registers them, and reports on their pods as their kubelets would if
// every container started at once and never failed. It runs no container.
package dataplane
