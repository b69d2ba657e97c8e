// Package load goes from a command's flags to what runs. It finds the clusters, in a Pulumi project or else in the
// repository itself, and has them rendered.
//
// check, explain, graph, render and diff all start here, so they agree on what a folder means.
package load
