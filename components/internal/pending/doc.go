// Package pending carries Outputs through plain strings.
//
// A token is text that stands for an Output. Resolve replaces it with the Output's value or, when a preview does not
// know that, with a stand-in: well-formed text that lets a component declare all its resources. No stand-in leaves
// the program, since whatever holds one is turned into an unknown value on its way out.
//
// The tag late marks the fields that may be unknown, and all that is under them:
//
//	late:"true"           any text will do as a stand-in
//	late:"vpc-%s"         the stand-in has this form, with digits for %s
//	late:"subnet-%s,list" the length of the list may be unknown too
//	late:"lazy"           Resolve leaves the map to Lazy
package pending
