package kubeapi

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// A CRD is what a CustomResourceDefinition adds to an API server.
type CRD struct {
	Group, Kind   string
	ClusterScoped bool
	// Served has the JSON of each served version's schema. Equal ones share their memory.
	Served map[string]unique.Handle[string]
}

// ReadCRD reads a CustomResourceDefinition, as far as it is well-formed.
func ReadCRD(text string) *CRD {
	var written struct {
		Spec struct {
			Group, Scope string
			Names        struct{ Kind string }
			// Version is v1beta1's short form.
			Version  string
			Versions []struct {
				Name   string
				Served bool
				Schema struct{ OpenAPIV3Schema json.RawMessage }
			}
		}
	}
	_ = json.Unmarshal([]byte(text), &written) // Kind.Validate reports a wrong type.
	s := written.Spec
	crd := &CRD{Group: s.Group, Kind: s.Names.Kind, ClusterScoped: s.Scope == "Cluster", Served: map[string]unique.Handle[string]{}}
	if s.Version != "" {
		crd.Served[s.Version] = unique.Make("")
	}
	for _, v := range s.Versions {
		if v.Served {
			crd.Served[v.Name] = unique.Make(string(v.Schema.OpenAPIV3Schema))
		}
	}
	return crd
}

// A Schema is that of one version of a CRD. Several goroutines may use it at once.
type Schema struct{ root spec.Schema }

// ParseSchema returns nil for one that no API server would take.
func ParseSchema(text string) *Schema {
	var s Schema
	// A CRD may have no reference, and the validator panics at one.
	if strings.Contains(text, `"$ref":"`) || json.Unmarshal([]byte(text), &s.root) != nil {
		return nil
	}
	return &s
}

// Validate returns the faults of a custom resource, which is given as JSON.
func (s *Schema) Validate(text string) []Fault {
	object := decode(text)
	if object == nil {
		return nil
	}
	var f faults
	f.walkUnder("metadata", object["metadata"], reflect.TypeFor[metav1.ObjectMeta]())
	f.checkName(object)
	f.pruneAndDefault(object, &s.root, true)
	for _, err := range validate.NewSchemaValidator(&s.root, nil, "", strfmt.Default).Validate(object).Errors {
		// The validator reports a failed oneOf, and then the faults of the alternative that came nearest.
		fault, ok := errors.AsType[*openapierrors.Validation](err)
		if !ok {
			f.add(Fault{Value: text}, "", "%s", err)
			continue
		}
		name := strings.TrimPrefix(fault.Name, ".")
		// The validator has no field for what is wrong: that is only in its message, after the path.
		problem := strings.TrimPrefix(fault.Error(), fault.Name+" in body ")
		switch value := valueAt(object, name); {
		case name == "status" || strings.HasPrefix(name, "status."):
		case fault.Code() == openapierrors.RequiredFailCode:
			f.add(Fault{Class: Missing}, name, "%s", problem)
		default:
			text, _ := value.(string)
			if fault.Code() == openapierrors.InvalidTypeCode {
				problem, _, _ = strings.Cut(problem, ": ") // What follows may be the value.
			}
			f.add(Fault{Value: text}, name, "%s", problem)
		}
	}
	return f.sorted()
}

// pruneAndDefault does what an API server does before it validates. The library that has the server's own code for
// that would bring in CEL and the server itself.
func (f *faults) pruneAndDefault(value any, s *spec.Schema, isResource bool) {
	switch value := value.(type) {
	case []any:
		if s.Items == nil || s.Items.Schema == nil {
			return
		}
		for i, item := range value {
			f.push(i)
			f.pruneAndDefault(item, s.Items.Schema, false)
			f.pop()
		}
	case map[string]any:
		if len(s.Type) > 0 && !s.Type.Contains("object") {
			return // Its type is the fault, and not each of its keys.
		}
		embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource")
		open, _ := s.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
		for key, property := range s.Properties {
			if given, ok := value[key]; property.Default != nil && (!ok || given == nil && !property.Nullable) {
				value[key] = runtime.DeepCopyJSONValue(property.Default)
			}
		}
		for key, entry := range value {
			property, known := s.Properties[key]
			if more := s.AdditionalProperties; !known && more != nil && more.Schema != nil {
				property, known = *more.Schema, true
			}
			switch {
			case (isResource || embedded) && (key == "apiVersion" || key == "kind" || key == "metadata"):
			case entry == nil && !property.Nullable:
				delete(value, key)
			case known:
				f.push(key)
				f.pruneAndDefault(entry, &property, false)
				f.pop()
			case !open && s.AdditionalProperties == nil:
				f.unknown(key, slices.Collect(maps.Keys(s.Properties)))
				delete(value, key)
			}
		}
	}
}

// valueAt returns what is at a path as the validator writes it, such as spec.ports[0].name. A key may hold dots.
func valueAt(value any, path string) any {
	if path = strings.TrimPrefix(path, "."); path == "" {
		return value
	}
	switch value := value.(type) {
	case []any:
		index, rest, _ := strings.Cut(path[1:], "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(value) {
			return valueAt(value[i], rest)
		}
	case map[string]any:
		for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
			if entry, ok := value[path[:end]]; ok {
				return valueAt(entry, path[end:])
			}
		}
	}
	return nil
}
