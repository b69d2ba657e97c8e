// Package kubetest gives a test a real Kubernetes API server, with no AWS emulator and no Pulumi.
//
// The scheduler and the sandbox's controllers run. There is no node, unless the test starts package dataplane.
// A test that needs a stack uses package sandboxtest.
package kubetest
