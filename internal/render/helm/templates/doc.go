// Package templates runs a chart's templates with Helm's functions, on a chart that is not trusted.
//
// Helm's own engine parses every file again for each release, and lets a loop run for ever. This one parses a file once,
// counts its work, and gives the same text on every run. A test holds the two engines' output together.
package templates
