// Package sandbox runs Pulumi programs, through the real engine, against an AWS emulator and real
// Kubernetes API servers on this machine. It is behind `gitops-bridge sandbox`, and behind the
// integration tests, which get one from package sandboxtest.
//
// A sandbox is a folder and a background process. It holds any number of stacks, accounts and
// clusters, and any number of sandboxes can run side by side. Every program that it starts gets an
// environment built from nothing. A Pulumi program that is given as a function, or is the platform's,
// runs in the caller's process: it must reach AWS and Kubernetes only through providers.
//
// An executable that uses this package must call [Main] first.
package sandbox
