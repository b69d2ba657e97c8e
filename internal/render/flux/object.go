package flux

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// The kinds that decide what Flux applies, beside the units'.
const (
	gitRepository     = "GitRepository"
	ociRepository     = "OCIRepository"
	helmRepository    = "HelmRepository"
	helmChart         = "HelmChart"
	externalArtifact  = "ExternalArtifact"
	artifactGenerator = "ArtifactGenerator"
	configMap         = "ConfigMap"
	secret            = "Secret"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	operatorGroup  = "fluxcd.controlplane.io"
	// bootstrapName is what flux bootstrap and the Flux Operator call their namespace, source and Kustomization.
	bootstrapName = "flux-system"
)

// An Object is one that Flux applies. Clusters share its fields: do not change them.
type Object struct {
	*unstructured.Unstructured
	// File is where it is written, in its source. Owner is the name of the unit that applies it.
	File, Owner string

	place origin.Place
	// text is that of File.
	text string
	// defaultNamespace is its own if it names none.
	defaultNamespace string
	encrypted        bool
}

// A ref names an object, or refers to one.
type ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r ref) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// from returns what a reference means in an object of some namespace.
func (r ref) from(namespace string) ref {
	return ref{r.Kind, cmp.Or(r.Namespace, namespace), r.Name}
}

func (o Object) ref() ref {
	return ref{o.GetKind(), o.GetNamespace(), o.GetName()}.from(o.defaultNamespace)
}

func (o Object) group() string {
	group, _, _ := strings.Cut(o.GetAPIVersion(), "/")
	return group
}

func (o Object) isFluxs() bool { return strings.HasSuffix(o.group(), ".fluxcd.io") }

func (o Object) isUnit() bool {
	return o.group() == kustomizeGroup && o.GetKind() == model.Kustomization || o.group() == helmGroup && o.GetKind() == model.HelmRelease
}

// newObject returns one of Flux's objects that is in the cluster, though it is written nowhere.
func newObject(apiVersion string, r ref, spec any, place origin.Place) Object {
	o := Object{Unstructured: &unstructured.Unstructured{}, place: place}
	encoded, _ := json.Marshal(map[string]any{ // A spec is plain data.
		"apiVersion": apiVersion, "kind": r.Kind, "metadata": map[string]string{"name": r.Name, "namespace": r.Namespace}, "spec": spec,
	})
	_ = json.Unmarshal(encoded, &o.Object)
	return o
}

// toJSON is for what was decoded from JSON, or is as plain, and so cannot fail to encode.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// specOf decodes an object's spec. The error is one for which the API server would refuse the object.
func specOf[T any](o Object) (spec T, err error) {
	encoded, _ := json.Marshal(o.Object["spec"]) // It was decoded from JSON.
	err = json.Unmarshal(encoded, &spec)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		got, _, _ := strings.Cut(wrong.Value, " ")
		return spec, failsf("%s has a value of the wrong type (%s) in spec.%s, so the API server refuses it; if it is meant as text, put it in quotes", o.ref(), got, wrong.Field)
	}
	return spec, err
}

// data returns the entries of a ConfigMap or a Secret.
func (o Object) data() map[string]string {
	data := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		entries, _ := o.Object[field].(map[string]any)
		for key, value := range entries {
			data[key] = scalar(value)
			if field == "data" && o.GetKind() == secret {
				decoded, _ := base64.StdEncoding.DecodeString(data[key]) // The schema's rule reports that.
				data[key] = string(decoded)
			}
		}
	}
	return data
}

func scalar(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// commonMetadata is what a unit adds to each of its objects.
type commonMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (m commonMetadata) isZero() bool { return len(m.Labels)+len(m.Annotations) == 0 }

func (m commonMetadata) addTo(u *unstructured.Unstructured) {
	for field, entries := range map[string]map[string]string{"labels": m.Labels, "annotations": m.Annotations} {
		if existing, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", field); existing == nil {
			unstructured.RemoveNestedField(u.Object, "metadata", field)
		}
		for key, value := range entries {
			_ = unstructured.SetNestedField(u.Object, value, "metadata", field, key) // The schema's rule reports labels that are no map.
		}
	}
}
