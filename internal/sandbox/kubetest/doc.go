// Package kubetest gives a test a real Kubernetes API server, with no AWS emulator and no Pulumi.
//
// The garbage collector and the namespace controller run. There is no kubelet, so no pod does.
// A test that needs a stack uses package sandboxtest.
package kubetest
