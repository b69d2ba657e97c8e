package partstest

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// An Object is a Kubernetes object.
type Object = *unstructured.Unstructured

// Objects are several.
type Objects []Object

// Parse returns the documents of some YAML.
func Parse(t *testing.T, text string) Objects {
	t.Helper()
	var objects Objects
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var content map[string]any
		err := decoder.Decode(&content)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if content != nil {
			objects = append(objects, &unstructured.Unstructured{Object: content})
		}
	}
}

// Manifests returns the documents of the files in Dir that match a pattern, of which there must be one.
func (r Repository) Manifests(t *testing.T, pattern string) Objects {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(r.Dir, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	var objects Objects
	for _, file := range files {
		objects = append(objects, Parse(t, r.Read(t, file[len(r.Dir):]))...)
	}
	return objects
}

// OfKind returns those of one kind.
func (all Objects) OfKind(kind string) Objects {
	return slices.DeleteFunc(slices.Clone(all), func(o Object) bool { return o.GetKind() != kind })
}

// Get returns the one object of that kind, namespace and name, or fails the test.
func (all Objects) Get(t *testing.T, kind, namespace, name string) Object {
	t.Helper()
	found := slices.DeleteFunc(all.OfKind(kind), func(o Object) bool { return o.GetNamespace() != namespace || o.GetName() != name })
	require.Len(t, found, 1, "%s %s/%s", kind, namespace, name)
	return found[0]
}

// Values returns all that lies at a dotted path, in which a step into a list is an index or *.
func Values[T any](t *testing.T, object Object, path string) []T {
	t.Helper()
	found := []any{object.Object}
	for step := range strings.SplitSeq(path, ".") {
		var next []any
		for _, value := range found {
			switch value := value.(type) {
			case map[string]any:
				if child, ok := value[step]; ok {
					next = append(next, child)
				}
			case []any:
				if step == "*" {
					next = append(next, value...)
				} else if i, err := strconv.Atoi(step); err == nil && i < len(value) {
					next = append(next, value[i])
				}
			}
		}
		found = next
	}
	return convert[[]T](t, found)
}

// Field returns the one value at a path, or fails the test.
func Field[T any](t *testing.T, object Object, path string) T {
	t.Helper()
	values := Values[T](t, object, path)
	require.Len(t, values, 1, "%s of %s %s", path, object.GetKind(), object.GetName())
	return values[0]
}
