package check

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

const (
	// What a stack with no gitops.repos.addons is checked with.
	standInURL = "https://example.com/gitops.repos.addons.git"
	// The name of a hub whose Secret is not at hand.
	absentHub = "(hub)"
)

// argoCD is one Argo CD: its clusters, and the ApplicationSets that its root syncs.
type argoCD struct {
	*synced
	group    *Group
	files    *cache
	url      string
	renderer *appset.Renderer
	// members are in the order of the renderer's Matches.
	members          []*member
	byName, byServer map[string]*member
	// outcomes has an entry for each set, so that sets can be rendered side by side.
	outcomes []outcome
}

// An outcome is what is kept of one set's rendering.
type outcome struct {
	deployments []*deployment
	findings    []Finding
	selections  []selection
	// unsure is set if the set may make more than was rendered.
	unsure bool
}

// A selection is how a set's selectors judge one cluster.
type selection struct {
	matched bool
	// labels are those that it has, and that the set asks for.
	labels []string
	// reason is why the set does not match.
	reason string
}

func newArgoCD(group *Group, root *synced, files *cache) *argoCD {
	a := &argoCD{
		synced: root, group: group, files: files, url: cmp.Or(group.rootRepo().URL, standInURL),
		byName: map[string]*member{}, byServer: map[string]*member{}, outcomes: make([]outcome, len(root.sets)),
	}
	var clusters []appset.Cluster
	for _, c := range group.Clusters {
		if a.byName[c.Name] != nil {
			continue // It cannot register, which is reported.
		}
		annotations := c.Annotations
		if a.url == standInURL && !c.FromSecret {
			annotations = c.withStandInRepo()
		}
		server := c.Server
		if a.byServer[server] != nil && c.madeUp(server) {
			server += "/" + c.Name // Only the stand-ins are known to be equal.
		}
		m := newMember(c)
		m.index = len(a.members)
		a.members, a.byName[c.Name], a.byServer[server] = append(a.members, m), m, m
		clusters = append(clusters, appset.Cluster{Name: c.Name, Server: server, Project: c.Project, Labels: c.Labels, Annotations: annotations})
	}
	if a.byServer[inCluster] == nil {
		// Or else the renderer adds a bare cluster, which the real hub is not.
		clusters = append(clusters, appset.Cluster{Name: absentHub, Server: inCluster})
	}
	a.renderer = appset.NewRenderer(clusters, func(url, _ string) fs.FS {
		if !sameRepository(url, a.url) {
			return nil
		}
		return a.top()
	})
	return a
}

// withStandInRepo returns the cluster's annotations as they would be with gitops.repos.addons set.
func (c *Cluster) withStandInRepo() map[string]string {
	annotations := bridge.Cluster{Repos: map[string]bridge.Repo{bridge.AddonsRepo: {URL: standInURL}}}.Metadata().Annotations
	maps.Copy(annotations, c.Annotations)
	return annotations
}

func (a *argoCD) parts() int { return len(a.sets) }

// render renders and inspects one set.
func (a *argoCD) render(i int) {
	s, o := a.sets[i], &a.outcomes[i]
	result := a.renderer.Render(s.Set)
	failing := map[*member]bool{}
	for _, p := range result.Problems {
		if p.Cluster == absentHub {
			continue
		}
		finding, m := a.problem(p), a.byName[p.Cluster]
		switch {
		case m != nil && p.Key != "":
			finding.Stack, finding.Rule = m.Stack, RuleMissingKey
			finding.Message = m.missingKey(p.Key) + ". Until then Argo CD applies nothing of ApplicationSet " + s.Name
		case m != nil:
			finding.Stack = m.Stack
		}
		if o.findings = append(o.findings, finding); m != nil && p.Kind == appset.Failed {
			failing[m] = true
		}
		o.unsure = o.unsure || p.Kind != appset.Warning
	}
	for _, match := range result.Matches[:min(len(a.members), len(result.Matches))] {
		o.selections = append(o.selections, judge(match, o.unsure))
	}
	for _, generated := range result.Applications {
		target := cmp.Or(a.byName[generated.Destination.Name], a.byServer[generated.Destination.Server])
		if generated.Destination.Name == "in-cluster" && target == nil {
			target = a.byServer[inCluster]
		}
		owner := cmp.Or(a.byName[generated.Cluster], target)
		if owner == nil && a.group.Hub != nil {
			owner = a.members[0]
		}
		if owner == nil || generated.Cluster == absentHub {
			continue
		}
		in := inspection{argoCD: a, generated: generated, deployment: &deployment{owner: owner, target: target, text: s.text}}
		if owner.index < len(o.selections) {
			in.labels = o.selections[owner.index].labels
		}
		if in.run(s); len(failing) > 0 && !failing[owner] {
			in.report(RuleManifest, Warning, s.place, "ApplicationSet %s fails for another cluster of this hub, so Argo CD applies none of it", s.Name)
		}
		o.deployments, o.findings = append(o.deployments, in.deployment), append(o.findings, in.findings...)
	}
}

func judge(match appset.Match, unsure bool) selection {
	s := selection{matched: match.Matched}
	var unmet []string
	for _, r := range match.Requirements {
		switch {
		case r.Met && r.Present:
			s.labels = append(s.labels, strings.TrimPrefix(r.Key, "metadata.labels."))
		case !r.Met && !match.Matched && !slices.Contains(unmet, describeUnmet(r)):
			unmet = append(unmet, describeUnmet(r))
		}
	}
	switch {
	case match.Matched:
	case len(unmet) > 0:
		s.reason = strings.Join(unmet, "; ")
	case unsure:
		s.reason = "it could not be rendered"
	default:
		s.reason = "its generators give nothing for this cluster"
	}
	return s
}

func describeUnmet(r appset.Requirement) string {
	wanted := strings.Join(r.Values, " or ")
	switch {
	case r.Operator == "Exists":
		return "the label " + r.Key + " is missing"
	case !r.Present:
		return "the label " + r.Key + "=" + wanted + " is missing"
	case r.Operator == "In":
		return fmt.Sprintf("the label %s is %q, not %s", r.Key, r.Actual, wanted)
	default:
		return fmt.Sprintf("it leaves out clusters whose label %s is %q", r.Key, r.Actual)
	}
}

func (a *argoCD) conclude(read *reading) (findings []Finding) {
	var all []*deployment
	unread, nested := slices.Clone(a.unread), false
	for i, o := range a.outcomes {
		findings, all = append(findings, o.findings...), append(all, o.deployments...)
		made := map[*member]bool{}
		for _, d := range o.deployments {
			made[d.owner], nested = true, nested || d.makesMore
			d.owner.Applications = append(d.owner.Applications, d.Application)
			if d.target != nil {
				d.target.deployments = append(d.target.deployments, d)
			}
		}
		for j, s := range o.selections {
			m := a.members[j]
			miss := Unmatched{a.sets[i].Name, a.sets[i].place, s.reason}
			if !s.matched && !made[m] {
				m.Unmatched = append(m.Unmatched, miss)
			}
			for _, label := range s.labels {
				if s.matched {
					m.selected[label] = true
				} else {
					m.nearMisses[label] = miss
				}
			}
		}
		if o.unsure {
			unread = append(unread, a.sets[i].text)
		}
	}
	for _, m := range a.members {
		findings = append(findings, m.unselected(func(label string) Severity {
			switch {
			case nested || slices.ContainsFunc(unread, func(text string) bool { return strings.Contains(text, label) }):
				return NotChecked
			case a.bare:
				return Warning // These may not be all the sets.
			}
			return Error
		})...)
		findings = append(findings, m.unusedRoles()...)
	}
	read.note(a.layout, a.group.rootRepo().Basepath, all)
	read.noteSets(a.synced)
	return append(findings, duplicates(all)...)
}
