// Package status holds the live cluster against what a stack last published.
//
// All that it needs is in the stack's state: the objects as they were written, and the kubeconfig of the provider
// that wrote each. So it reads no settings, finds a spoke's Secret on its hub, and never uses the current kubectl context.
package status
