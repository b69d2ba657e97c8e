package argo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SetSpec is the spec of an ApplicationSet.
type SetSpec struct {
	Generators        []Generator `json:"generators"`
	Template          Template    `json:"template"`
	TemplatePatch     *string     `json:"templatePatch,omitempty"`
	GoTemplate        bool        `json:"goTemplate,omitempty"`
	GoTemplateOptions []string    `json:"goTemplateOptions,omitempty"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion,omitempty"`
		ApplicationsSync            string `json:"applicationsSync,omitempty"`
	} `json:"syncPolicy,omitzero"`

	// These have no part in rendering.
	ApplyNestedSelectors         bool `json:"applyNestedSelectors,omitempty"`
	IgnoreApplicationDifferences any  `json:"ignoreApplicationDifferences,omitempty"`
	PreservedFields              any  `json:"preservedFields,omitempty"`
	Strategy                     any  `json:"strategy,omitempty"`
}

// Template is what each Application is made from.
type Template struct {
	Metadata struct {
		Name        string            `json:"name,omitempty"`
		Namespace   string            `json:"namespace,omitempty"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
		Finalizers  []string          `json:"finalizers,omitempty"`
	} `json:"metadata"`
	Spec Spec `json:"spec"`
}

// Generator is an entry of a list of generators, at any depth.
type Generator struct {
	List     *List                 `json:"list,omitempty"`
	Clusters *Clusters             `json:"clusters,omitempty"`
	Git      *Git                  `json:"git,omitempty"`
	Matrix   *Matrix               `json:"matrix,omitempty"`
	Merge    *Merge                `json:"merge,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// These ask a server.
	SCMProvider             *runtime.RawExtension `json:"scmProvider,omitempty"`
	ClusterDecisionResource *runtime.RawExtension `json:"clusterDecisionResource,omitempty"`
	PullRequest             *runtime.RawExtension `json:"pullRequest,omitempty"`
	Plugin                  *runtime.RawExtension `json:"plugin,omitempty"`
}

// List generates the parameters that it holds.
type List struct {
	Elements     []runtime.RawExtension `json:"elements,omitempty"`
	ElementsYAML string                 `json:"elementsYaml,omitempty"`
	Template     *Template              `json:"template,omitempty"`
}

// Clusters generates parameters from cluster Secrets.
type Clusters struct {
	Selector metav1.LabelSelector `json:"selector,omitzero"`
	Values   map[string]string    `json:"values,omitempty"`
	FlatList bool                 `json:"flatList,omitempty"`
	Template *Template            `json:"template,omitempty"`
}

// Git generates parameters from the folders or the files of a repository.
type Git struct {
	RepoURL             string            `json:"repoURL"`
	Revision            string            `json:"revision"`
	Directories         []Pattern         `json:"directories,omitempty"`
	Files               []Pattern         `json:"files,omitempty"`
	PathParamPrefix     string            `json:"pathParamPrefix,omitempty"`
	Values              map[string]string `json:"values,omitempty"`
	RequeueAfterSeconds int64             `json:"requeueAfterSeconds,omitempty"`
	Template            *Template         `json:"template,omitempty"`
}

// Pattern takes in, or leaves out, paths of a repository.
type Pattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude,omitempty"`
}

// Matrix generates every pair from two generators.
type Matrix struct {
	Generators []Generator `json:"generators"`
	Template   *Template   `json:"template,omitempty"`
}

// Merge lays later generators over the first.
type Merge struct {
	Generators []Generator `json:"generators"`
	MergeKeys  []string    `json:"mergeKeys"`
	Template   *Template   `json:"template,omitempty"`
}
