package appset

import (
	"fmt"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A Set is an ApplicationSet from [Load] or [Read].
type Set struct {
	Name string
	// Namespace is empty where the manifest has none. The set's Applications get it.
	Namespace string
	Position  Position

	spec argo.SetSpec
	// at is the location of the spec.
	at manifest.Location
	// statePool has the states that no call of Render is using.
	statePool sync.Pool
}

const apiVersion = "argoproj.io/v1alpha1"

func (l *loader) set(object map[string]any, at manifest.Location) {
	metadata, _ := object["metadata"].(map[string]any)
	spec, _ := object["spec"].(map[string]any)
	set := &Set{Position: Position{l.file, at.Line()}, at: at.Key("spec")}
	set.Name, _ = metadata["name"].(string)
	set.Namespace, _ = metadata["namespace"].(string)

	switch version, _ := object["apiVersion"].(string); {
	case version != apiVersion && spec["generators"] == nil, metadata == nil && spec == nil:
		// Another tool's kind of the same name, or a reference to a set.
		return
	case version != apiVersion:
		l.report(Failed, at.Key("apiVersion").Line(), set.Name, "an ApplicationSet needs apiVersion: "+apiVersion)
		return
	case set.Name == "":
		l.report(Failed, at.Path("metadata.name").Line(), "", "an ApplicationSet needs a metadata.name that is text")
		return
	case spec["generators"] == nil || spec["template"] == nil:
		l.report(NotChecked, at.Line(), set.Name,
			"this ApplicationSet lacks spec.generators or spec.template, as a Kustomize patch or base may"+stdinAdvice)
		return
	}

	findings := manifest.Decode(spec, set.at, "spec", &set.spec)
	l.reportFaults(Failed, set.Name, findings.Errors)
	l.reportFaults(Warning, set.Name, findings.Warnings)
	l.reportFaults(Warning, set.Name, dropIgnoredGenerators(set.spec.Generators, set.at.Key("generators"), 0))
	if len(findings.Errors) == 0 {
		l.sets = append(l.sets, set)
	}
}

// dropIgnoredGenerators drops what Argo CD does not read of the generators, and says what that was.
func dropIgnoredGenerators(generators []argo.Generator, at manifest.Location, depth int) (dropped []manifest.Fault) {
	for i := range generators {
		g, at := &generators[i], at.Index(i)
		if depth == 0 && len(kindsOf(g)) == 0 {
			message := fmt.Sprintf("spec.generators[%d] has no generator, and yields nothing; for every cluster, write clusters: {}", i)
			dropped = append(dropped, manifest.Fault{Line: at.Line(), Message: message})
		}
		if depth == 2 && (g.Matrix != nil || g.Merge != nil) {
			g.Matrix, g.Merge = nil, nil
			dropped = append(dropped, manifest.Fault{Line: at.Line(), Message: "Argo CD ignores a matrix or a merge that is inside two others"})
		}
		for _, kind := range kindsOf(g) {
			if depth > 0 && kind.template != nil && *kind.template != nil {
				message := fmt.Sprintf("Argo CD ignores the template of a nested %s generator", kind.name)
				dropped = append(dropped, manifest.Fault{Line: at.Path(kind.name + ".template").Line(), Message: message})
				// The others are still expanded in the second half of a matrix, where they can fail.
				if kind.children != nil {
					*kind.template = nil
				}
			}
			dropped = append(dropped, dropIgnoredGenerators(kind.children, at.Path(kind.name+".generators"), depth+1)...)
		}
	}
	return dropped
}
