package rules

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An appProject is the limits that an AppProject sets. They are matched as Argo CD matches them, quirks included.
type appProject struct {
	object model.Object

	SourceRepos, SourceNamespaces                          []string
	Destinations                                           []destination
	ClusterResourceWhitelist, ClusterResourceBlacklist     []kindPattern
	NamespaceResourceWhitelist, NamespaceResourceBlacklist []kindPattern
	PermitOnlyProjectScopedClusters                        bool
}

type kindPattern struct{ Group, Kind, Name string }

// readProject returns nil for one that the API server would refuse.
func readProject(o model.Object) *appProject {
	var written struct{ Spec appProject }
	if o.Decode(&written) != nil {
		return nil
	}
	written.Spec.object = o
	return &written.Spec
}

func projectLimits(p *pass, s *apiServer) {
	for _, u := range s.units {
		if a := p.argoCDOf[u]; a != nil && len(a.projects) > 0 {
			p.checkProject(s, u, a)
		}
	}
}

func (p *pass) checkProject(s *apiServer, u *model.Unit, a *argoCD) {
	spec, ok := readApplication(u)
	name := cmp.Or(spec.Project, "default")
	project, said := a.projects[name], map[string]bool{}
	if !ok || project == nil {
		return // Nothing is known of a project that is kept elsewhere.
	}
	report := func(place origin.Place, doubt, list, format string, args ...any) {
		what := fmt.Sprintf(format, args...)
		if said[what] {
			return
		}
		said[what] = true
		if a.settings["globalProjects"] != "" {
			doubt = "a global project does"
		}
		severity, advice := finding.Error, "see its "+list
		if doubt != "" {
			severity, advice = finding.NotChecked, "unless "+doubt
		}
		p.reportUnit(u, severity, cmp.Or(place, u.Place), "AppProject %s does not allow %s; %s", p.withoutClusterName(u, name), what, advice)
	}

	if own := u.OwnNamespace; own != "" && a.namespace != "" && own != a.namespace && !inNamespaces(project.SourceNamespaces, own) && !a.neighbours[own] {
		report(u.Place, "", "sourceNamespaces", "Applications in the namespace %s", own)
	}
	for _, source := range spec.sources() {
		if source.RepoURL != "" && !project.allowsSource(source.RepoURL) {
			doubt := ""
			if a.scopesRepos {
				doubt = "the repository's Secret names the project"
			}
			report(u.Place, doubt, "sourceRepos", "the repository %s", source.RepoURL)
		}
	}

	target := targetOf(u, spec.Destination)
	allows := func(namespace string, place origin.Place) bool {
		target.Namespace = namespace
		if project.allowsDestination(target, false) {
			return true
		}
		doubt := ""
		if project.allowsDestination(target, true) {
			doubt = "the cluster's real name or server is one that it lists"
		}
		report(place, doubt, "destinations", "the namespace %q on this cluster", p.withoutClusterName(u, namespace))
		return false
	}
	if d := spec.Destination; (d.Name == "") == (d.Server == "") || !allows(d.Namespace, u.NamespacePlace) {
		return // The rest follows from that.
	}
	for _, o := range u.Objects {
		clusterScoped, known := s.scope(o)
		kind := strings.TrimSuffix(o.Kind+"."+o.Group(), ".")
		switch {
		case !known && (project.allowsKind(o, true) || project.allowsKind(o, false)), known && project.allowsKind(o, clusterScoped):
			if known && !clusterScoped && o.Namespace != "" && o.Namespace != spec.Destination.Namespace {
				allows(o.Namespace, o.Origin)
			}
		case clusterScoped:
			report(o.Origin, "", "clusterResourceWhitelist and clusterResourceBlacklist", "the kind %s", kind)
		default:
			report(o.Origin, "", "namespaceResourceWhitelist and namespaceResourceBlacklist", "the kind %s", kind)
		}
	}
}

// A target is a destination, with all that is known of its cluster.
type target struct {
	destination
	// project is the one that the cluster's Secret names.
	project                                 string
	unknownName, unknownServer, unknownRest bool
}

func targetOf(u *model.Unit, d destination) target {
	c := u.Target
	if c == nil {
		if d.Name == "in-cluster" {
			d.Server = bridge.InClusterServer
		}
		return target{destination: d, unknownName: d.Name == "", unknownServer: d.Server == "", unknownRest: true}
	}
	return target{
		destination: destination{Name: c.Name, Server: c.Server}, project: c.Project,
		unknownName: c.NoSecret && d.Name == "", unknownServer: c.HoldsPlaceholder(c.Server), unknownRest: c.NoSecret,
	}
}

// matchesEntry matches an entry of a project, which ! negates.
func matchesEntry(pattern, text string, separators ...rune) bool {
	if rest, negated := strings.CutPrefix(pattern, "!"); negated {
		return !model.Glob(rest, separators...)(text)
	}
	return pattern == "*" || model.Glob(pattern, separators...)(text)
}

func denies(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// allowsDestination takes what is not known of the cluster to match, if unknownMatches is set.
func (a *appProject) allowsDestination(t target, unknownMatches bool) bool {
	scoped, entries := t.project == a.object.Name, a.Destinations
	if scoped {
		entries = append(slices.Clip(entries), destination{Server: "*", Namespace: "*"})
	}
	allowed := false
	for _, e := range entries {
		name := t.Name != "" && matchesEntry(e.Name, t.Name) || unknownMatches && t.unknownName && e.Name != ""
		server := t.Server != "" && matchesEntry(e.Server, t.Server) || unknownMatches && t.unknownServer && e.Server != "" && e.Server != bridge.InClusterServer
		switch namespace := matchesEntry(e.Namespace, t.Namespace); {
		case (name || server) && namespace:
			allowed = true
		case !name && denies(e.Name), !server && denies(e.Server) && namespace, !namespace && denies(e.Namespace) && server:
			return false
		}
	}
	return allowed && (scoped || !a.PermitOnlyProjectScopedClusters || unknownMatches && t.unknownRest)
}

func (a *appProject) allowsSource(repoURL string) (allowed bool) {
	repoURL = normalizeGitURL(repoURL)
	for _, entry := range a.SourceRepos {
		pattern := normalizeGitURL(strings.TrimPrefix(entry, "!"))
		if denies(entry) {
			pattern = "!" + pattern
		}
		matches := matchesEntry(pattern, repoURL, '/')
		if !matches && denies(entry) {
			return false
		}
		allowed = allowed || matches
	}
	return allowed
}

var scpLike = regexp.MustCompile(`^[^/:]*@[^@]+$`)

func normalizeGitURL(text string) string {
	if text = strings.ToLower(strings.TrimSpace(text)); scpLike.MatchString(text) {
		text = "ssh://" + strings.Replace(text, ":", "/", 1)
	}
	parsed, err := url.Parse(strings.TrimSuffix(text, ".git"))
	if err != nil {
		return ""
	}
	if parsed.Scheme != "ssh" {
		parsed.User = nil // A unit's manifest has lost its credentials.
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}

func (a *appProject) allowsKind(o model.Object, clusterScoped bool) bool {
	matches := func(pattern, text string) bool { ok, _ := path.Match(pattern, text); return ok }
	lists := func(e kindPattern) bool {
		return matches(e.Kind, o.Kind) && matches(e.Group, o.Group()) && (e.Name == "" || !clusterScoped || matches(e.Name, o.Name))
	}
	if clusterScoped {
		return slices.ContainsFunc(a.ClusterResourceWhitelist, lists) && !slices.ContainsFunc(a.ClusterResourceBlacklist, lists)
	}
	return (a.NamespaceResourceWhitelist == nil || slices.ContainsFunc(a.NamespaceResourceWhitelist, lists)) && !slices.ContainsFunc(a.NamespaceResourceBlacklist, lists)
}
