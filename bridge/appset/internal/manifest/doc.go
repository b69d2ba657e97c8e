// Package manifest reads YAML and JSON as Kubernetes does, within limits, and remembers the line of each value.
package manifest
