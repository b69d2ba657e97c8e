package rules

import (
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// How a set from init starts the keys of its pins.
const (
	environmentPin = "version."
	clusterPin     = "version.cluster."
)

// A pinningGenerator is the part of an ApplicationSet's generator that can hold a pin.
type pinningGenerator struct {
	Clusters struct {
		Selector struct{ MatchLabels map[string]string }
		Values   map[string]string
	}
	Matrix, Merge struct{ Generators []pinningGenerator }
}

// pinTargets are what a pin can name.
type pinTargets struct {
	environments, clusters []string
	// complete is set if there are no others, as in a project.
	complete bool
}

// unusedPins finds the chart versions that are set for an environment or a cluster that there is not.
func unusedPins(p *pass, fleet *model.Fleet) {
	targets := pinTargets{complete: true}
	for _, c := range fleet.Clusters {
		if c.Invalid {
			return // Its environment is not known.
		}
		if environment := c.Labels["environment"]; environment != "" && !slices.Contains(targets.environments, environment) {
			targets.environments = append(targets.environments, environment)
		}
		targets.clusters = append(targets.clusters, c.Name)
		targets.complete = targets.complete && !c.FromSecret && !c.NoSecret
	}
	seen := map[unique.Handle[string]]bool{}
	for _, c := range fleet.Clusters {
		for _, u := range c.AllUnits() {
			for _, set := range u.Objects {
				if set.Kind != "ApplicationSet" || seen[set.JSON] {
					continue
				}
				seen[set.JSON] = true
				var fields struct {
					Spec struct{ Generators []pinningGenerator }
				}
				_ = set.Decode(&fields) // A set of another shape breaks the rule manifest.
				targets.check(p, set, fields.Spec.Generators, false)
			}
		}
	}
}

// check reads some generators of a set. overriding says that they are those of a merge.
func (t pinTargets) check(p *pass, set model.Object, generators []pinningGenerator, overriding bool) {
	report := func(pin, kind, name string, known []string, always bool) {
		guess, near := nearestName(name, known)
		if slices.Contains(known, name) || !near && !always {
			return
		}
		advice := "did you mean " + guess + "?"
		if !near {
			advice = spelling.Advice(name, known, "correct it") + ", or remove it"
		}
		p.report(model.Scope{}, finding.Warning, set.Origin, "ApplicationSet %s has %s, which has no effect: there is no %s %s; %s", set.Name, pin, kind, name, advice)
	}
	looksUp := func(prefix string) bool { return strings.Contains(set.JSON.Value(), `print \"`+prefix+`\"`) }
	for i, g := range generators {
		t.check(p, set, g.Matrix.Generators, false)
		t.check(p, set, g.Merge.Generators, true)
		// The Terraform bridge's sets come with staging and prod for everyone, so only a near miss is a slip.
		if environment := g.Clusters.Selector.MatchLabels["environment"]; overriding && i > 0 && environment != "" {
			report("values for environment: "+environment, "environment", environment, t.environments, false)
		}
		for _, key := range slices.Sorted(maps.Keys(g.Clusters.Values)) {
			cluster, ofCluster := strings.CutPrefix(key, clusterPin)
			switch environment, isPin := strings.CutPrefix(key, environmentPin); {
			case !isPin || !looksUp(environmentPin):
			case ofCluster && !looksUp(clusterPin):
				p.report(model.Scope{}, finding.Warning, set.Origin, "ApplicationSet %s has the pin %s, but its targetRevision looks up only environments; "+
					"copy that line from a set that `gitops-bridge init` writes now", set.Name, key)
			case ofCluster:
				report("the pin "+key, "cluster", cluster, t.clusters, t.complete)
			case slices.Contains(t.clusters, environment) && !slices.Contains(t.environments, environment):
				p.report(model.Scope{}, finding.Warning, set.Origin, "ApplicationSet %s has the pin %s, which has no effect: %s is a cluster, and no environment; write %s%[3]s",
					set.Name, key, environment, clusterPin)
			default:
				report("the pin "+key, "environment", environment, t.environments, t.complete)
			}
		}
	}
}

// nearestName returns the known name that name misspells, shortens or spells out.
func nearestName(name string, known []string) (string, bool) {
	// A further part makes another name, as prod-eu is beside prod.
	known = slices.DeleteFunc(slices.Clone(known), func(other string) bool { return strings.HasPrefix(max(name, other), min(name, other)+"-") })
	if guess, near := spelling.Nearest(name, known); near {
		return guess, true
	}
	const stem = 4 // As in stage and staging.
	for _, other := range known {
		if n := min(len(name), len(other), stem); name[:n] == other[:n] && !strings.Contains(name+other, "-") {
			return other, true
		}
	}
	return "", false
}
