// Package provider serves the components as the Pulumi package gitops-bridge, for YAML and other languages.
//
// It adds no rule of its own. Inputs are turned into the config that a stack would have, and decoded and validated
// by the code that the Go program runs. What a preview does not know goes in as a token of package late.
package provider
