// Package late puts other resources' Outputs into the plain strings of a component's Spec and Args.
//
// A late setting, such as an ID, an ARN or a tag's value, may be unknown in a preview: what is made from it is then
// shown as unknown, and it is validated in the update. A structural one, such as a name, decides which resources
// exist and must be known. docs/settings-reference.md says which is which. Only credentials may be secret.
//
// A component waits for the Outputs before it declares anything, and depends on their resources. It does not wait
// for those in labels and annotations.
//
// Only the components of this module understand these strings. Give any other resource the Output itself.
package late
