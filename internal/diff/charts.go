package diff

import (
	"maps"
	"slices"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// renderChanged renders the charts that may give other objects than before, and leaves the rest pending on both sides.
func (c *comparison) renderChanged(stacks []string) {
	c.renderUnless(stacks, func(before, after *model.Unit) bool {
		return before.Inputs == after.Inputs && len(before.Pending) == len(after.Pending) && stackOf(before.Target) == stackOf(after.Target)
	})
	// A chart can also ask which APIs its cluster has, so a new CRD may give any of them more objects.
	sameCRDs := map[string]bool{"": true}
	c.renderUnless(stacks, func(_, after *model.Unit) bool {
		target := stackOf(after.Target)
		if _, known := sameCRDs[target]; !known {
			sameCRDs[target] = maps.Equal(crdsOf(c.then.clusters[target]), crdsOf(after.Target))
		}
		return sameCRDs[target]
	})
}

// renderUnless renders the units of some stacks, but for those that are on both sides and the same.
func (c *comparison) renderUnless(stacks []string, same func(before, after *model.Unit) bool) {
	var units []*model.Unit
	for _, stack := range stacks {
		for id, before := range c.then.units[stack] {
			if after := c.now.units[stack][id]; after == nil {
				units = append(units, before)
			} else if !same(before, after) {
				units = append(units, before, after)
			}
		}
		for id, after := range c.now.units[stack] {
			if c.then.units[stack][id] == nil {
				units = append(units, after)
			}
		}
	}
	render.Complete(units)
}

func stackOf(c *model.Cluster) string {
	if c == nil {
		return ""
	}
	return c.Stack
}

func crdsOf(c *model.Cluster) map[unique.Handle[string]]bool {
	crds := map[unique.Handle[string]]bool{}
	if c == nil {
		return crds
	}
	for _, u := range slices.Concat(c.Roots, c.Deployed) {
		for _, object := range u.Objects {
			if object.Kind == "CustomResourceDefinition" {
				crds[object.JSON] = true
			}
		}
	}
	return crds
}
