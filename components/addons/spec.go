package addons

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// Spec turns add-ons on and off, by name. Each takes true, false or its options.
type Spec map[string]catalog.Setting

// Validate reports what is wrong with s against the built-in catalog, for a cluster in region. An empty region skips
// the checks that need one.
func (s Spec) Validate(region string) bridge.Problems {
	_, problems := s.Select(nil, region, "")
	return problems
}

// Select is Validate for any catalog and any namespace of the GitOps engine, where nil and "" mean the defaults. It
// also returns what s turns on, and so the keys that will be published.
func (s Spec) Select(from *catalog.Catalog, region, engineNamespace string) (catalog.Selection, bridge.Problems) {
	if from == nil {
		from = catalog.Builtin()
	}
	scope := catalog.Scope{EngineNamespace: engineNamespace}
	if region != "" {
		scope.Partition = bridge.Partition(region)
	}
	fitter := placeholderFitter{partition: bridge.Partition(region)}
	selection, problems := from.Select(fitter.settings(s, from), scope)
	return selection, append(fitter.problems, problems...)
}
