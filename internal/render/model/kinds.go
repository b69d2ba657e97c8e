package model

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// engineKinds has, by group, the kinds that decide what an engine deploys.
var engineKinds = map[string][]string{
	"argoproj.io":                 {Application, "ApplicationSet", "AppProject"},
	"kustomize.toolkit.fluxcd.io": {Kustomization},
	"helm.toolkit.fluxcd.io":      {HelmRelease},
	"source.toolkit.fluxcd.io":    {"Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository"},
}

// Meant returns the group and kind of Argo CD's or Flux's that the object's own are a slip for, if they are.
func (o Object) Meant() (group, kind string, slip bool) {
	own := o.Group()
	if kinds := engineKinds[own]; kinds != nil {
		kind, slip = spelling.Nearest(o.Kind, kinds)
		return own, kind, slip && kind != o.Kind
	}
	for group, kinds := range engineKinds {
		if slices.Contains(kinds, o.Kind) {
			_, slip = spelling.Nearest(own, []string{group})
			return group, o.Kind, slip
		}
	}
	return "", "", false
}
