package model

import (
	"cmp"
	"maps"
	"slices"
)

// Coverage says how much of a fleet was read.
type Coverage struct {
	// Units counts the roots too. Rendered are those that were read down to their objects, and Objects are all that were read.
	Units    int `json:"units"`
	Rendered int `json:"rendered"`
	Objects  int `json:"objects"`
	// Skipped are the units that diff had no need to render.
	Skipped int `json:"skipped,omitempty"`
	// NotFetched, Failing and Offline divide the other units by what would get them: a download, a fix, or nothing.
	NotFetched int `json:"notFetched"`
	Failing    int `json:"failing"`
	Offline    int `json:"offline"`
	// UnreadManifests counts those that belong to no unit, were not read, and may make more units.
	UnreadManifests int `json:"unreadManifests"`
	// InvalidStacks counts those of which nothing is known, since their settings have problems.
	InvalidStacks int `json:"invalidStacks"`
	// NoRepository is set if some of the GitOps repository, or all of it, was not given.
	NoRepository bool `json:"noRepository,omitempty"`
	// NoSecrets is set if ApplicationSets select clusters of which no Secret was given.
	NoSecrets bool `json:"noClusterSecrets,omitempty"`
}

// Complete reports whether nothing was left unread.
func (c Coverage) Complete() bool {
	return c.Rendered+c.Skipped == c.Units && c.UnreadManifests+c.InvalidStacks == 0 && !c.NoRepository && !c.NoSecrets
}

// only returns the fleet of one of f's clusters or, for nil, f.
func (f *Fleet) only(chosen *Cluster) *Fleet {
	if chosen == nil {
		return f
	}
	return &Fleet{Clusters: []*Cluster{chosen}, Gaps: f.Gaps}
}

// Coverage returns that of one of a fleet's clusters or, for nil, of all.
func (f *Fleet) Coverage(chosen *Cluster) (c Coverage) {
	// Many clusters meet the same fault.
	manifests := map[string]bool{}
	for scope, gaps := range f.only(chosen).AllGaps {
		if scope.Unit != nil {
			c.add(scope.Unit)
			continue
		}
		if scope.Cluster != nil && scope.Cluster.Invalid {
			c.InvalidStacks++
		}
		for _, unread := range gaps.Losses() {
			switch unread.Needs {
			case Repository:
				c.NoRepository = true
			case ClusterSecrets:
				c.NoSecrets = true
			default:
				manifests[unread.Where()] = true
			}
		}
	}
	// With no valid settings, it is not known where to look.
	c.UnreadManifests, c.NoRepository = len(manifests), c.NoRepository && c.InvalidStacks < len(f.only(chosen).Clusters)
	return c
}

func (c *Coverage) add(u *Unit) {
	losses := Gaps{Unread: u.Losses()}
	c.Units, c.Objects = c.Units+1, c.Objects+len(u.Objects)
	switch {
	case u.Broken || losses.Has(Fails):
		c.Failing++
	case u.Rendered() && len(u.Pending) > 0:
		c.Skipped++
	case u.Rendered():
		c.Rendered++
	case losses.Has(NotFetched):
		c.NotFetched++
	default:
		c.Offline++
	}
}

// Losses returns the gaps for which something was not read, as opposed to those that only look wrong.
func (g *Gaps) Losses() (losses []Unread) {
	for _, unread := range g.Unread {
		if unread.Cause != Suspect && unread.Cause != Assumed {
			losses = append(losses, unread)
		}
	}
	for _, missing := range g.MissingKeys {
		if missing.Cause != Suspect {
			losses = append(losses, Unread{Step: ReadManifest, Cause: missing.Cause, Place: missing.Place, Reason: "nothing gives the key " + missing.Key})
		}
	}
	return losses
}

// AllLosses returns those of one of a fleet's clusters or, for nil, of all: each once, in order of place.
func (f *Fleet) AllLosses(chosen *Cluster) []Unread {
	distinct := map[Unread]bool{}
	for _, gaps := range f.only(chosen).AllGaps {
		for _, loss := range gaps.Losses() {
			distinct[loss] = true
		}
	}
	return slices.SortedFunc(maps.Keys(distinct), func(a, b Unread) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
}

// String returns where the gap is, and its reason.
func (u Unread) String() string {
	if u.File == "" {
		return u.Reason
	}
	return u.Where() + ": " + u.Reason
}
