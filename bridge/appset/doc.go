// Package appset renders ApplicationSets as Argo CD 3.2 does, with no cluster and no network, and says why: which
// selector kept a cluster out, which key a template read in vain, and which pasted value YAML will misread.
//
// [Load] or [Read] finds the sets. A [Renderer] stands for one Argo CD with its registered clusters.
//
// The cluster, list, Git, matrix and merge generators are evaluated. Generators that ask a server, and functions
// that depend on the clock or on chance, give a [Problem] of the kind [NotChecked]. Input is not trusted: it cannot
// read outside its repository, and past the limits in docs/rendering.md it is refused.
//
// It does not validate Applications or build their manifests.
package appset
