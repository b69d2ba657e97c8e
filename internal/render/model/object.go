package model

import (
	"encoding/json"
	"strings"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// An Object is a Kubernetes object that a unit deploys.
type Object struct {
	// Namespace is empty where the manifest has none. The object then gets its unit's, if its kind has one.
	APIVersion, Kind, Namespace, Name string
	// JSON is the whole object, with its keys in order. Most clusters get the same objects, so equal ones share their
	// memory, compare in constant time, and can key what has been worked out about them.
	JSON unique.Handle[string]
	// Origin is where it is written: its manifest, its chart's template, or the kustomization that generates it.
	Origin origin.Place
	// Template is the file of a chart that makes it, as in web/templates/service.yaml. For a chart from outside the
	// repository, Origin is what installs the chart.
	Template string
	// Hook is set for one that the engine makes only for a while, around a sync.
	Hook bool
}

// NewObject returns the object that has some fields, which must be values of JSON's.
func NewObject(fields map[string]any, place origin.Place) Object {
	encoded, _ := json.Marshal(fields) // They are values of JSON's.
	u := unstructured.Unstructured{Object: fields}
	return Object{
		APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName(),
		JSON: unique.Make(string(encoded)), Origin: place,
	}
}

// Group returns the API group, which is empty for Kubernetes' core.
func (o Object) Group() string {
	if group, _, ok := strings.Cut(o.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// Decode fills in a struct, or a map, from the object.
func (o Object) Decode(into any) error { return json.Unmarshal([]byte(o.JSON.Value()), into) }
