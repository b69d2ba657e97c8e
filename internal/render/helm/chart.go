package helm

import (
	"bytes"
	"io"
	"log"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm/templates"
)

// Helm's library writes its warnings to the standard logger, and quotes values in them.
func init() { log.SetOutput(io.Discard) }

// A Chart is one that is loaded, with its dependencies. It is safe for concurrent use.
type Chart struct {
	chart *chart.Chart
	// digest changes with any of its files.
	digest string
	// places has the files that are in a repository.
	places map[*common.File]origin.Place

	engine                      templates.Engine
	schemas, documents, renders memo.Cache
	mayMakeUnits                func() bool
}

// Name returns the chart's, from its Chart.yaml.
func (c *Chart) Name() string { return c.chart.Name() }

// Version returns the chart's, from its Chart.yaml.
func (c *Chart) Version() string { return c.chart.Metadata.Version }

// File returns one of the chart's own files, such as values.yaml.
func (c *Chart) File(name string) ([]byte, bool) {
	i := slices.IndexFunc(c.chart.Raw, func(f *common.File) bool { return f.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.chart.Raw[i].Data, true
}

// MayMakeUnits reports whether the chart's own files could make Applications, ApplicationSets or Flux's units. Values can
// too, which Release.MayMakeUnits knows.
func (c *Chart) MayMakeUnits() bool { return c.mayMakeUnits() }

// namesUnitAPI reports text that has the apiVersion of a unit, which the group in a CRD or a role is not.
func namesUnitAPI(text string) bool {
	return strings.Contains(text, "argoproj.io/v1alpha1") || strings.Contains(text, "kustomize.toolkit.fluxcd.io/v") ||
		strings.Contains(text, "helm.toolkit.fluxcd.io/v")
}

// unitKind matches a kind that is a unit's, or that a template chooses.
var unitKind = regexp.MustCompile(`kind"?:? +["']?(Application|Kustomization|HelmRelease|\{\{)`)

// namesUnits looks for a unit's kind in a file that has its apiVersion, or in any if a helper has that.
func namesUnits(c *chart.Chart) bool {
	files := slices.Concat(c.Templates, c.Files)
	namesAPI := func(f *common.File) bool {
		return path.Ext(f.Name) != ".md" && namesUnitAPI(string(f.Data)) && !bytes.Contains(f.Data, []byte("openAPIV3Schema"))
	}
	inHelper := slices.ContainsFunc(files, func(f *common.File) bool { return strings.HasPrefix(path.Base(f.Name), "_") && namesAPI(f) })
	return slices.ContainsFunc(files, func(f *common.File) bool { return (inHelper || namesAPI(f)) && unitKind.Match(f.Data) }) ||
		holdsUnits(c.Values) || slices.ContainsFunc(c.Dependencies(), namesUnits)
}

// holdsUnits reports values that have a unit among them, as extraObjects may.
func holdsUnits(values Values) bool { return jsontree.HasString(values, namesUnitAPI) }

// copyOf returns a chart that Helm may change while it works out a release's dependencies.
func copyOf(c *chart.Chart) *chart.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied.SetDependencies()
	for _, dependency := range c.Dependencies() {
		copied.AddDependency(copyOf(dependency))
	}
	return &copied
}
