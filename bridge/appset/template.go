package appset

import (
	"cmp"
	"encoding/json"
	"slices"

	"dario.cat/mergo"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// mergeTemplates fills in what a generator's template leaves empty.
func mergeTemplates(override *argo.Template, base argo.Template) (merged argo.Template, err error) {
	// The merge writes into its first argument, which must not be the set's own.
	data, err := json.Marshal(override)
	if err != nil {
		return merged, err
	}
	if err := json.Unmarshal(data, &merged); err != nil {
		return merged, err
	}
	err = mergo.Merge(&merged, base)
	return merged, err
}

// A compiledTemplate makes the Applications of one generator.
type compiledTemplate struct {
	template argo.Template
	at       manifest.Location
	// bytes is the size of the template, of which each Application is a copy.
	bytes int
	fill  func(*trace) (argo.Template, *renderError)
	patch func(*trace) (string, *renderError)
	// parseErrors are its strings that do not parse.
	parseErrors []*renderError
	// work is what compiling it cost.
	work int
}

// compileTemplate compiles the set's template under that of one generator.
func (s *renderState) compileTemplate(override **argo.Template, at manifest.Location) (*compiledTemplate, *renderError) {
	if compiled := s.templates[override]; compiled != nil {
		return compiled, failed(compiled.at.Line(), s.engine.SpendOnSet(compiled.work))
	}
	compiled := &compiledTemplate{template: s.set.spec.Template, at: at.Over(s.set.at.Key("template"))}
	if *override != nil {
		var err error
		if compiled.template, err = mergeTemplates(*override, compiled.template); err != nil {
			return nil, failf(compiled.at.Line(), "merging the generator's template: %w", err)
		}
	}
	before := s.engine.Spent()
	c := compiler{renderState: s, forApplication: true}
	compiled.fill = compileAs(&c, compiled.template, compiled.at)
	if patch := s.set.spec.TemplatePatch; patch != nil {
		compiled.patch = c.text(*patch, fieldRef{Location: s.set.at.Key("templatePatch"), path: patchField})
	}
	err := s.engine.SpendOnSet(expand.Step * c.values)
	compiled.bytes, compiled.parseErrors, compiled.work = c.bytes, c.parseErrors, s.engine.Spent()-before
	s.templates[override] = compiled
	return compiled, failed(compiled.at.Line(), err)
}

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// About how much memory an Application takes beyond its text, and each of its findings.
const (
	applicationBytes = 1024
	findingBytes     = 256
)

func (s *renderState) renderApplication(compiled *compiledTemplate, source paramSet) (*Application, *renderError) {
	s.engine.Begin()
	t := &trace{params: source.params, cluster: source.cluster, missing: slices.Clone(source.missing), retyped: slices.Clip(source.retyped)}
	template := compiled.template
	var f *renderError
	// Without parameters Argo CD takes the template as it is.
	if len(source.params) > 0 {
		if f = failed(compiled.at.Line(), s.engine.CheckOptions()); f != nil {
			return nil, f
		}
		if template, f = compiled.fill(t); f != nil {
			return nil, f
		}
		if len(template.Metadata.Finalizers) == 0 && !s.set.spec.SyncPolicy.PreserveResourcesOnDeletion {
			template.Metadata.Finalizers = []string{resourcesFinalizer}
		}
	}
	a := &Application{Set: s.set, Cluster: source.cluster, file: s.set.Position.File, at: compiled.at}
	object := &a.object
	meta := template.Metadata
	object.Metadata.Name, object.Metadata.Labels, object.Metadata.Annotations = meta.Name, meta.Labels, meta.Annotations
	object.Metadata.Finalizers, object.Spec = meta.Finalizers, template.Spec
	if compiled.patch != nil {
		line := s.set.at.Key("templatePatch").Line()
		if f = failed(line, s.engine.CheckOptions()); f != nil {
			return nil, f
		}
		patch, f := compiled.patch(t)
		if f != nil {
			return nil, f
		}
		if err := s.applyPatch(object, patch); err != nil {
			return nil, failf(line, "templatePatch cannot be applied: %w", err).attributeTo("", t.missing...)
		}
	}
	object.APIVersion, object.Kind, object.Metadata.Namespace = apiVersion, "Application", s.set.Namespace
	if err := cmp.Or(s.engine.Keep(applicationBytes+compiled.bytes+findingBytes*(len(t.missing)+len(t.retyped))), a.fillFromObject(), t.setFindings(a)); err != nil {
		return nil, failed(compiled.at.Line(), err)
	}
	return a, nil
}
