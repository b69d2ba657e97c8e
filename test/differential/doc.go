// Package differential holds our rendering against Argo CD's own code: its tests compare their Applications and
// objects, and its benchmark their speed.
//
// Argo CD runs as a separate program, the oracle, which reads a [Request] and writes a [Response] in JSON.
package differential
