package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

// catalogOf returns the catalog of a stack whose settings were checked. Stacks with the same folders share one.
func (p *Project) catalogOf(folders []string) *catalog.Catalog {
	return memo.Get(&p.catalogs, strings.Join(folders, "\x00"), func() *catalog.Catalog {
		opened, _ := catalog.Builtin().WithFolders(p.CatalogsFrom, folders) // The check has reported its problems.
		return opened
	})
}

// Catalog returns the built-in add-ons, with those of the catalogs that the stacks name; with no stack given, all do.
// A stack's other settings need not be valid.
func (p *Project) Catalog(stacks ...string) (*catalog.Catalog, error) {
	opened, unread := catalog.Builtin().WithFolders(p.CatalogsFrom, p.CatalogFolders(stacks...))
	var problems bridge.Problems
	problems.Nest("catalogs", unread)
	return opened, problems.Err()
}

// Decode returns a stack's layered settings, unchecked, and without those that cannot be read.
func (p *Project) Decode(stack string) (spec platform.Spec, err error) {
	s, _, err := p.read(ShortName(stack))
	if err == nil {
		stackconfig.Decode(s.Config, &spec)
	}
	return spec, err
}

// CatalogFolders returns the entries of catalogs of those stacks, or of all, each once. It opens none of them.
func (p *Project) CatalogFolders(stacks ...string) (folders []string) {
	if len(stacks) == 0 {
		stacks = slices.Sorted(maps.Keys(p.StackFiles))
	}
	for _, name := range stacks {
		spec, _ := p.Decode(name) // The error is reported when the stack is loaded.
		for _, folder := range spec.Catalogs {
			if !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
