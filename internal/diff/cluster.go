package diff

import (
	"cmp"
	"slices"
)

func (c *comparison) cluster(stack string) Cluster {
	then, now := c.then, c.now
	d := Cluster{Stack: stack, Change: Changed, Metadata: []Field{}, Resources: []Item{}, Applications: []Item{}, Notes: []string{}, Refused: []string{}}
	d.Name = cmp.Or(now.clusters[stack], then.clusters[stack]).Name
	switch {
	case now.invalid(stack):
		d.Change, d.invalidNow, d.Notes = NotCompared, true, []string{"Its settings have problems; run `gitops-bridge check`."}
		return d
	case now.clusters[stack] == nil:
		if d.Change = Removed; !then.clusters[stack].FromSecret {
			d.Notes = []string{"Its file is gone. That destroys nothing: run `pulumi destroy` while the file is still there."}
		}
	case then.invalid(stack):
		d.Change, d.Notes = NotCompared, []string{"Its settings were invalid at the revision, so there is nothing to compare them with."}
		return d
	case then.clusters[stack] == nil:
		d.Change = Added
	}
	d.Metadata = compareValues(then.metadata(stack), now.metadata(stack), plain)
	if !c.sameSettings(stack) || !c.sameSettings(now.hub(stack)) {
		c.resources(&d)
	}
	if then.invalid(then.hub(stack)) || now.invalid(now.hub(stack)) {
		d.Notes = append(d.Notes, "Its Applications are not compared, since its hub's settings are invalid on one side.")
	} else if !c.lacksRepo {
		d.Applications = c.units(stack)
	}
	return d
}

func (s *side) metadata(stack string) map[string]any {
	v := map[string]any{}
	if c := s.clusters[stack]; c != nil {
		for prefix, entries := range map[string]map[string]string{"labels.": c.Labels, "annotations.": c.Annotations} {
			for key, value := range entries {
				v[prefix+key] = value
			}
		}
		for key, value := range map[string]string{"name": c.Name, "server": c.Server, "project": c.Project, "engine": c.Engine, "mode": c.Mode, "hub": c.Hub} {
			if value != "" {
				v[key] = value
			}
		}
	}
	return v
}

type identity struct{ kind, name string }

// compareItems puts the removed first, then the changed, then the added.
func compareItems(a, b Item) int {
	return cmp.Or(cmp.Compare(b.Change, a.Change), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

func sortItems(items []Item) []Item {
	slices.SortStableFunc(items, compareItems)
	return items
}
