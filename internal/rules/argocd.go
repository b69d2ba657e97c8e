package rules

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An argoCD is what is known of how one Argo CD is set up.
type argoCD struct {
	group *model.Group
	// namespace is its own, or empty if nothing states it.
	namespace string
	// settings are the entries of argocd-cm and argocd-cmd-params-cm. Unless certain is set, there may be others.
	settings map[string]string
	certain  bool
	// neighbours are the namespaces of its cluster in which another Argo CD may run.
	neighbours map[string]bool
	// projects has nil for a name that two different AppProjects have.
	projects map[string]*appProject
	// scopesRepos is set if a repository's Secret names a project, and so adds to its sourceRepos.
	scopesRepos bool
}

// readArgoCDs returns each Argo CD by the cluster where it runs, and by its Applications.
func (p *pass) readArgoCDs() (map[*model.Cluster]*argoCD, map[*model.Unit]*argoCD) {
	byHub, byUnit := map[*model.Cluster]*argoCD{}, map[*model.Unit]*argoCD{}
	for _, g := range p.fleet.Groups {
		if len(g.Clusters) == 0 || g.Clusters[0].Engine == inventory.Flux {
			continue
		}
		a := &argoCD{group: g, settings: map[string]string{}, neighbours: map[string]bool{}, projects: map[string]*appProject{}}
		// A hub that is not at hand still has the root that its spokes name.
		home := g.Clusters[0]
		if g.Hub != nil {
			home, byHub[g.Hub] = g.Hub, a
		}
		a.read(home)
		for _, u := range g.Units {
			byUnit[u] = a
		}
	}
	return byHub, byUnit
}

func (a *argoCD) read(home *model.Cluster) {
	units := home.Roots
	if home == a.group.Hub {
		units = slices.Concat(units, home.Deployed)
	}
	if home == a.group.Hub && home.Hub == "" { // A spoke's annotation is about its hub's Argo CD.
		a.namespace = home.Annotations["argocd_namespace"]
	}
	if s := home.Settings; s != nil && s.ArgoCD != nil {
		a.certain = true
		maps.Copy(a.settings, s.ArgoCD)
	}
	for _, u := range units {
		// Git may take over the installation.
		if !u.Rendered() && u.Kind != model.Root && (u.Namespace == a.namespace && !u.LacksChart || strings.Contains(u.Main().Chart+u.Main().Path, "argo")) {
			a.certain, a.neighbours[u.Namespace] = a.certain && u.Namespace != a.namespace, true
		}
		for _, o := range u.Objects {
			a.readObject(u, o)
		}
	}
}

// A flag that sets Argo CD's namespaces, past its ConfigMap.
var namespacesFlag = regexp.MustCompile(`--application(set)?-namespaces`)

func (a *argoCD) readObject(u *model.Unit, o model.Object) {
	namespace := cmp.Or(o.Namespace, u.Namespace)
	own := a.namespace == "" || namespace == "" || namespace == a.namespace
	switch written := o.JSON.Value(); {
	case o.Kind == "AppProject" && own && isArgoCDKind(kindOf(o)):
		project := readProject(o)
		if other, seen := a.projects[o.Name]; seen && (other == nil || other.object.JSON != o.JSON) {
			project = nil
		}
		a.projects[o.Name] = project
	case o.Kind == "ArgoCD", o.Kind == "ConfigMap" && o.Name == "argocd-cm" && !own:
		a.neighbours[namespace] = true
	case !own:
	case o.Kind == "ConfigMap" && (o.Name == "argocd-cm" || o.Name == "argocd-cmd-params-cm"):
		var configMap struct{ Data map[string]string }
		_ = o.Decode(&configMap) // A wrong type is another rule's.
		maps.Copy(a.settings, configMap.Data)
	case o.Kind == "Deployment" || o.Kind == "StatefulSet":
		a.certain = a.certain && !namespacesFlag.MatchString(written)
	case strings.HasSuffix(o.Kind, "Secret"): // Sealed and external ones too.
		a.scopesRepos = a.scopesRepos || strings.Contains(written, `"argocd.argoproj.io/secret-type":"repository"`) && strings.Contains(written, `"project"`)
	}
}

// inNamespaces matches as Argo CD does a list of namespaces, where one between slashes is a regular expression.
func inNamespaces(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSpace(pattern)
		if len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			// Argo CD's dialect has look-aheads. What Go's cannot read gets the benefit of the doubt.
			matches, err := regexp.MatchString(pattern[1:len(pattern)-1], namespace)
			return matches || err != nil
		}
		return model.Glob(pattern)(namespace)
	})
}

// An application is the part of an Application's spec that Argo CD checks before it renders anything.
type application struct {
	Project        string
	Destination    destination
	Source         *applicationSource
	Sources        []applicationSource
	SourceHydrator *struct{ DrySource applicationSource }
}

type destination struct{ Name, Server, Namespace string }

type applicationSource struct {
	RepoURL, Path, Chart, Ref, TargetRevision string
	Helm, Kustomize, Directory, Plugin        map[string]any
}

// readApplication returns false for a unit that is none.
func readApplication(u *model.Unit) (application, bool) {
	var manifest struct{ Spec application }
	ok := u.Kind == model.Application && json.Unmarshal(u.Manifest, &manifest) == nil
	return manifest.Spec, ok
}

// sources returns those that count.
func (a application) sources() []applicationSource {
	switch {
	case a.SourceHydrator != nil:
		return []applicationSource{a.SourceHydrator.DrySource}
	case len(a.Sources) > 0:
		return a.Sources
	case a.Source != nil:
		return []applicationSource{*a.Source}
	}
	return nil
}
