package model

import "slices"

// Coverage says how much of a fleet was read.
type Coverage struct {
	// Units counts the roots too. Rendered are those that were read down to their objects, and Objects are all that were read.
	Units    int `json:"units"`
	Rendered int `json:"rendered"`
	Objects  int `json:"objects"`
	// NotFetched, Failing and Offline divide the other units by what would get them: a download, a fix, or nothing.
	NotFetched int `json:"notFetched"`
	Failing    int `json:"failing"`
	Offline    int `json:"offline"`
	// UnreadManifests counts the roots' folders and the manifests that were not read, and that may make more units.
	UnreadManifests int `json:"unreadManifests"`
	// InvalidStacks counts those of which nothing is known, since their settings have problems.
	InvalidStacks int `json:"invalidStacks"`
}

// Complete reports whether all was read.
func (c Coverage) Complete() bool {
	return c.Rendered == c.Units && c.UnreadManifests+c.InvalidStacks == 0
}

// CoverageOf returns the coverage of some clusters, less what their repository lacks as a whole.
func CoverageOf(clusters ...*Cluster) Coverage { return coverage(nil, clusters) }

// Coverage returns that of one of a fleet's clusters or, for nil, of all.
func (f *Fleet) Coverage(chosen *Cluster) Coverage {
	if chosen != nil {
		return coverage([]*Gaps{&f.Gaps}, []*Cluster{chosen})
	}
	return coverage([]*Gaps{&f.Gaps}, f.Clusters)
}

func coverage(outsideUnits []*Gaps, clusters []*Cluster) (c Coverage) {
	for _, cluster := range clusters {
		if outsideUnits = append(outsideUnits, &cluster.Gaps); cluster.Invalid {
			c.InvalidStacks++
		}
		for _, u := range cluster.AllUnits() {
			c.add(u)
		}
	}
	// Many clusters meet the same fault.
	places := map[string]bool{}
	for _, gaps := range outsideUnits {
		for _, unread := range gaps.Unread {
			if unread.Cause != Suspect {
				places[unread.Where()] = true
			}
		}
		for _, missing := range gaps.MissingKeys {
			if missing.Cause != Suspect {
				places[missing.Where()] = true
			}
		}
	}
	c.UnreadManifests = len(places)
	return c
}

func (c *Coverage) add(u *Unit) {
	has := func(cause Cause) bool {
		return slices.ContainsFunc(u.Unread, func(unread Unread) bool { return unread.Cause == cause })
	}
	c.Units, c.Objects = c.Units+1, c.Objects+len(u.Objects)
	switch {
	case u.Rendered():
		c.Rendered++
	case u.Broken || has(Fails):
		c.Failing++
	case has(NotFetched):
		c.NotFetched++
	default:
		c.Offline++
	}
}
