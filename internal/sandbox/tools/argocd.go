package tools

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

const argoCDModule = "github.com/argoproj/argo-cd/v3"

// ArgoCD builds Argo CD and returns the program's path. A release of Argo CD would not do:
// its application controller cannot be kept from listening on every interface.
func (c *Cache) ArgoCD(ctx context.Context) (string, error) {
	dir, err := c.ensure(ctx, builtArgoCD())
	return filepath.Join(dir, "argocd"), err
}

// HasArgoCD reports whether [Cache.ArgoCD] would return at once.
func (c *Cache) HasArgoCD() bool { return c.has(builtArgoCD()) }

func builtArgoCD() entry { return goEntry("argocd", "building Argo CD", 6, "", "./argocd") }

// The chart's own files. Of the real chart's values it reads configs.cm, which changes how Argo CD behaves.
const (
	chartFile = "apiVersion: v2\nname: argo-cd\nversion: 0.0.0\ndescription: Argo CD without its workloads, for the sandbox\n"

	settingsTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels: {app.kubernetes.io/name: argocd-cm, app.kubernetes.io/part-of: argocd}
data:
{{- range $key, $value := dig "configs" "cm" dict .Values.AsMap }}
  {{ toJson $key }}: {{ toString $value | toJson }}
{{- end }}
`
)

// argoCDChart needs only the module's download, so that a first run publishes before Argo CD is compiled.
func argoCDChart() entry {
	files, text := pinFiles("argocd")
	return entry{
		name: "argocd-chart", recipe: text + chartFile + settingsTemplate, doing: "making a chart from Argo CD's manifests",
		needs: []prerequisite{needGo},
		fill: func(ctx context.Context, j job) error {
			if err := writeFiles(j.scratch, files); err != nil {
				return err
			}
			if err := j.runGo(ctx, "mod", "download", argoCDModule); err != nil {
				return err
			}
			if err := j.runGo(ctx, "list", "-mod=readonly", "-m", "-f", "{{.Dir}}", argoCDModule); err != nil {
				return err
			}
			output, err := os.ReadFile(j.log)
			if err != nil {
				return err
			}
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			manifests, err := os.ReadFile(filepath.Join(lines[len(lines)-1], "manifests", "core-install.yaml"))
			if err != nil {
				return err
			}
			chart, err := chartFiles(manifests)
			if err != nil {
				return err
			}
			return writeFiles(j.dir, chart)
		},
	}
}

// chartFiles leaves out the workloads and all that serves them: with no kubelet, Helm would wait for ever.
func chartFiles(manifests []byte) (map[string][]byte, error) {
	files := map[string][]byte{
		"Chart.yaml":               []byte(chartFile),
		"templates/argocd-cm.yaml": []byte(settingsTemplate),
	}
	for manifest := range bytes.SplitSeq(manifests, []byte("\n---\n")) {
		var object struct {
			Kind     string
			Metadata struct{ Name string }
		}
		if err := yaml.Unmarshal(manifest, &object); err != nil {
			return nil, fmt.Errorf("reading Argo CD's manifests: %w", err)
		}
		file := strings.ToLower(object.Kind) + "-" + object.Metadata.Name + ".yaml"
		switch object.Kind {
		case "CustomResourceDefinition":
			files["crds/"+file] = manifest
		case "ConfigMap", "Secret", "ServiceAccount":
			if object.Metadata.Name != "argocd-cm" {
				files["templates/"+file] = manifest
			}
		}
	}
	return files, nil
}
