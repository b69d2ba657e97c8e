package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// An engine is the Argo CD or the Flux of one Group.
type engine interface {
	// parts is the number of things to render, which can be done side by side.
	parts() int
	render(part int)
	// conclude gives each cluster its Applications, notes the value files that are read, and returns the findings.
	conclude(*reading) []Finding
}

// Render fills in each cluster's Applications from a repository, and adds the findings of the contract between them.
// With a nil repository, it says that the contract was not checked.
func (f *Fleet) Render(repo *Repository) { f.RenderFor("", repo) }

// RenderFor is Render for only the clusters that share an engine with one stack. With no stack it is Render.
func (f *Fleet) RenderFor(stack string, repo *Repository) {
	groups, read := f.Groups(), newReading(f)
	if i := slices.IndexFunc(groups, func(g *Group) bool {
		return slices.ContainsFunc(g.Clusters, func(c *Cluster) bool { return c.Stack == stack })
	}); i >= 0 {
		// What the others read follows from the ApplicationSets' text only if they have the same ones.
		read.unsure = slices.ContainsFunc(groups, func(g *Group) bool {
			return g != groups[i] && (g.Clusters[0].Engine == Flux || g.rootRepo().Basepath+g.rootRepo().Path != groups[i].rootRepo().Basepath+groups[i].rootRepo().Path)
		})
		groups = groups[i : i+1]
	}
	var findings []Finding
	for _, group := range groups {
		findings = append(findings, group.checkMembers()...)
	}
	if repo == nil {
		f.Add(append(findings, Finding{Rule: RuleRoot, Severity: NotChecked,
			Message: "the contract with the GitOps repository; name a checkout of it with --repo"})...)
		return
	}

	files := &cache{}
	roots := map[layout]*synced{}
	var engines []engine
	parts := 0
	for _, group := range groups {
		var e engine
		if group.Clusters[0].Engine == Flux {
			e = newFlux(group, repo)
		} else {
			l, found := repo.layoutOf(group)
			if findings = append(findings, found...); roots[l] == nil {
				roots[l] = l.load()
				findings = append(findings, roots[l].findings...)
			}
			e = newArgoCD(group, roots[l], files)
		}
		engines, parts = append(engines, e), max(parts, e.parts())
	}
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	// Part by part, since the engines mostly have the same sets, and a set is quicker to render again at once.
	for i := range parts {
		for _, e := range engines {
			work.Go(func() error {
				if i < e.parts() {
					e.render(i)
				}
				return nil
			})
		}
	}
	_ = work.Wait() // What goes wrong is a finding.
	for _, e := range engines {
		findings = append(findings, e.conclude(read)...)
	}
	for top := range read.tops {
		f.RepoDir = filepath.Join(repo.dir, strings.Repeat("../", strings.Count(top.under, "/")))
	}
	for _, c := range f.Clusters {
		slices.SortStableFunc(c.Applications, func(a, b *Application) int { return cmp.Compare(a.Name, b.Name) })
	}
	f.Add(append(findings, read.unread(repo)...)...)
}

// checkMembers finds clusters that their engine could not tell apart, and a root that is missing or unknown.
func (g *Group) checkMembers() (findings []Finding) {
	report := func(c *Cluster, rule string, severity Severity, format string, args ...any) {
		findings = append(findings, Finding{Rule: rule, Severity: severity, Stack: c.Stack, Place: Place{File: c.File}, Message: fmt.Sprintf(format, args...)})
	}
	names, servers := map[string]*Cluster{}, map[string]*Cluster{}
	for _, c := range g.Clusters {
		if other := names[c.Name]; other != nil {
			report(c, RuleDuplicateName, Error, "the cluster's name on the hub %s is %s, and so is that of %s; set gitops.name on one of them",
				g.Name, c.Name, other.Stack)
		}
		if other := servers[c.Server]; other != nil && c.madeUp(c.Annotations["aws_account_id"]) {
			report(c, RuleDuplicateName, NotChecked, "it is the same EKS cluster as %s, unless their accounts differ; set accountId on both", other.Stack)
		} else if other != nil {
			report(c, RuleDuplicateName, Error, "its server is also that of %s, and two Secrets for one server stop every merge generator; remove one", other.Stack)
		}
		names[c.Name], servers[c.Server] = c, c
		if c.Engine == Flux && c.Annotations["addons_repo_url"] == "" || c == g.Hub && !c.FromSecret && g.rootRepo().URL == "" {
			report(c, RuleRoot, Warning, "gitops.repos.addons is not set, so nothing is synced and no add-on is installed; "+
				"set its url to where the GitOps repository is pushed")
		}
		if g.Hub == nil && !c.FromSecret {
			report(c, RuleRoot, NotChecked, "the hub %s is not a valid stack of this project, so its root is taken to sync this stack's "+
				"gitops.repos.addons, and clashes with its other clusters were not looked for", g.Name)
		}
	}
	return findings
}

// A cache holds what was made from a repository's files, since most clusters ask for the same.
type cache struct{ entries sync.Map }

// cached returns what load gives, calling it once for each key.
func cached[T any](c *cache, key any, load func() (T, error)) (T, error) {
	entry, ok := c.entries.Load(key)
	if !ok {
		entry, _ = c.entries.LoadOrStore(key, sync.OnceValues(load))
	}
	return entry.(func() (T, error))()
}
