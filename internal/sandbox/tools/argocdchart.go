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

// The chart's own files. Of the real chart's values it reads configs.cm, which changes how Argo CD behaves,
// and the annotations of the service accounts that can hold a role.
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

	accountsTemplate = `{{- range $part, $name := dict "controller" "application-controller" "applicationSet" "applicationset-controller" "repoServer" "repo-server" "server" "server" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-{{ $name }}
  labels: {app.kubernetes.io/name: argocd-{{ $name }}, app.kubernetes.io/part-of: argocd}
  annotations: {{ dig $part "serviceAccount" "annotations" dict $.Values.AsMap | toJson }}
{{- end }}
`
)

// argoCDChartEntry needs only the module's download, so that a first run publishes before Argo CD is compiled.
func argoCDChartEntry() cacheEntry {
	files, text := pinFiles("argocd")
	return cacheEntry{
		name: "argocd-chart", recipe: text + chartFile + settingsTemplate + accountsTemplate, activity: "making a chart from Argo CD's manifests",
		needs: []prerequisite{needGo}, files: files,
		install: func(ctx context.Context, j installJob) error {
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

// chartFiles leaves out the workloads and all that serves them, which the real chart's values would place.
func chartFiles(manifests []byte) (map[string][]byte, error) {
	files := map[string][]byte{
		"Chart.yaml":               []byte(chartFile),
		"templates/argocd-cm.yaml": []byte(settingsTemplate),
		"templates/accounts.yaml":  []byte(accountsTemplate),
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
		case "ConfigMap", "Secret":
			if object.Metadata.Name != "argocd-cm" {
				files["templates/"+file] = manifest
			}
		}
	}
	return files, nil
}
