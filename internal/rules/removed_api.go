package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func unservedAPIs(p *pass, s *apiServer) {
	if s.cluster != nil && s.minor > kubeapi.Newest {
		p.reportCluster(s.cluster, finding.NotChecked, "what changed after Kubernetes 1.%d, the newest that this release knows; only planned removals were looked for", kubeapi.Newest)
	}
	for u, o := range s.objects {
		if severity, fault := unserved(s, o); fault != "" {
			p.reportObject(u, o, severity, "%s: %s", p.describe(u, o), fault)
		}
	}
}

const kustomizeGroup = "kustomize.config.k8s.io"

func unserved(s *apiServer, o model.Object) (finding.Severity, string) {
	if o.Group() == kustomizeGroup {
		return finding.Error, "it is read as a plain manifest, and no cluster takes one, so the sync fails; remove the source's directory block, or exclude the overlay"
	}
	if crds := s.crds[kindOf(o)]; len(crds) > 0 {
		if slices.ContainsFunc(crds, func(crd *kubeapi.CRD) bool { _, ok := crd.Served[versionOf(o)]; return ok }) {
			return "", ""
		}
		return finding.Error, fmt.Sprintf("its CRD does not serve %s, only %s", o.APIVersion, strings.Join(slices.Sorted(maps.Keys(crds[0].Served)), ", "))
	}
	if unit, ok := fluxUnits[kindOf(o)]; ok && !slices.Contains(unit.versions, versionOf(o)) {
		return finding.Warning, fmt.Sprintf("no Flux up to 2.9 serves %s; use %s", o.APIVersion, unit.versions[0])
	}
	kind, known := kubeapi.Lookup(o.APIVersion, o.Kind)
	if known && kind.Removed == 0 && kind.ServedBy(s.minor) || !kubeapi.IsBuiltIn(o.Group()) {
		return "", ""
	}
	advice := ""
	if preferred := kubeapi.Preferred(o.Group(), o.Kind, s.minor); preferred != "" && preferred != o.APIVersion {
		advice = "; use " + preferred
	}
	switch {
	case !known && strings.Contains(o.APIVersion, "alpha") && strings.Contains(o.Group(), "."):
		return finding.NotChecked, o.APIVersion + " is an alpha API that this release does not know" + advice
	case !known:
		if guess, near := spelling.Nearest(o.Kind, kubeapi.KindsOf(o.Group())); advice == "" && near {
			advice = "; did you mean " + guess + "?"
		}
		return finding.Error, fmt.Sprintf("Kubernetes has no such kind in %q%s", o.APIVersion, advice)
	case s.minor < kind.Introduced:
		return finding.Error, fmt.Sprintf("%s has that kind only from Kubernetes 1.%d%s", o.APIVersion, kind.Introduced, advice)
	case kind.Removed <= s.minor && s.stated, kind.Removed <= oldestMinor:
		return finding.Error, fmt.Sprintf("%s was removed in Kubernetes 1.%d%s", o.APIVersion, kind.Removed, advice)
	}
	return finding.Warning, fmt.Sprintf("%s is not served from Kubernetes 1.%d on%s", o.APIVersion, kind.Removed, advice)
}
