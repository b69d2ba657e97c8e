// Package argo has the shapes of Argo CD's ApplicationSet and Application, whose own Go types would bring all of
// Kubernetes with them.
//
// Pointers and omitempty decide how templates merge and what is written out, so they follow Argo CD's wire format.
// A field without omitempty is required, unless it is tagged optional.
package argo
