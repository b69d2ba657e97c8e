// Package awsplugin stands in for Pulumi's aws plugin where that cannot be downloaded.
//
// pulumi-aws wraps Terraform's AWS provider, and so does Pulumi's dynamic bridge. This plugin starts
// the bridge on that provider and forwards each call, so validation, diffs and API calls are the
// real ones. It puts back what pulumi-aws adds: its tokens, a few property names, and its rules for
// when a resource is deleted before it is replaced.
package awsplugin
