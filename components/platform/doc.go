// Package platform composes the other components into one cluster with its bridge, from one Spec.
//
// Program is the whole Pulumi program. To add resources of your own, call Settings and New instead. For another
// arrangement, such as a cluster without Argo CD, use the components directly.
package platform
