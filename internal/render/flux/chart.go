package flux

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// chartSpec is that of a HelmChart, and of the template of one in a HelmRelease.
type chartSpec struct {
	Chart                    string   `json:"chart"`
	Version                  string   `json:"version"`
	SourceRef                ref      `json:"sourceRef"`
	ValuesFiles              []string `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool     `json:"ignoreMissingValuesFiles"`
}

// A chartSource is where a HelmRelease's chart comes from.
type chartSource struct {
	model.Source
	spec chartSpec
	// url is that of a chart repository, with any credential in it. artifact is set in its place for a chart in a folder.
	url      string
	artifact *artifact
}

// chartOf follows a HelmRelease's chart or chartRef to a source.
func (p *pass) chartOf(u *unit, spec releaseSpec) (chartSource, error) {
	if (spec.Chart == nil) == (spec.ChartRef == nil) {
		return chartSource{}, failsf("it needs either spec.chart or spec.chartRef, so the API server refuses it; keep exactly one")
	}
	if spec.Chart != nil {
		return p.chartFrom(u, spec.Chart.Spec, u.OwnNamespace)
	}
	r := spec.ChartRef.from(u.OwnNamespace)
	if r.Kind == externalArtifact {
		return p.chartFrom(u, chartSpec{Chart: ".", SourceRef: r}, r.Namespace)
	}
	if r.Kind != helmChart && r.Kind != ociRepository {
		return chartSource{}, failsf("spec.chartRef cannot name the kind %q; use OCIRepository, HelmChart or ExternalArtifact, or else spec.chart", r.Kind)
	}
	o, found := p.find(r)
	if !found {
		return chartSource{}, absentError{r}
	}
	if r.Kind == helmChart {
		chart, err := specOf[chartSpec](o)
		if err != nil {
			return chartSource{}, err
		}
		return p.chartFrom(u, chart, r.Namespace)
	}
	repository, err := specOf[sourceSpec](o)
	url, name := path.Split(strings.TrimRight(repository.URL, "/"))
	// A tag beside a digest names the same chart. OCI has no + in a tag, so Helm writes _.
	version := cmp.Or(repository.Ref.SemVer, strings.ReplaceAll(repository.Ref.Tag, "_", "+"))
	from := remoteChart(strings.TrimSuffix(url, "/"), chartSpec{Chart: name, Version: version})
	if from.Revision = cmp.Or(version, repository.Ref.Digest, "latest"); err == nil && (version == "" || version == "latest") {
		err = offlinef("the chart of the %s, which names no version; give it a ref.tag", r)
	}
	return from, cmp.Or(err, p.checkKnown(from))
}

func remoteChart(url string, spec chartSpec) chartSource {
	return chartSource{Source: model.Source{RepoURL: redact.URLs(url), Chart: spec.Chart, Revision: cmp.Or(spec.Version, "*")}, spec: spec, url: url}
}

func (p *pass) chartFrom(u *unit, spec chartSpec, namespace string) (from chartSource, err error) {
	r := spec.SourceRef.from(namespace)
	if r.Kind == ociRepository {
		return remoteChart("", spec), failsf("a chart's sourceRef cannot name an OCIRepository; name it in spec.chartRef")
	}
	if r.Kind != helmRepository {
		from.spec = spec
		from.artifact, from.Source, err = p.folderOf(u, r, cleanPath(spec.Chart))
		return from, err
	}
	o, found := p.find(r)
	if !found {
		return remoteChart("", spec), absentError{r}
	}
	repository, err := specOf[sourceSpec](o)
	from = remoteChart(repository.URL, spec)
	return from, cmp.Or(err, p.checkKnown(from))
}

func (p *pass) checkKnown(from chartSource) error {
	if p.holdsPlaceholder(from.Source) {
		return offlinef("its chart, whose repository, name or version holds a variable that cannot be known")
	}
	return nil
}

func (c chartSource) load(store *source.Store) (*helm.Chart, error) {
	switch dir := cleanPath(c.spec.Chart); {
	case c.artifact == nil:
		return helm.LoadRemote(store, c.url, c.Chart, c.Revision)
	case c.artifact.copies != nil:
		return helm.LoadFolder(store, c.artifact.Repository, dir)
	default:
		repo, local := c.artifact.inRepository(dir)
		return helm.LoadFolder(store, repo, local)
	}
}

// defaults returns what valuesFiles puts in the place of the chart's own values, or nil. Their paths start from the top
// of a Git repository, or of a packaged chart.
func (c chartSource) defaults(chart *helm.Chart) (merged helm.Values, _ error) {
	for _, name := range c.spec.ValuesFiles {
		content, found := chart.File(cleanPath(name))
		if c.artifact != nil {
			var err error
			content, err = fs.ReadFile(c.artifact.FS, cleanPath(name))
			found = err == nil
		}
		if !found && c.spec.IgnoreMissingValuesFiles {
			continue
		} else if !found {
			return nil, failsf("its source has no file %s; correct valuesFiles, or set ignoreMissingValuesFiles", name)
		}
		values, err := helm.ParseValues(content)
		if err != nil {
			return nil, failsf("%s of valuesFiles cannot be read as values: %s", name, yamldoc.Fault(err))
		}
		merged = deepmerge.Maps(merged, values)
	}
	return merged, nil
}
