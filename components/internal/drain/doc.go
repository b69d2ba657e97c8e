// Package drain empties a cluster of what would outlive it in AWS, just before Pulumi deletes it.
//
// Load balancers and Karpenter's instances are made by controllers, so Pulumi knows nothing of them, and only
// those controllers can remove them. The work runs in a delete hook. By then the program has ended and may
// not call a provider, so the package speaks to the API server itself, and to EC2 through the aws command.
package drain
