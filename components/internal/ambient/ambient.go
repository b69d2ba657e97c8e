// Package ambient holds the environment in which a component runs other programs, such as a kubeconfig's token command.
package ambient

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type contextKey struct{}

// With returns a context whose programs get env and nothing of this process's environment.
func With(ctx *pulumi.Context, env []string) *pulumi.Context {
	return ctx.WithValue(contextKey{}, env)
}

// Argv returns the command line that runs a program in the context's environment, with more variables, each as NAME=VALUE.
// The caller puts those in the process's environment too: by default they stay off the command line, which others can read.
func Argv(ctx *pulumi.Context, more []string, name string, args ...string) []string {
	env, set := ctx.Value(contextKey{}).([]string)
	if !set {
		return append([]string{name}, args...)
	}
	return slices.Concat([]string{"/usr/bin/env", "-i"}, env, more, []string{name}, args)
}
