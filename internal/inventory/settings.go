package inventory

import (
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

// Settings are those of a stack that rules look at, and that it does not publish.
type Settings struct {
	Policy Policy
	// Repos are the entries of gitops.repos.
	Repos []Repo
	// RoleNames are the keys of roles, in order.
	RoleNames []string
	// HasOwnCode is set if the project's program may declare more than the built-in one, which is all that runs offline.
	HasOwnCode bool
	// Infrastructure is nil unless the stack builds the cluster, and so knows all that is beneath the engine.
	Infrastructure *Infrastructure
	// ArgoCD has the entries of argocd-cm and argocd-cmd-params-cm that the stack's values set. It is nil unless the
	// stack installs Argo CD, and those entries tell how that is configured.
	ArgoCD map[string]string
	// Namespaces are the only ones that Argo CD manages, if there are any. It then manages nothing cluster-wide, unless
	// ClusterResources is set.
	Namespaces       []string
	ClusterResources bool
	// Locate returns where a setting is written. For one that is not, it is the nearest section in the stack's file.
	Locate func(setting string) origin.Place `json:"-"`
}

// Infrastructure is what a cluster has before its engine syncs anything.
type Infrastructure struct {
	Nodes scheduling.Nodes
	// NodeVersions has, by name, the Kubernetes version of each node group that is pinned to one.
	NodeVersions map[string]string
	// APIGroups are those whose CRDs come with EKS and its add-ons.
	APIGroups []string
	// MayHaveMoreAPIs is set if something is installed whose CRDs are not known.
	MayHaveMoreAPIs bool
}

// A Repo is a Git repository that a stack names.
type Repo struct {
	Name, URL, Revision string
	// DefaultRevision is set if no file gives the revision.
	DefaultRevision bool
}

// A Policy says how a stack is judged.
type Policy struct {
	Production bool
	// Severity is by the rule's name, and Exceptions by their own.
	Severity     map[string]string
	Exceptions   map[string]Exception
	RequiredTags []string
	// DefaultTags are those that the AWS provider adds to every resource.
	DefaultTags map[string]string
}

// An Exception lets something break a rule.
type Exception struct {
	Rule, Subject, Reason string
	// Layer is the layer of settings that has it, and Inherited is set unless that is the stack's own file.
	Layer     string
	Inherited bool
}

// A Program is what a stack's Pulumi program does in an empty account.
type Program struct {
	Resources []Resource
	Warnings  []ProgramWarning
	// Err is why it fails, if it does.
	Err error
}

// A ProgramWarning is about a setting. Rule is the one that finds the same, if any does.
type ProgramWarning struct{ Setting, Message, Rule string }

// A Resource is a Pulumi resource. Its inputs are plain values, and nil where they are not known yet.
type Resource struct {
	Type, Name string
	Inputs     map[string]any
}
