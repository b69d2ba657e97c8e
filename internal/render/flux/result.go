package flux

import (
	"errors"
	"io/fs"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// A Result is what a stack's root Kustomization and those under it would apply.
type Result struct {
	Objects []Object
	// Undefined are the variables that have no value and no default. Flux applies nothing of their Kustomization.
	Undefined []Use
	// Retyped are the published variables, without a default, whose text lands as a number, a boolean or null.
	Retyped []Use
	// Errors are the builds that fail.
	Errors []error

	last *pass
}

// Apply builds a stack's root from files that are at no revision, and opens no chart. It is how the tests read what init writes.
func Apply(files fs.FS, stack fluxroot.Cluster) *Result {
	e := &Engine{
		Cluster: &model.Cluster{Cluster: &inventory.Cluster{}}, group: &model.Group{},
		tree: tree{Layout: source.Layout{Repo: &source.Repository{FS: files}}},
	}
	e.useStack(stack)
	e.Render(0)
	r := &Result{last: e.last}
	for _, u := range e.last.units {
		r.Objects, r.Undefined, r.Retyped = append(r.Objects, u.objects...), append(r.Undefined, u.undefined...), append(r.Retyped, u.retyped...)
		for _, unread := range u.Unread {
			if unread.Cause == model.Fails {
				r.Errors = append(r.Errors, errors.New(unread.Reason))
			}
		}
	}
	return r
}

// Values returns what helm-controller would give a HelmRelease's chart. It fails where that cannot be known.
func (r *Result) Values(release Object) (map[string]any, error) {
	spec, err := specOf[releaseSpec](release)
	if err != nil {
		return nil, err
	}
	given, err := r.last.valuesOf(release, spec)
	if err == nil && len(given.unknown) > 0 {
		err = given.unknown[0]
	}
	return given.values, err
}
