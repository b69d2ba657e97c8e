package helm

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm/templates"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// render takes the steps of helm template.
func (r Release) render(o *outcome) *Error {
	var here origin.Place
	c, what := copyOf(r.Chart.chart), "the chart "+r.Chart.Name()
	if strings.EqualFold(c.Metadata.Type, "library") {
		return failure(here, "%s is a library, which Helm does not install", what)
	}
	if r.Defaults != nil {
		c.Values = withFloats(r.Defaults)
	}
	capabilities, err := r.capabilities()
	if err != nil {
		return failure(here, "Helm cannot read the Kubernetes version %q; write one such as 1.35", r.KubeVersion)
	}
	if needs := c.Metadata.KubeVersion; needs != "" && !chartutil.IsCompatibleRange(needs, capabilities.KubeVersion.String()) {
		e := failure(here, "%s %s needs Kubernetes %s, and the cluster runs %s; choose a version of the chart that supports it",
			what, r.Chart.Version(), needs, r.KubeVersion)
		e.Step = model.CheckKubeVersion
		return e
	}
	values, e := merge(r.Layers)
	if e != nil {
		return e
	}
	var top common.Values
	if err = chartutil.ProcessDependencies(c, values); err == nil {
		release := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}
		top, err = util.ToRenderValuesWithSchemaValidation(c, values, release, capabilities, true)
	}
	if err != nil {
		return failure(here, "%s cannot take these values: those under the name of one of its dependencies must be a map", what)
	}
	if !r.SkipSchema {
		if e := r.Chart.validate(c, top["Values"].(common.Values), "", o); e != nil {
			return e
		}
	}
	files, asked, err := r.Chart.engine.Render(c, top)
	o.lacking = slices.DeleteFunc(asked, func(api string) bool { return capabilities.APIVersions.Has(api) || !mayBeCustom(api) })
	if err != nil {
		return r.Chart.templateFailure(err)
	}
	if !r.SkipCRDs {
		files = append(crdsOf(c), files...)
	}
	o.Contents, e = r.contents(files)
	return e
}

func crdsOf(c *chart.Chart) (files []templates.File) {
	for _, crd := range c.CRDObjects() {
		files = append(files, templates.File{Name: filepath.ToSlash(crd.Filename), Source: crd.File})
	}
	return files
}

func (c *Chart) templateFailure(err error) *Error {
	const longest = 600
	message := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "template: ")), " ")
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "..."
	}
	// Package template names the file only in its message, and a chart's own fail names none.
	if failed, ok := errors.AsType[*templates.Failure](err); ok && !strings.HasPrefix(message, failed.Name) {
		message = failed.Name + ": " + message
	}
	e := failure(origin.Place{}, "the chart %s does not render: %s", c.Name(), message)
	if errors.Is(err, templates.ErrLimit) {
		e.Cause = model.Offline
	}
	return e
}
