package partstest

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// An Application is one of Argo CD's, with a Kustomize source.
type Application struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Project     string
		Destination struct{ Namespace string }
		Source      struct {
			Path      string
			Kustomize struct{ Patches []any }
		}
	}
}

type parameters = map[string]any

type generator struct {
	Clusters *struct{ Selector metav1.LabelSelector }
	Matrix   *struct{ Generators [2]generator }
	List     *struct{ ElementsYaml string }
	Git      *struct{ Directories [1]struct{ Path string } }
}

// Applications returns by name what the ApplicationSets generate for a cluster, less those of the catalog.
func (r Repository) Applications(t *testing.T, cluster bridge.Metadata) map[string]Application {
	t.Helper()
	name := cluster.Labels["cluster_name"]
	start := parameters{
		"name": name, "nameNormalized": name, "server": "https://kubernetes.default.svc",
		"metadata": map[string]any{"labels": cluster.Labels, "annotations": cluster.Annotations},
	}
	applications := map[string]Application{}
	for _, set := range r.Manifests(t, "bootstrap/control-plane/addons/*.yaml").OfKind("ApplicationSet") {
		for _, params := range r.generate(t, Field[generator](t, set, "spec.generators.0"), cluster, start) {
			app := convert[Application](t, render(t, Field[any](t, set, "spec.template"), params))
			require.NotContains(t, applications, app.Metadata.Name)
			applications[app.Metadata.Name] = app
		}
	}
	return applications
}

func (r Repository) generate(t *testing.T, g generator, cluster bridge.Metadata, given parameters) []parameters {
	t.Helper()
	var found []parameters
	switch {
	case g.Matrix != nil:
		for _, first := range r.generate(t, g.Matrix.Generators[0], cluster, given) {
			found = append(found, r.generate(t, g.Matrix.Generators[1], cluster, first)...)
		}
	case g.Clusters != nil:
		selector, err := metav1.LabelSelectorAsSelector(&g.Clusters.Selector)
		require.NoError(t, err)
		if selector.Matches(labels.Set(cluster.Labels)) {
			found = append(found, parameters{})
		}
	case g.List != nil:
		require.NoError(t, yaml.Unmarshal([]byte(execute(t, g.List.ElementsYaml, given)), &found))
	case g.Git != nil:
		folders, err := filepath.Glob(filepath.Join(r.Root, execute(t, g.Git.Directories[0].Path, given)))
		require.NoError(t, err)
		for _, folder := range folders {
			base := filepath.Base(folder)
			found = append(found, parameters{"path": map[string]string{
				"path": folder[len(r.Root)+1:], "basename": base, "basenameNormalized": base,
			}})
		}
	default:
		t.Fatal("a generator that this package does not know")
	}
	for _, params := range found {
		maps.Copy(params, given)
	}
	return found
}

// render executes each text in a value as a template.
func render(t *testing.T, value any, params parameters) any {
	t.Helper()
	switch value := value.(type) {
	case string:
		return execute(t, value, params)
	case []any:
		for i, item := range value {
			value[i] = render(t, item, params)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = render(t, item, params)
		}
	}
	return value
}

var functions = sprig.TxtFuncMap()

func execute(t *testing.T, text string, params parameters) string {
	t.Helper()
	if !strings.Contains(text, "{{") {
		return text
	}
	parsed, err := template.New("").Funcs(functions).Option("missingkey=error").Parse(text)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, parsed.Execute(&out, params))
	return out.String()
}

func convert[T any](t *testing.T, value any) (result T) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &result), string(text))
	return result
}
