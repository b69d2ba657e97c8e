// Package stacks makes a check.Fleet of the stacks of a Pulumi project. It only reads files.
package stacks
