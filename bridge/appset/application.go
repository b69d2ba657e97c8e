package appset

import (
	"encoding/json"
	"strconv"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// An Application is one that a set generates, or one from [Applications]. Its JSON is Argo CD's whole object. Its
// maps and slices may be shared with other Applications, and must not be changed.
type Application struct {
	// Set is nil for one that is written out.
	Set *Set
	// Cluster is the one whose parameters made it, wherever it is deployed. It is empty where no one cluster did.
	Cluster string

	Name, Project       string
	Labels, Annotations map[string]string
	Destination         Destination
	// Sources is spec.sources, or else spec.source.
	Sources []Source

	Missing []MissingKey
	Retyped []Retyped

	object argo.Application
	file   string
	at     manifest.Location
}

// A Destination is where an Application is deployed.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// A Source is where some of an Application's manifests come from.
type Source struct {
	// Field is spec.source or the like of spec.sources[1], for [Application.Locate].
	Field string

	RepoURL, TargetRevision, Path, Chart, Ref string

	// Helm is nil where the source has no such block.
	Helm *Helm
	// Kustomize is that block as Argo CD has it, or nil.
	Kustomize json.RawMessage
}

// Helm is what a source gives to its chart.
type Helm struct {
	ReleaseName             string
	ValueFiles              []string
	IgnoreMissingValueFiles bool
	// Values is YAML: valuesObject if there is one, or else values.
	Values     string
	Parameters []Parameter
}

// A Parameter is one --set of Helm's, or with ForceString one --set-string.
type Parameter struct {
	Name, Value string
	ForceString bool
}

// MarshalJSON returns the Application as the ApplicationSet controller generates it.
func (a *Application) MarshalJSON() ([]byte, error) { return json.Marshal(&a.object) }

// Locate returns where the template has a field such as spec.sources[1].helm.valueFiles[0], or else the nearest
// field around it.
func (a *Application) Locate(field string) Position {
	return Position{a.file, a.at.Path(field).Line()}
}

// fillFromObject fills the exported fields from the object.
func (a *Application) fillFromObject() error {
	meta, spec := &a.object.Metadata, &a.object.Spec
	a.Name, a.Labels, a.Annotations = meta.Name, meta.Labels, meta.Annotations
	a.Project, a.Destination = spec.Project, Destination(spec.Destination)
	if len(spec.Sources) == 0 && spec.Source != nil {
		return a.addSource("spec.source", spec.Source)
	}
	a.Sources = make([]Source, 0, len(spec.Sources))
	for i := range spec.Sources {
		if err := a.addSource("spec.sources["+strconv.Itoa(i)+"]", &spec.Sources[i]); err != nil {
			return err
		}
	}
	return nil
}

func (a *Application) addSource(field string, from *argo.Source) (err error) {
	source := Source{Field: field, RepoURL: from.RepoURL, TargetRevision: from.TargetRevision, Path: from.Path, Chart: from.Chart, Ref: from.Ref}
	if helm := from.Helm; helm != nil {
		source.Helm = &Helm{ReleaseName: helm.ReleaseName, ValueFiles: helm.ValueFiles, IgnoreMissingValueFiles: helm.IgnoreMissingValueFiles, Values: helm.Values}
		if helm.ValuesObject != nil && helm.ValuesObject.Raw != nil {
			source.Helm.Values = string(helm.ValuesObject.Raw)
		}
		for _, parameter := range helm.Parameters {
			source.Helm.Parameters = append(source.Helm.Parameters, Parameter(parameter))
		}
	}
	if from.Kustomize != nil {
		source.Kustomize, err = json.Marshal(from.Kustomize)
	}
	a.Sources = append(a.Sources, source)
	return err
}
