package rules

import (
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// The settings that give Argo CD more namespaces, by kind. AppProjects have none.
var namespaceSettings = map[string]string{model.Application: "application.namespaces", "ApplicationSet": "applicationsetcontroller.namespaces"}

func unwatchedNamespaces(p *pass, s *apiServer) {
	unmanagedNamespaces(p, s)
	a := p.argoCDAt[s.cluster]
	if a == nil || a.namespace == "" && len(s.cluster.Roots) == 0 {
		return
	}
	own := []string{a.namespace}
	if a.namespace == "" { // It is most likely the root's, or the usual one.
		own = []string{s.cluster.Roots[0].Namespace, "argocd"}
	}
	for u, o := range s.objects {
		if !isArgoCDKind(kindOf(o)) {
			continue
		}
		namespace, setting := s.namespace(u, o), namespaceSettings[o.Kind]
		if namespace == "" || slices.Contains(own, namespace) || a.neighbours[namespace] || inNamespaces(strings.Split(a.settings[setting], ","), namespace) {
			continue
		}
		severity, advice := finding.Error, "move it to "+a.namespace
		switch {
		case a.namespace == "":
			severity, advice = finding.NotChecked, "unless it is set up to, or does not run in "+own[0]
		case setting != "" && !a.certain:
			severity, advice = finding.NotChecked, "unless its "+setting+" lists that"
		case setting != "":
			advice += ", or list " + namespace + " in Argo CD's " + setting
		}
		p.reportObject(u, o, severity, "%s is in the namespace %s, where Argo CD does not look for it; %s", p.describe(u, o), namespace, advice)
	}
}

// unmanagedNamespaces finds what lies outside the namespaces to which the cluster's Secret limits Argo CD.
func unmanagedNamespaces(p *pass, s *apiServer) {
	if s.cluster == nil || s.cluster.Settings == nil || len(s.cluster.Settings.Namespaces) == 0 {
		return
	}
	limits := s.cluster.Settings
	for _, u := range s.units {
		said := map[string]bool{}
		for _, o := range u.Objects {
			namespace := s.namespace(u, o)
			clusterScoped, known := s.scope(o)
			switch {
			case !known || said[namespace]:
				continue
			case clusterScoped && !limits.ClusterResources:
				p.reportObject(u, o, finding.Error, "%s has no namespace, and gitops.secret.namespaces limits Argo CD to some; set gitops.secret.clusterResources", p.describe(u, o))
			case namespace != "" && !slices.Contains(limits.Namespaces, namespace):
				p.reportObject(u, o, finding.Error, "%s is in the namespace %s, which Argo CD does not manage on this cluster; add it to gitops.secret.namespaces",
					p.describe(u, o), p.withoutClusterName(u, namespace))
			default:
				continue
			}
			said[namespace] = true
		}
	}
}
