package platform

import (
	"cmp"
	"maps"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// openAndValidate is validate against from, or the built-in catalog, with the catalogs of the project in dir added.
func (s Spec) openAndValidate(region, dir string, from *catalog.Catalog) (*catalog.Catalog, catalog.Selection, bridge.Problems) {
	from, unread := cmp.Or(from, catalog.Builtin()).WithFolders(dir, s.Catalogs)
	var ps bridge.Problems
	if ps.Nest("catalogs", unread); len(ps) > 0 {
		// An add-on that seems unknown may be in the folder that could not be read.
		s.Addons = maps.Clone(s.Addons)
		maps.DeleteFunc(s.Addons, func(name string, _ catalog.Setting) bool {
			_, known := from.Lookup(name)
			return !known
		})
	}
	selection, found := s.validate(region, from)
	return from, selection, append(ps, found...)
}
