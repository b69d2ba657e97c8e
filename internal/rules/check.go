package rules

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// Options say which rules to apply.
type Options struct {
	// Policy adds the rules that are OfPolicy, as they stand on the day of Now.
	Policy bool
	Now    time.Time
	// Program returns what a stack's program does. If it is nil, the rules about that are skipped. It is a function
	// so that only a few stacks' resources are in memory at a time.
	Program func(stack string) inventory.Program
}

// Check returns what the rules find in a fleet, after each stack's severities and exceptions. It is finding.Sorted.
func Check(fleet *model.Fleet, o Options) []finding.Finding {
	whole := pass{
		Options: o, fleet: fleet, cache: &memo.Cache{},
		judges: map[string]*Judge{}, roles: map[*model.Cluster][]inventory.Role{}, validClusters: map[string]*model.Cluster{},
	}
	whole.argoCDAt, whole.argoCDOf = whole.readArgoCDs()
	whole.rules = slices.DeleteFunc(slices.Clone(Table), func(r Rule) bool { return r.OfPolicy && !o.Policy })
	for _, c := range fleet.Clusters {
		if whole.roles[c] = c.Roles(); c.Settings != nil {
			whole.judges[c.Stack] = NewJudge(c.Settings.Policy, o.Now)
		}
		if !c.Invalid {
			whole.validClusters[c.Stack] = c
		}
	}
	passes := slices.Repeat([]pass{whole}, len(fleet.Clusters))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(passes), func(i int) { passes[i].checkCluster(fleet.Clusters[i]) })
	for _, whole.rule = range whole.rules {
		if whole.rule.fleet != nil {
			whole.rule.fleet(&whole, fleet)
		}
	}
	for _, p := range passes {
		whole.findings = append(whole.findings, p.findings...)
	}
	for i, f := range whole.findings {
		whole.findings[i].Message = redact.URLs(f.Message)
	}
	return finding.Sorted(whole.findings)
}

func (p *pass) checkCluster(c *model.Cluster) {
	var program inventory.Program
	j := p.judges[c.Stack]
	runsProgram := j != nil && p.Policy && p.Program != nil
	if runsProgram {
		program = p.Program(c.Stack)
		j.sawResources = program.Err == nil
	}
	servers := p.serversOf(c)
	for _, p.rule = range p.rules {
		if p.rule.cluster != nil {
			p.rule.cluster(p, c)
		}
		for _, u := range c.Units {
			if p.rule.unit != nil && !u.Broken {
				p.rule.unit(p, u)
			}
		}
		for _, s := range servers {
			if p.rule.server != nil {
				p.rule.server(p, s)
			}
		}
		if p.rule.program != nil && runsProgram {
			p.rule.program(p, c, program)
		}
		if j != nil && p.rule.Production != "" && j.Severity(p.rule) != finding.Ignore {
			p.judgeRepos(c)
			p.judgeUnits(c)
			p.judgeResources(c, program.Resources)
		}
	}
}

// judge returns a finding of the rule, with the severity that it has for subject in a stack.
func (p *pass) judge(c *model.Cluster, subject, message string) finding.Finding {
	j := p.judges[c.Stack]
	return j.apply(finding.Finding{Rule: p.rule.Name, Severity: j.Severity(p.rule), Stack: c.Stack, Message: message}, subject)
}

func (p *pass) judgeRepos(c *model.Cluster) {
	if p.rule.source == nil {
		return
	}
	for _, repo := range c.Settings.Repos {
		subject, key := "gitops.repos."+repo.Name, ".revision"
		if repo.DefaultRevision {
			key = ".url"
		}
		for _, fault := range p.rule.source(model.Source{RepoURL: repo.URL, Revision: repo.Revision}) {
			f := p.judge(c, subject, subject+": "+fault)
			f.Place = c.Settings.Locate(subject + key)
			p.findings = append(p.findings, f)
		}
	}
}

// judgeUnits holds units' images to the rule, and those of their sources that are not the stack's own repositories.
func (p *pass) judgeUnits(c *model.Cluster) {
	for _, u := range c.Units {
		report := func(place origin.Place, faults []string) {
			for _, fault := range faults {
				p.reportUnit(u, p.judges[c.Stack].Severity(p.rule), place, "%s", fault)
			}
		}
		for _, s := range u.Sources {
			isRepo := func(r inventory.Repo) bool { return s.Chart == "" && r.URL == s.RepoURL && r.Revision == s.Revision }
			if p.rule.source != nil && !slices.ContainsFunc(c.Settings.Repos, isRepo) {
				report(u.Place, p.rule.source(s))
			}
		}
		for _, image := range u.Images {
			if p.rule.image == nil {
				break
			}
			if faults := p.rule.image(image); len(faults) > 0 {
				report(placeOfImage(u, image), faults)
			}
		}
	}
}

// placeOfImage returns the manifest that names an image. That of a chart may be in any of its unit's values.
func placeOfImage(u *model.Unit, image string) origin.Place {
	for _, o := range u.Objects {
		if o.Template == "" && strings.Contains(o.JSON.Value(), `"image":`+strconv.Quote(image)) {
			return cmp.Or(o.Origin, u.Place)
		}
	}
	return u.Place
}

// judgeResources makes one finding of one missing tag, not forty.
func (p *pass) judgeResources(c *model.Cluster, resources []inventory.Resource) {
	if p.rule.resource == nil {
		return
	}
	subjects := map[finding.Finding][]string{}
	for _, r := range resources {
		for _, fault := range p.rule.resource(p.judges[c.Stack], r) {
			f := p.judge(c, r.Name, fault)
			subjects[f] = append(subjects[f], r.Name)
		}
	}
	for f, names := range subjects {
		const named = 3
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		f.Place, f.Message = c.Settings.Locate(p.rule.setting(c.Settings, names[0])), spelling.FirstFew(names, named)+": "+f.Message
		p.findings = append(p.findings, f)
	}
}
