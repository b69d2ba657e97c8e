package argo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Application is an Application without its status.
type Application struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta     `json:"metadata"`
	Spec            Spec                  `json:"spec"`
	Operation       *runtime.RawExtension `json:"operation,omitempty"`
}

// Spec is the spec of an Application.
type Spec struct {
	Project              string       `json:"project"`
	Destination          Destination  `json:"destination"`
	Source               *Source      `json:"source,omitempty"`
	Sources              []Source     `json:"sources,omitempty"`
	SourceHydrator       *hydrator    `json:"sourceHydrator,omitempty"`
	SyncPolicy           *syncPolicy  `json:"syncPolicy,omitempty"`
	IgnoreDifferences    []difference `json:"ignoreDifferences,omitempty"`
	Info                 []namedValue `json:"info,omitempty"`
	RevisionHistoryLimit *int64       `json:"revisionHistoryLimit,omitempty"`
}

// Destination is where an Application is deployed.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

type namedValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type hydrator struct {
	DrySource struct {
		RepoURL        string `json:"repoURL"`
		TargetRevision string `json:"targetRevision"`
		Path           string `json:"path"`
	} `json:"drySource"`
	SyncSource struct {
		TargetBranch string `json:"targetBranch"`
		Path         string `json:"path"`
	} `json:"syncSource"`
	HydrateTo *struct {
		TargetBranch string `json:"targetBranch"`
	} `json:"hydrateTo,omitempty"`
}

type syncPolicy struct {
	Automated *struct {
		Enabled    *bool `json:"enabled,omitempty"`
		Prune      bool  `json:"prune,omitempty"`
		SelfHeal   bool  `json:"selfHeal,omitempty"`
		AllowEmpty bool  `json:"allowEmpty,omitempty"`
	} `json:"automated,omitempty"`
	SyncOptions []string `json:"syncOptions,omitempty"`
	Retry       *struct {
		Limit   int64 `json:"limit,omitempty"`
		Refresh bool  `json:"refresh,omitempty"`
		Backoff *struct {
			Duration    string `json:"duration,omitempty"`
			Factor      *int64 `json:"factor,omitempty"`
			MaxDuration string `json:"maxDuration,omitempty"`
		} `json:"backoff,omitempty"`
	} `json:"retry,omitempty"`
	ManagedNamespaceMetadata *struct {
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"managedNamespaceMetadata,omitempty"`
}

type difference struct {
	Group                 string   `json:"group,omitempty"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name,omitempty"`
	Namespace             string   `json:"namespace,omitempty"`
	JSONPointers          []string `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
}
