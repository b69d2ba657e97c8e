// Package parts holds what `gitops-bridge init --with` adds to a platform repository.
//
// A part is one folder under folders: part.yaml says what it needs, and files is laid over the repository's root.
// No part has a file of the base tree or of another part, so any of them can be added later without changing one.
package parts
