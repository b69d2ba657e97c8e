package bench

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

const (
	applicationsPerCluster = 100
	kubeVersion            = "1.35"
)

// A chart is one that every cluster installs, under its name and in a namespace of that name.
type chart struct{ name, version, archive string }

func writeFile(b *testing.B, name string, content []byte) {
	require.NoError(b, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(b, os.WriteFile(name, content, 0o600))
}

// gatherCharts fills dir with the archives in $GITOPS_BRIDGE_CHARTS that helm renders with a cluster's values, and then with
// generated ones.
func gatherCharts(b *testing.B, dir string) (charts []chart) {
	if given := os.Getenv("GITOPS_BRIDGE_CHARTS"); given != "" {
		archives, err := filepath.Glob(filepath.Join(given, "*.tgz"))
		require.NoError(b, err)
		values, taken := filepath.Join(b.TempDir(), "values.yaml"), map[string]bool{}
		writeFile(b, values, clusterValues("c0", "any"))
		for _, archive := range archives {
			loaded, err := loader.Load(archive)
			require.NoError(b, err, archive)
			c := chart{loaded.Name(), loaded.Metadata.Version, filepath.Join(dir, loaded.Name()+"-"+loaded.Metadata.Version+".tgz")}
			if taken[c.name] || len(charts) == applicationsPerCluster || helmTemplate(b, chart{c.name, c.version, archive}, values).Run() != nil {
				continue
			}
			content, err := os.ReadFile(archive)
			require.NoError(b, err)
			writeFile(b, c.archive, content)
			charts, taken[c.name] = append(charts, c), true
		}
		b.Logf("%d of the charts are from %s, which has %d", len(charts), given, len(archives))
	}
	for i := len(charts); i < applicationsPerCluster; i++ {
		c := chart{fmt.Sprint("app", i), "1.0.0", filepath.Join(dir, fmt.Sprintf("app%d-1.0.0.tgz", i))}
		writeFile(b, c.archive, generateChart(b, c.name, []int{1, 1, 2, 2, 2, 3, 3, 4, 4, 8}[i%10]))
		charts = append(charts, c)
	}
	return charts
}

// generateChart returns a chart with, for each component, six objects and a CRD of 50 KB.
func generateChart(b *testing.B, name string, components int) []byte {
	part := func(file, component string) string {
		text, err := os.ReadFile(filepath.Join("testdata", "chart", file))
		require.NoError(b, err)
		return strings.ReplaceAll(string(text), "COMPONENT", component)
	}
	files := fstest.MapFS{}
	add := func(file, text string) { files[name+"/"+file] = &fstest.MapFile{Data: []byte(text)} }
	values, schema := "podAnnotations: {}\ncommonLabels: {}\n", `"clusterName": {"type": "string"}`
	for i := range components {
		component := fmt.Sprint("part", i)
		values += part("values.yaml", component)
		schema += fmt.Sprintf(`, %q: {"type": "object", "required": ["image"], "properties": {"replicas": {"type": "integer", "minimum": 0},
			"ports": {"additionalProperties": {"type": "integer"}}, "image": {"properties": {"pullPolicy": {"enum": ["Always", "IfNotPresent"]}}}}}`, component)
		add("templates/"+component+".yaml", part("component.yaml", component))
		var fields strings.Builder
		for field := range 200 {
			fmt.Fprintf(&fields, "              field%d:\n                type: string\n                description: %s\n", field, strings.Repeat("Says what it is for. ", 8))
		}
		add("crds/"+component+".yaml", fmt.Sprintf(crd, component, name, i)+fields.String())
	}
	add("Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\nappVersion: 2.3.4\n")
	add("values.yaml", values)
	add("values.schema.json", `{"type": "object", "properties": {`+schema+`}}`)
	add("templates/_helpers.tpl", part("_helpers.tpl", ""))

	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	require.NoError(b, archive.AddFS(files))
	require.NoError(b, archive.Close())
	require.NoError(b, zipped.Close())
	return packed.Bytes()
}

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.%[2]s.example.com}
spec:
  group: %[2]s.example.com
  scope: Namespaced
  names: {kind: Part%[3]d, plural: %[1]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
`

const applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %[1]s, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{clusters: {}}]
  template:
    metadata: {name: "%[1]s-{{.name}}"}
    spec:
      project: default
      sources:
        - {repoURL: "https://example.com/platform.git", targetRevision: main, ref: values}
        - repoURL: https://charts.example.com
          chart: %[1]s
          targetRevision: %[2]q
          helm: {releaseName: %[1]s, valueFiles: ["$values/values/{{.name}}/%[1]s.yaml"]}
      destination: {name: "{{.name}}", namespace: %[1]s}
      syncPolicy: {syncOptions: [CreateNamespace=true, ServerSideApply=true]}
`

// clusterValues make each cluster's release differ from every other's, and most charts' workloads too.
func clusterValues(cluster, chart string) []byte {
	return fmt.Appendf(nil, "clusterName: %s\npodAnnotations: {example.com/cluster: %[1]s, example.com/team: %s}\n", cluster, chart)
}

func clusterName(i int) string { return fmt.Sprint("c", i) }

func valueFile(dir, cluster string, c chart) string {
	return filepath.Join(dir, "values", cluster, c.name+".yaml")
}

// writeFleet commits a hub and its spokes, with a value file for each cluster and chart. It packs them, as in a clone.
func writeFleet(b *testing.B, charts []chart, clusters int) (dir string) {
	dir = b.TempDir()
	writeFile(b, filepath.Join(dir, "Pulumi.yaml"), fmt.Appendf(nil, `name: gitops-bridge
runtime: go
config:
  aws:region: us-west-2
  defaults:
    value:
      cluster: {version: %q}
      gitops: {repos: {addons: {url: "https://example.com/platform.git", path: apps}}}
`, kubeVersion))
	for _, c := range charts {
		writeFile(b, filepath.Join(dir, "apps", c.name+".yaml"), fmt.Appendf(nil, applicationSet, c.name, c.version))
	}
	for i := range clusters {
		cluster, mode := clusterName(i), "{mode: spoke, hub: {stack: acme/gitops-bridge/c0}}"
		if i == 0 {
			mode = "{mode: hub}"
		}
		writeFile(b, filepath.Join(dir, "Pulumi."+cluster+".yaml"), fmt.Appendf(nil, "config:\n  gitops-bridge:cluster: {name: %s}\n  gitops-bridge:gitops: %s\n", cluster, mode))
		for _, c := range charts {
			writeFile(b, valueFile(dir, cluster, c), clusterValues(cluster, c.name))
		}
	}
	for _, arguments := range []string{"init -q", "add .", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 -c maintenance.auto=false commit -qm fleet", "repack -adq"} {
		output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(arguments)...)...).CombinedOutput()
		require.NoError(b, err, "%s", output)
	}
	return dir
}
