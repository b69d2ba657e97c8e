// Package tools provides the programs that the sandbox runs.
//
// The Pulumi CLI and its plugins are the user's own if those are new enough, else official
// downloads, else built from the pin files in pins. Argo CD is always built, and the rest comes
// from conda-forge. What is fetched or built lands in the user's cache folder, once.
//
// A file in pins has the suffix .pin because a module's zip leaves out any folder with a go.mod.
// To change a pin, copy its folder without the suffixes, use go get or npm there, and copy it back.
package tools
