package templates

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

// An Engine renders the releases of one chart, and keeps what they share. It is safe for concurrent use.
type Engine struct {
	parsed, files memo.Cache
}

// A File is what one template gave.
type File struct {
	// Name starts with the chart's, as in web/charts/redis/templates/service.yaml.
	Name   string
	Source *common.File
	Text   string
}

// A Failure is a fault in a template, or one that a template reports.
type Failure struct {
	// File is the template that was being rendered. It has no Text.
	File
	Err error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

type job struct {
	File
	scope    map[string]any
	basePath string
}

var executors = sync.Pool{New: func() any { return newExecutor() }}

// Render runs the templates of a chart whose dependencies have been processed, on what Helm's ToRenderValues gives, and may
// change those values. asked are the arguments of .Capabilities.APIVersions.Has, even if it fails.
func (e *Engine) Render(c *chart.Chart, values common.Values) (files []File, asked []string, err error) {
	var jobs []job
	if _, err := e.collect(c, values, &jobs); err != nil {
		return nil, nil, err
	}
	// Helm's order: the last definition of a name wins, and a template may change values for those after it.
	slices.SortStableFunc(jobs, func(a, b job) int {
		return cmp.Or(cmp.Compare(strings.Count(b.Name, "/"), strings.Count(a.Name, "/")), cmp.Compare(b.Name, a.Name))
	})
	m := executors.Get().(*executor)
	defer func() {
		if m.state = (state{}); cap(m.written) > maxOutput {
			m.written = nil
		}
		executors.Put(m)
	}()
	m.set = map[string]*template.Template{}
	for i, j := range jobs {
		trees, err := memo.Try(&e.parsed, j.File, func() (parsed, error) { return m.parse(j.Name, string(j.Source.Data)) })
		if err != nil {
			return nil, nil, &Failure{j.File, err}
		}
		jobs[i].Name = trees[0].ParseName // The same text, which every release's objects can then share.
		m.define(trees)
	}
	for _, j := range jobs {
		if strings.HasPrefix(path.Base(j.Name), "_") {
			continue
		}
		j.scope["Template"] = common.Values{"Name": j.Name, "BasePath": j.basePath}
		if j.Text, err = m.runFile(j.Name, j.scope); err != nil {
			return nil, m.asked, &Failure{j.File, err}
		}
		files = append(files, j.File)
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return files, m.asked, nil
}

// collect adds the templates of a chart and its dependencies to jobs, and returns what they get as their dot.
func (e *Engine) collect(c *chart.Chart, outer common.Values, jobs *[]job) (scope map[string]any, err error) {
	subcharts := map[string]any{}
	scope = map[string]any{"Release": outer["Release"], "Capabilities": outer["Capabilities"], "Values": common.Values{}, "Subcharts": subcharts}
	if scope["Chart"], err = helmMetadata(c); err != nil {
		return nil, err
	}
	var first *common.File // Which tells one chart's files from another's.
	if len(c.Files) > 0 {
		first = c.Files[0]
	}
	if scope["Files"], err = memo.Try(&e.files, first, func() (any, error) { return helmFiles(c) }); err != nil {
		return nil, err
	}
	if c.IsRoot() {
		scope["Values"] = outer["Values"]
	} else if own, err := outer.Table("Values." + c.Name()); err == nil {
		scope["Values"] = own
	}
	for _, dependency := range c.Dependencies() {
		if subcharts[dependency.Name()], err = e.collect(dependency, scope, jobs); err != nil {
			return nil, err
		}
	}
	folder := c.ChartFullPath()
	basePath := path.Join(folder, "templates")
	for _, file := range c.Templates {
		if !strings.EqualFold(c.Metadata.Type, "library") || strings.HasPrefix(path.Base(file.Name), "_") {
			*jobs = append(*jobs, job{File{Name: path.Join(folder, file.Name), Source: file}, scope, basePath})
		}
	}
	return scope, nil
}
