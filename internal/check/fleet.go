package check

import (
	"encoding/json"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// The GitOps engines.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// A Fleet is some clusters, what they will run, and what is wrong with that.
type Fleet struct {
	// Clusters are in order of stack.
	Clusters []*Cluster
	Findings []Finding
	// RepoDir is the folder that the paths of local sources and value files start from, or empty if there is none.
	RepoDir string
}

// A Cluster is a stack, or a cluster Secret that was given in place of one.
type Cluster struct {
	Stack string
	// File is the stack's file, or the Secret's.
	File string
	// Invalid is set when the settings have problems. Only Stack and File are then known.
	Invalid bool
	// Name, Server and Project are the cluster's in its engine.
	Name, Server, Project string
	// Engine is ArgoCD or Flux, and Mode is standalone, hub or spoke.
	Engine, Mode string
	// Hub is, for a spoke, the Stack of its hub. If no cluster has that Stack, the hub is outside the project.
	Hub string
	bridge.Metadata
	// Addons are the names of the add-ons that are on.
	Addons []string
	// StandIns are the published values, such as ARNs and IDs, that were made up because only the cloud knows them.
	StandIns []string
	// FromSecret is set for a cluster that has no settings.
	FromSecret bool

	// Applications are in order of name.
	Applications []*Application
	// Unmatched are the ApplicationSets that make nothing for the cluster.
	Unmatched []Unmatched
}

// An Application is an Argo CD Application, or a Kustomization or HelmRelease of Flux.
type Application struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Set is the ApplicationSet that generates it, or the Kustomization that applies it.
	Set string `json:"set,omitempty"`
	Place
	// Addon is the catalog's add-on that it installs, if any.
	Addon string `json:"addon,omitempty"`
	// Namespace is the one that it deploys to.
	Namespace string   `json:"namespace"`
	Sources   []Source `json:"sources"`
	// Images are those that its values, its overrides and its Kustomize output name.
	Images []string `json:"images,omitempty"`
	// Digest changes with the manifests that it deploys from the repository. It is empty if none were built.
	Digest string `json:"digest,omitempty"`
	// Object is the whole object, less the credentials in its URLs.
	Object json.RawMessage `json:"-"`
}

// A Source is a chart, or a folder in Git.
type Source struct {
	RepoURL string `json:"repoURL"`
	Chart   string `json:"chart,omitempty"`
	Path    string `json:"path,omitempty"`
	// Local is set if RepoURL is the repository under check.
	Local bool `json:"local,omitempty"`
	// Revision is a chart's version, or a Git revision.
	Revision string `json:"revision"`
	// ValueFiles are in the order in which Helm reads them: the last wins.
	ValueFiles []ValueFile `json:"valueFiles,omitempty"`
}

// A ValueFile is a file of Helm values that a Source asks for.
type ValueFile struct {
	// Path is from the root of its repository.
	Path  string    `json:"path"`
	State FileState `json:"state"`
}

// FileState says whether a value file applies.
type FileState string

// The states of a value file.
const (
	Found  FileState = "found"
	Absent FileState = "absent"
	// Unknown is the state of a file in a chart, or in a repository that is not at hand.
	Unknown FileState = "unknown"
)

// Unmatched is an ApplicationSet that makes no Application for a cluster.
type Unmatched struct {
	Set string `json:"set"`
	Place
	// Reason names the label that is missing, where one is.
	Reason string `json:"reason"`
}

// Main returns the source that says most about an Application: its first chart, or else its first folder.
func (a *Application) Main() (main Source) {
	for _, source := range a.Sources {
		if source.Chart != "" {
			return source
		}
		if main.Path == "" {
			main = source
		}
	}
	return main
}

// A Group is the clusters that one Argo CD or Flux serves. Names must be unique within it, and only there.
type Group struct {
	// Name is the Stack of the cluster where the engine runs.
	Name string
	// Hub is that cluster, or nil if it is outside the project or its settings are invalid.
	Hub *Cluster
	// Clusters has the hub first.
	Clusters []*Cluster
}

// Groups returns the valid clusters by the engine that serves them. A standalone cluster is a group of one.
func (f *Fleet) Groups() []*Group {
	var groups []*Group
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
				groups, byName[group.Name] = append(groups, group), group
			}
		}
	}
	return groups
}
