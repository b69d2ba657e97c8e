package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// inflate puts a file of objects in the place of each of helmCharts, for which Kustomize would run helm. name is the
// kustomization's, and namespace is what it has or inherits.
func (m *mount) inflate(name string, k *types.Kustomization, namespace string) error {
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	for _, c := range k.HelmCharts {
		c.Namespace = cmp.Or(c.Namespace, namespace, "default")
		stream, err := m.renderChart(path.Dir(name), home, c)
		if err != nil {
			return err
		}
		k.Resources = append(k.Resources, m.generate(name, stream))
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
	return nil
}

func (m *mount) renderChart(dir, home string, c types.HelmChart) (stream []byte, err error) {
	if c.NameTemplate != "" || path.IsAbs(home) || slices.ContainsFunc(append([]string{c.ValuesFile}, c.AdditionalValuesFiles...), isRemote) {
		return nil, fmt.Errorf("the chart %s has a nameTemplate, an absolute chartHome or remote values, so it %w", c.Name, ErrUnsupported)
	}
	if c.Version != "" && c.Repo != "" {
		home = path.Join(home, c.Name+"-"+c.Version)
	}
	r := helm.Release{
		Name: cmp.Or(c.ReleaseName, "release-name"), Namespace: c.Namespace, KubeVersion: cmp.Or(m.options.KubeVersion, c.KubeVersion),
		APIVersions: c.ApiVersions, HelmTemplate: true, SkipCRDs: !c.IncludeCRDs, SkipTests: c.SkipTests, SkipHooks: c.SkipHooks,
	}
	if r.Chart, err = m.loadChart(path.Join(dir, home, c.Name), c); err != nil {
		return nil, err
	}
	if r.Layers, err = m.chartValues(dir, c, r.Chart); err != nil {
		return nil, fmt.Errorf("the values of the chart %s: %w", c.Name, err)
	}
	contents, err := helm.Render(r)
	if gap, ok := errors.AsType[*helm.Error](err); ok && gap.Cause == model.Offline {
		return nil, fmt.Errorf("%w, so it %w", err, ErrUnsupported)
	} else if err != nil {
		return nil, err
	}
	for _, object := range contents.Objects {
		var u unstructured.Unstructured
		_ = object.Decode(&u.Object) // It was written from such a map.
		// Kustomize leaves the namespace of such an object to the chart, and takes the mark off at the end.
		u.SetAnnotations(labels.Merge(u.GetAnnotations(), labels.Set{konfig.HelmGeneratedAnnotation: "true"}))
		text, err := yaml.Marshal(u.Object)
		if err != nil {
			return nil, err
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	return stream, nil
}

func (m *mount) loadChart(folder string, c types.HelmChart) (chart *helm.Chart, err error) {
	switch repo, local, outside := m.locate(folder); {
	case outside == nil && m.IsDir(folder):
		chart, err = helm.LoadFolder(m.options.Store, cmp.Or(repo, m.options.Repo), local)
	case outside != nil:
		return nil, outside
	case c.Repo == "":
		return nil, fmt.Errorf("the chart %s has no repo, and is not in %s", c.Name, local)
	case c.Devel && c.Version == "":
		chart, err = helm.LoadRemote(m.options.Store, c.Repo, c.Name, ">0.0.0-0")
	default:
		chart, err = helm.LoadRemote(m.options.Store, c.Repo, c.Name, c.Version)
	}
	if errors.Is(err, source.ErrNotFetched) || errors.Is(err, source.ErrUnreachable) {
		err = unavailableError{err}
	}
	return chart, err
}

// chartValues returns the files that Kustomize gives Helm.
func (m *mount) chartValues(dir string, c types.HelmChart, chart *helm.Chart) (layers []helm.Layer, err error) {
	read := func(name string) ([]byte, error) {
		if !m.options.AnyFile && !fs.ValidPath(path.Clean(name)) {
			return nil, fmt.Errorf("%s is not in or below the kustomization's folder", name)
		}
		return m.read(path.Join(dir, name))
	}
	texts := make([][]byte, 1+len(c.AdditionalValuesFiles))
	if texts[0], _ = chart.File("values.yaml"); c.ValuesFile != "" {
		if texts[0], err = read(c.ValuesFile); err != nil {
			return nil, err
		}
	}
	if len(c.ValuesInline) > 0 {
		if texts[0], err = withInline(texts[0], c); err != nil {
			return nil, err
		}
	}
	for i, name := range c.AdditionalValuesFiles {
		if texts[1+i], err = read(name); err != nil {
			return nil, err
		}
	}
	for _, text := range texts {
		values, err := helm.ParseValues(text)
		if err != nil {
			return nil, errors.New(yamldoc.Fault(err))
		}
		layers = append(layers, helm.Layer{Values: values})
	}
	return layers, nil
}

func withInline(file []byte, c types.HelmChart) ([]byte, error) {
	for range yamldoc.WiderThan(file, maxKeys) {
		return nil, fmt.Errorf("the file under valuesInline %w, so it %w", errWide, ErrUnsupported)
	}
	over, err := kyaml.FromMap(c.ValuesInline)
	if err != nil {
		return nil, err
	}
	under, err := kyaml.Parse(string(file))
	switch {
	case !slices.Contains([]string{"", "override", "merge", "replace"}, c.ValuesMerge):
		return nil, errors.New("valuesMerge must be merge, override or replace")
	case c.ValuesMerge == "replace" || errors.Is(err, io.EOF):
		return over.MarshalJSON()
	case err != nil:
		return nil, errors.New(yamldoc.Fault(err))
	case c.ValuesMerge == "merge":
		over, under = under, over
	}
	merged, err := merge2.Merge(over, under, kyaml.MergeOptions{})
	if err != nil {
		return nil, errors.New(causeOf(err.Error()))
	}
	return merged.MarshalJSON()
}
