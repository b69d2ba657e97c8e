package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// The GitOps engines.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// AbsentHub is the name of a hub whose Secret is not at hand.
const AbsentHub = "(hub)"

// PlaceholderRepoURL is what a stack with no gitops.repos.addons is rendered with.
const PlaceholderRepoURL = "https://example.com/gitops.repos.addons.git"

// A Cluster is a stack, or a cluster Secret that was given in place of one.
type Cluster struct {
	Stack string
	// File is the stack's file, or the Secret's.
	File string
	// Invalid is set when the settings have Problems. Nothing is then known of the cluster itself.
	Invalid  bool
	Problems []Problem
	// Warnings are the likely mistakes that its project's files show.
	Warnings []Problem
	// Unknown says what the stack's files refer to but do not hold.
	Unknown []string
	// Name, Server and Project are the cluster's in its engine.
	Name, Server, Project string
	// Engine is ArgoCD or Flux, and Mode is standalone, hub or spoke.
	Engine, Mode string
	// Hub is, for a spoke, the Stack of its hub. If no cluster has that Stack, the hub is outside the project.
	Hub string
	bridge.Metadata
	// Addons are the names of the add-ons that are on.
	Addons []string
	// OwnCatalog is that of a stack, with the team's own add-ons. Read it through Catalog.
	OwnCatalog *catalog.Catalog `json:"-"`
	// Placeholders are the published values, such as ARNs and IDs, that were made up because only the cloud knows them.
	Placeholders []string
	// Version is Kubernetes' minor version, such as 1.35. VersionAssumed is set if nothing states it, and it is made up too.
	Version        string
	VersionAssumed bool
	// FromSecret is set for a cluster that is no stack.
	FromSecret bool
	// RootPaths are the files and folders that were first applied to a cluster that is no stack, from the repository's top.
	RootPaths []string
	// RepoURLs are what its Applications call the repository under check, where no remote says so. Each has the folder
	// that is pushed there, which is mostly ".".
	RepoURLs map[string]string
	// Unreached are the files and charts that have Applications, and to which none of the roots that were found leads.
	Unreached []string
	// InRepository is set if its Secret was found in the repository, which need not have every cluster's.
	InRepository bool
	// NoSecret is set for Argo CD's default cluster. The real one may well have a Secret, with labels and annotations.
	NoSecret bool
	// Settings are those of a valid stack, and otherwise nil.
	Settings *Settings
}

// A Problem is a fault in a stack's settings.
type Problem struct {
	origin.Place
	Message string
}

// HoldsPlaceholder reports whether text will be different on the real cluster.
func (c *Cluster) HoldsPlaceholder(text string) bool {
	return slices.ContainsFunc(c.Placeholders, func(value string) bool { return strings.Contains(text, value) })
}

// HasRoot reports whether the cluster has a root of its own. Argo CD renders a spoke from its hub's.
func (c *Cluster) HasRoot() bool { return c.Hub == "" || c.Engine == Flux }

// RootRepo returns the repository that the cluster's root would sync. Its URL is empty if the cluster names none.
func (c *Cluster) RootRepo() bridge.Repo {
	return bridge.Repo{
		URL: c.Annotations["addons_repo_url"], Revision: c.Annotations["addons_repo_revision"],
		Basepath: c.Annotations["addons_repo_basepath"], Path: c.Annotations["addons_repo_path"],
	}.WithDefaults(bridge.AddonsRepo)
}

// AnnotationsWithRepo returns the cluster's annotations as they would be with gitops.repos.addons set.
func (c *Cluster) AnnotationsWithRepo() map[string]string {
	annotations := bridge.Cluster{Repos: map[string]bridge.Repo{bridge.AddonsRepo: {URL: PlaceholderRepoURL}}}.Metadata().Annotations
	maps.Copy(annotations, c.Annotations)
	return annotations
}

// IsParameter reports whether a key is one that Argo CD's cluster generator takes from a cluster's Secret.
func IsParameter(key string) bool {
	return key == "name" || key == "nameNormalized" || key == "server" ||
		strings.HasPrefix(key, "metadata.labels.") || strings.HasPrefix(key, "metadata.annotations.")
}

// Catalog returns the add-ons that the cluster could have.
func (c *Cluster) Catalog() *catalog.Catalog { return cmp.Or(c.OwnCatalog, catalog.Builtin()) }

// AddonByLabel returns the add-on of the cluster's catalog that a label turns on.
func (c *Cluster) AddonByLabel(label string) (catalog.Addon, bool) {
	addon, ok := c.Catalog().Lookup(strings.ReplaceAll(strings.TrimPrefix(label, "enable_"), "_", "-"))
	if !ok || addon.Label() != label {
		return catalog.Addon{}, false
	}
	return addon, true
}

// EnabledAddons returns the names of the add-ons that the cluster's labels turn on.
func (c *Cluster) EnabledAddons() (names []string) {
	for label, value := range c.Labels {
		if addon, ok := c.AddonByLabel(label); ok && value == "true" {
			names = append(names, addon.Name)
		}
	}
	slices.Sort(names)
	return names
}
