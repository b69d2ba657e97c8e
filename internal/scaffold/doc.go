// Package scaffold writes a new platform repository: a Pulumi project, and a GitOps tree generated from the catalog.
//
// What it writes belongs to the user from then on. It never changes a file that exists, so it is no way to upgrade one.
package scaffold
