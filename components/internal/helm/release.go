// Package helm declares Helm releases.
//
// The Kubernetes SDK's own helm/v3 imports every API group that Kubernetes ever had, which is
// 30 MB of source for each of our importers to compile and link.
package helm

import (
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/utilities"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// ReleaseArgs are those inputs of kubernetes:helm.sh/v3:Release that we use.
type ReleaseArgs struct {
	Name, Namespace, Chart string
	// Version and Repository may be empty.
	Version, Repository string
	Values              pulumi.MapInput
	// Description may be nil.
	Description pulumi.StringInput
	// Timeout is in seconds.
	Timeout int
}

// NewRelease registers the resource as the SDK's helm/v3.NewRelease does.
func NewRelease(ctx *pulumi.Context, name string, args ReleaseArgs, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	inputs := pulumi.Map{
		"name":      pulumi.String(args.Name),
		"namespace": pulumi.String(args.Namespace),
		"chart":     pulumi.String(args.Chart),
		"values":    args.Values,
		"timeout":   pulumi.Int(args.Timeout),
		"compat":    pulumi.String("true"),
	}
	if args.Description != nil {
		inputs["description"] = args.Description
	}
	if args.Version != "" {
		inputs["version"] = pulumi.String(args.Version)
	}
	if args.Repository != "" {
		inputs["repositoryOpts"] = pulumi.StringMap{"repo": pulumi.String(args.Repository)}
	}
	var release struct{ pulumi.CustomResourceState }
	err := ctx.RegisterResource("kubernetes:helm.sh/v3:Release", name, inputs, &release, utilities.PkgResourceDefaultOpts(opts)...)
	return &release, err
}
