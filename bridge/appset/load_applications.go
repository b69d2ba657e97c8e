package appset

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// Applications returns those that are written out in a file of YAML documents or JSON values, as [Read] returns its
// sets. They have no Set.
func Applications(name string, content []byte) (applications []*Application, problems []Problem) {
	l := loader{file: name}
	for _, document := range manifest.Split(manifest.Text(content)) {
		kind := applicationKind.FindStringIndex(document.Text)
		if kind == nil || !strings.Contains(document.Text, "argoproj.io/") {
			continue
		}
		switch value, at, fault := document.Parse(); {
		case fault == nil:
			eachObject(value, at, l.application)
		case setKind.MatchString(document.Text):
			// Read reports it.
		case foreignTemplate.MatchString(document.Text):
			l.report(NotChecked, document.Line+strings.Count(document.Text[:kind[0]], "\n"), "", "this Application is a template for another tool"+stdinAdvice)
		default:
			l.report(Failed, fault.Line, "", fault.Message)
		}
	}
	return l.applications, l.problems
}

var applicationKind = regexp.MustCompile(`(?m)^[^#\n]*\bkind["']?\s*:\s*["']?Application\b`)

func (l *loader) application(object map[string]any, at manifest.Location) {
	version, _ := object["apiVersion"].(string)
	metadata, _ := object["metadata"].(map[string]any)
	spec, _ := object["spec"].(map[string]any)
	switch name, _ := metadata["name"].(string); {
	case object["kind"] != "Application" || !strings.HasPrefix(version, "argoproj.io/"):
		return
	case version != apiVersion:
		l.report(Failed, at.Key("apiVersion").Line(), "", "an Application needs apiVersion: "+apiVersion)
		return
	case name == "":
		l.report(Failed, at.Path("metadata.name").Line(), "", "an Application needs a metadata.name that is text")
		return
	case spec == nil:
		l.report(Failed, at.Key("spec").Line(), "", "an Application needs a spec")
		return
	}
	// The rest is the API server's, as in what kubectl prints.
	maps.DeleteFunc(metadata, func(key string, _ any) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations", "finalizers"}, key)
	})
	var written argo.Template
	ofMetadata := manifest.Decode(metadata, at.Key("metadata"), "metadata", &written.Metadata)
	ofSpec := manifest.Decode(spec, at.Key("spec"), "spec", &written.Spec)
	l.reportFaults(Warning, "", slices.Concat(ofMetadata.Warnings, ofSpec.Warnings))
	faults := slices.Concat(ofMetadata.Errors, ofSpec.Errors)

	a := &Application{file: l.file, at: at}
	meta := &a.object.Metadata
	meta.Name, meta.Namespace, meta.Finalizers = written.Metadata.Name, written.Metadata.Namespace, written.Metadata.Finalizers
	meta.Labels, meta.Annotations = written.Metadata.Labels, written.Metadata.Annotations
	a.object.APIVersion, a.object.Kind, a.object.Spec = apiVersion, "Application", written.Spec
	if err := a.fillFromObject(); err != nil {
		faults = append(faults, manifest.Fault{Line: at.Line(), Message: err.Error()})
	}
	l.reportFaults(Failed, "", faults)
	if len(faults) == 0 {
		l.applications = append(l.applications, a)
	}
}
