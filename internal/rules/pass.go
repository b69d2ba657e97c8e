package rules

import (
	"fmt"
	"path/filepath"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A pass is what a check reports to. Each goroutine has its own copy, and they only read its maps.
type pass struct {
	Options
	fleet *model.Fleet
	// cache has what was worked out of each distinct object, since most clusters get the same ones.
	cache *memo.Cache
	// validClusters are by stack. argoCDAt has each Argo CD by the cluster where it runs, and argoCDOf by its Applications.
	validClusters map[string]*model.Cluster
	argoCDAt      map[*model.Cluster]*argoCD
	argoCDOf      map[*model.Unit]*argoCD
	// judges are those of the valid stacks.
	judges map[string]*Judge
	roles  map[*model.Cluster][]inventory.Role
	// rules are those that the options ask for, and rule is the one whose check is running.
	rules    []Rule
	rule     Rule
	findings []finding.Finding
}

// The keys of a pass's cache. Each is the JSON of an object or of a schema.
type (
	crdKey       unique.Handle[string]
	schemaKey    unique.Handle[string]
	podKey       unique.Handle[string]
	makesCRDsKey unique.Handle[string]
	// A faultsKey has no schema for a kind that no CRD defines.
	faultsKey struct{ object, schema unique.Handle[string] }
)

// report records a finding about a unit, a cluster or the repository.
func (p *pass) report(about model.Scope, severity finding.Severity, place origin.Place, format string, args ...any) {
	f := finding.Finding{Severity: severity, Place: place, Message: fmt.Sprintf(format, args...)}
	if about.Cluster != nil {
		f.Stack = about.Cluster.Stack
	}
	if about.Unit != nil {
		f.Application, f.Addon = about.Unit.Name, about.Unit.Addon
	}
	p.add(f)
}

func (p *pass) reportUnit(u *model.Unit, severity finding.Severity, place origin.Place, format string, args ...any) {
	p.report(model.Scope{Cluster: u.Owner, Unit: u}, severity, place, format, args...)
}

// reportCluster records a finding at a cluster's file.
func (p *pass) reportCluster(c *model.Cluster, severity finding.Severity, format string, args ...any) {
	p.report(model.Scope{Cluster: c}, severity, origin.Place{File: c.File}, format, args...)
}

// reportSetting records a finding at a setting of a valid stack.
func (p *pass) reportSetting(c *model.Cluster, severity finding.Severity, setting, message string) {
	p.add(finding.Finding{Severity: severity, Stack: c.Stack, Place: c.Settings.Locate(setting), Message: message}, setting)
}

var severities = map[model.Cause]finding.Severity{
	model.Fails: finding.Error, model.Suspect: finding.Warning, model.Offline: finding.NotChecked, model.NotFetched: finding.NotChecked,
	model.Assumed: finding.Note,
}

// unreadAt returns the check that reports what one step of rendering did not read.
func unreadAt(step model.Step) func(*pass, *model.Fleet) {
	return func(p *pass, fleet *model.Fleet) {
		for about, gaps := range fleet.AllGaps {
			for _, unread := range gaps.Unread {
				if unread.Step == step && !isUnfetchedChart(about, unread) {
					p.report(about, severities[unread.Cause], unread.Place, "%s", unread.Reason)
				}
			}
		}
	}
}

// add records a finding as its stack's policy has it. One of no stack concerns them all, so the strictest decides.
func (p *pass) add(f finding.Finding, subjects ...string) {
	f.Rule = p.rule.Name
	file, _ := filepath.Rel(p.fleet.GivenDir, f.File) // A file that is elsewhere is no subject.
	subjects = append(subjects, f.Application, f.Addon, filepath.ToSlash(file))
	if j := p.judges[f.Stack]; j != nil {
		f = j.apply(f, subjects...)
	} else if f.Stack == "" && len(p.judges) > 0 {
		var all []finding.Finding
		for _, j := range p.judges {
			all = append(all, j.apply(f, subjects...))
		}
		f = finding.Sorted(all)[0]
	}
	if f.Severity != finding.Ignore {
		p.findings = append(p.findings, f)
	}
}
