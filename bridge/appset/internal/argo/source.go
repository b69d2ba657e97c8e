package argo

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Source is where an Application's manifests come from.
type Source struct {
	RepoURL        string     `json:"repoURL"`
	TargetRevision string     `json:"targetRevision,omitempty"`
	Path           string     `json:"path,omitempty"`
	Chart          string     `json:"chart,omitempty"`
	Ref            string     `json:"ref,omitempty"`
	Name           string     `json:"name,omitempty"`
	Helm           *helm      `json:"helm,omitempty"`
	Kustomize      *kustomize `json:"kustomize,omitempty"`
	Directory      *directory `json:"directory,omitempty"`
	Plugin         *plugin    `json:"plugin,omitempty"`
}

type helm struct {
	ReleaseName             string                `json:"releaseName,omitempty"`
	Namespace               string                `json:"namespace,omitempty"`
	ValueFiles              []string              `json:"valueFiles,omitempty"`
	IgnoreMissingValueFiles bool                  `json:"ignoreMissingValueFiles,omitempty"`
	Values                  string                `json:"values,omitempty"`
	ValuesObject            *runtime.RawExtension `json:"valuesObject,omitempty"`
	Parameters              []struct {
		Name        string `json:"name,omitempty"`
		Value       string `json:"value,omitempty"`
		ForceString bool   `json:"forceString,omitempty"`
	} `json:"parameters,omitempty"`
	FileParameters []struct {
		Name string `json:"name,omitempty"`
		Path string `json:"path,omitempty"`
	} `json:"fileParameters,omitempty"`
	Version              string   `json:"version,omitempty"`
	KubeVersion          string   `json:"kubeVersion,omitempty"`
	APIVersions          []string `json:"apiVersions,omitempty"`
	PassCredentials      bool     `json:"passCredentials,omitempty"`
	SkipCRDs             bool     `json:"skipCrds,omitempty"`
	SkipTests            bool     `json:"skipTests,omitempty"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation,omitempty"`
}

type kustomize struct {
	Namespace  string   `json:"namespace,omitempty"`
	NamePrefix string   `json:"namePrefix,omitempty"`
	NameSuffix string   `json:"nameSuffix,omitempty"`
	Images     []string `json:"images,omitempty"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas,omitempty"`
	Patches                   []kustomizePatch  `json:"patches,omitempty"`
	Components                []string          `json:"components,omitempty"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents,omitempty"`
	CommonLabels              map[string]string `json:"commonLabels,omitempty"`
	ForceCommonLabels         bool              `json:"forceCommonLabels,omitempty"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates,omitempty"`
	CommonAnnotations         map[string]string `json:"commonAnnotations,omitempty"`
	ForceCommonAnnotations    bool              `json:"forceCommonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst,omitempty"`
	Version                   string            `json:"version,omitempty"`
	KubeVersion               string            `json:"kubeVersion,omitempty"`
	APIVersions               []string          `json:"apiVersions,omitempty"`
}

type kustomizePatch struct {
	Path   string `json:"path,omitempty"`
	Patch  string `json:"patch,omitempty"`
	Target *struct {
		Group              string `json:"group,omitempty"`
		Version            string `json:"version,omitempty"`
		Kind               string `json:"kind,omitempty"`
		Name               string `json:"name,omitempty"`
		Namespace          string `json:"namespace,omitempty"`
		LabelSelector      string `json:"labelSelector,omitempty"`
		AnnotationSelector string `json:"annotationSelector,omitempty"`
	} `json:"target,omitempty"`
	Options map[string]bool `json:"options,omitempty"`
}

type directory struct {
	Recurse bool   `json:"recurse,omitempty"`
	Include string `json:"include,omitempty"`
	Exclude string `json:"exclude,omitempty"`
	Jsonnet struct {
		ExtVars []jsonnetVariable `json:"extVars,omitempty"`
		TLAs    []jsonnetVariable `json:"tlas,omitempty"`
		Libs    []string          `json:"libs,omitempty"`
	} `json:"jsonnet" optional:"true"`
}

type jsonnetVariable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code,omitempty"`
}

type plugin struct {
	Name       string       `json:"name,omitempty"`
	Env        []namedValue `json:"env,omitempty"`
	Parameters []struct {
		Name   string             `json:"name" optional:"true"`
		String *string            `json:"string,omitempty"`
		Map    *map[string]string `json:"map,omitempty"`
		Array  *[]string          `json:"array,omitempty"`
	} `json:"parameters,omitempty"`
}
