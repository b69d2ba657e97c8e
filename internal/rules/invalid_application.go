package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

var refName = regexp.MustCompile(`^[\w-]+$`)

func invalidApplication(p *pass, u *model.Unit) {
	spec, ok := readApplication(u)
	if !ok {
		return
	}
	switch d, place := spec.Destination, cmp.Or(u.NamespacePlace, u.Place); {
	case d.Name != "" && d.Server != "":
		p.reportUnit(u, finding.Error, place, "the destination has both name and server, which Argo CD refuses; keep one")
	case d.Name == "" && d.Server == "":
		p.reportUnit(u, finding.Error, place, "the destination has neither name nor server, which Argo CD refuses; set one")
	}
	sources, refs := spec.sources(), map[string]bool{}
	if len(sources) == 0 {
		p.reportUnit(u, finding.Error, u.Place, "it has no source, which Argo CD refuses; set source or sources")
	}
	for i, s := range sources {
		name, fault := "source", s.fault(len(spec.Sources) > 0)
		if len(spec.Sources) > 0 {
			name = fmt.Sprintf("sources[%d]", i)
		}
		if s.Ref != "" && refs[s.Ref] {
			fault = "repeats the ref " + s.Ref
		}
		if refs[s.Ref] = true; fault != "" && spec.SourceHydrator == nil {
			p.reportUnit(u, finding.Error, u.Place, "%s %s, which Argo CD refuses", name, fault)
		}
	}
}

func (s applicationSource) fault(oneOfSeveral bool) string {
	var tools []string
	for tool, options := range map[string]map[string]any{"helm": s.Helm, "kustomize": s.Kustomize, "directory": s.Directory} {
		if !isZero(options) { // Argo CD drops a section that says nothing.
			tools = append(tools, tool)
		}
	}
	if s.Plugin != nil {
		tools = append(tools, "plugin")
	}
	switch {
	case s.RepoURL == "":
		return "has no repoURL"
	case s.Path == "" && s.Chart == "" && !oneOfSeveral:
		return "has neither path nor chart"
	case s.Path == "" && s.Chart == "" && s.Ref == "":
		return "has none of path, chart and ref"
	case s.Chart != "" && s.TargetRevision == "":
		return "has a chart and no targetRevision"
	case s.Ref != "" && !refName.MatchString(s.Ref):
		return "has a ref with more than letters, digits, _ and -"
	case len(tools) > 1:
		return "has options for " + strings.Join(slices.Sorted(slices.Values(tools)), " and ") + " at once"
	}
	return ""
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(entry any) bool { return !isZero(entry) })
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false
}
