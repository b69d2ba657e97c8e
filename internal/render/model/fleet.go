package model

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// A Fleet is some clusters, and what they will run.
type Fleet struct {
	// Clusters are in order of stack.
	Clusters []*Cluster
	// Groups has the valid clusters by the engine that serves them. A standalone cluster is a group of one. A spoke
	// to which its hub deploys Applications is also the Hub of a group of its own.
	Groups []*Group
	// GivenDir is the folder that was read, and RepoDir the one that the paths of local sources and value files start
	// from. They are empty if there is none.
	GivenDir, RepoDir string
	// Gaps are those of the repository, whichever cluster reads it.
	Gaps
	// RequestedFiles are the paths of the value files that units ask for, whether or not they are there.
	RequestedFiles map[string]bool
	// UnusedFiles have the paths of the value files that nothing would read, even with every add-on on. There are none
	// while something that was not rendered may read any file.
	UnusedFiles []Field
}

// A Group is the clusters that one Argo CD or Flux serves. Names must be unique within it, and only there.
type Group struct {
	// Name is the Stack of the cluster where the engine runs.
	Name string
	// Hub is that cluster, or nil if it is outside the project or its settings are invalid.
	Hub *Cluster
	// Clusters has the hub first.
	Clusters []*Cluster
	// Sets are the ApplicationSets that follow from its root.
	Sets []Set
	// Units are those of all its clusters, in the order in which they were made.
	Units []*Unit
}

// A Set is an ApplicationSet. Its Namespace is empty where its manifest has none.
type Set struct {
	Name, Namespace string
	origin.Place
}

// A Cluster is one of the inventory, and what it will run.
type Cluster struct {
	*inventory.Cluster
	// Units are those that are made for it, in order of name, and Deployed those whose destination it is.
	Units, Deployed []*Unit
	// Roots stand for what was first applied to a cluster where Argo CD runs, and have those manifests as their objects.
	// A hub that is not at hand has its root here too, on its first spoke and with no Target.
	// They are in neither Units nor Deployed. Flux's root is one of Units.
	Roots []*Unit
	// Unmatched are the ApplicationSets and Flux components that make nothing for it.
	Unmatched []Unmatched
	// Selection is nil unless rendering got far enough to tell what the cluster does not get.
	Selection *Selection
	// Gaps are those that belong to none of Units.
	Gaps
}

// AllUnits returns the cluster's roots and the units that are made for it.
func (c *Cluster) AllUnits() []*Unit { return slices.Concat(c.Roots, c.Units) }

// A Selection says which of a cluster's labels make something run.
type Selection struct {
	// Selected are the labels that something which matches the cluster asks for.
	Selected map[string]bool
	// NearMisses has, by label, a set that asks for the label but for something else too.
	NearMisses map[string]Unmatched
	// Open is set if something that was not rendered may select any label, and Partial if what was given as the
	// repository may not be all of it.
	Open, Partial bool
	// HowToSelect says what would make the engine select a label.
	HowToSelect func(label string) string `json:"-"`
}

// Unmatched is an ApplicationSet, or a Flux component, that makes no unit for a cluster.
type Unmatched struct {
	Set string `json:"set"`
	origin.Place
	// Reason names the label that is missing, where one is.
	Reason string `json:"reason"`
	// Off is set if it is for an add-on that is not turned on.
	Off bool `json:"off,omitempty"`
}

// NewFleet returns a fleet of which nothing is rendered yet.
func NewFleet(clusters []*inventory.Cluster) *Fleet {
	f := &Fleet{}
	for _, c := range clusters {
		f.Clusters = append(f.Clusters, &Cluster{Cluster: c})
	}
	byName := map[string]*Group{}
	for _, spokes := range []bool{false, true} {
		for _, c := range f.Clusters {
			if c.Invalid || (c.Hub != "") != spokes {
				continue
			}
			group := byName[c.Hub]
			switch {
			case !spokes:
				group = &Group{Name: c.Stack, Hub: c}
			case group == nil:
				group = &Group{Name: c.Hub}
			}
			if group.Clusters = append(group.Clusters, c); len(group.Clusters) == 1 {
				f.Groups, byName[group.Name] = append(f.Groups, group), group
			}
		}
	}
	return f
}
