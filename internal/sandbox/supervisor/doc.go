// Package supervisor is the background process of a sandbox. It serves the emulator, and runs moto,
// a control plane and a data plane for each EKS cluster, and Argo CD beside those that ask for it.
//
// It finds its programs on PATH and passes its own environment on, so whoever starts it decides
// what they can reach. All that it holds is disposable: it is stopped by killing its session.
package supervisor
