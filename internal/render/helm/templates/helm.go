package templates

import (
	"context"
	"text/template"
	_ "unsafe" // For linkname.

	"helm.sh/helm/v4/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// helmFunctions is Helm's table, which it does not export. A copy would drift from it unnoticed, whereas a Helm that
// lacks the name does not link.
//
//go:linkname helmFunctions helm.sh/helm/v4/pkg/engine.funcMap
func helmFunctions() template.FuncMap

// helmFiles returns a chart's .Files, whose type Helm shows only to a template.
func helmFiles(c *chartv2.Chart) (files any, err error) {
	probe := &chartv2.Chart{Metadata: &chartv2.Metadata{}, Files: c.Files, Templates: []*common.File{{Name: "probe", Data: []byte("{{ keep .Files }}")}}}
	keep := func(value any) string { files = value; return "" }
	_, err = engine.Engine{CustomTemplateFuncs: template.FuncMap{"keep": keep}}.RenderWithContext(context.Background(), probe, nil)
	return files, err
}

// helmMetadata returns a chart's .Chart.
func helmMetadata(c *chartv2.Chart) (map[string]any, error) {
	accessor, err := chart.NewAccessor(c)
	if err != nil {
		return nil, err
	}
	metadata := accessor.MetadataAsMap()
	metadata["IsRoot"] = c.IsRoot()
	return metadata, nil
}
