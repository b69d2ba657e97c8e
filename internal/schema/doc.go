// Package schema writes, from the Spec types and the catalog, the three files that describe the settings: the
// plugin's Pulumi schema, a JSON Schema for editors, and the reference page.
//
// It reads the fields' comments from source, so it works only in a checkout.
package schema

//go:generate go test -run ^TestCommittedFilesAreFresh$ . -update
