package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

var addonsByLabel = sync.OnceValue(func() map[string]catalog.Addon {
	addons := map[string]catalog.Addon{}
	for _, addon := range catalog.Builtin().Addons() {
		addons[addon.Label()] = addon
	}
	return addons
})

// AddonsOf returns the names of the catalog's add-ons that a cluster's labels turn on.
func AddonsOf(labels map[string]string) (names []string) {
	for label, value := range labels {
		if addon, ok := addonsByLabel()[label]; ok && value == "true" {
			names = append(names, addon.Name)
		}
	}
	slices.Sort(names)
	return names
}

// addon works out which add-on a deployment installs. named is its own label addon.
func (d *deployment) addon(named string) string {
	if slices.Contains(d.owner.Addons, named) {
		return named
	}
	chart := d.Main().Chart
	if chart == "" {
		return "" // It only goes with the add-on, as a secret store does.
	}
	var selecting []string
	for _, label := range d.labels {
		if addon, ok := addonsByLabel()[label]; ok && d.owner.Labels[label] == "true" {
			selecting = append(selecting, addon.Name)
		}
	}
	if selecting = slices.Compact(selecting); len(selecting) == 1 {
		return selecting[0]
	}
	for _, name := range d.owner.Addons {
		if addon, _ := catalog.Builtin().Lookup(name); addon.Chart.Name == chart {
			return name
		}
	}
	return ""
}

// unselected finds the flags that are on and install nothing. severity says how sure that is.
func (m *member) unselected(severity func(label string) Severity) (findings []Finding) {
	for label, value := range m.Labels {
		if !strings.HasPrefix(label, "enable_") || !strings.EqualFold(value, "true") || m.selected[label] {
			continue
		}
		addon, known := addonsByLabel()[label]
		if slices.ContainsFunc(m.deployments, func(d *deployment) bool {
			return known && d.Addon == addon.Name || readsKey(d.text, label)
		}) {
			continue
		}
		finding := Finding{Rule: RuleUnselected, Severity: severity(label), Stack: m.Stack, Addon: addon.Name, Place: Place{File: m.File}}
		subject := fmt.Sprintf("addons.%s is on (%s)", addon.Name, label)
		if m.FromSecret || !known {
			subject = "the label " + label + " is " + value
		}
		advice := "add an ApplicationSet that does, or turn it off"
		if m.Engine == Flux {
			advice = "add the component catalog/" + strings.ReplaceAll(strings.TrimPrefix(label, "enable_"), "_", "-") + " to the root's folder, or turn it off"
		}
		if miss, near := m.nearMisses[label]; near {
			finding.Place, advice = miss.Place, fmt.Sprintf("ApplicationSet %s would, but %s", miss.Set, miss.Reason)
		} else if value != "true" {
			advice = "selectors want exactly true"
		} else if guess := bridge.Suggest(label, slices.Collect(maps.Keys(addonsByLabel()))); !known && strings.HasSuffix(guess, "?") {
			advice = guess
		} else if !known && finding.Severity == Error {
			finding.Severity = Warning // It may be meant for something other than this repository.
		}
		finding.Message = subject + ", but nothing selects it; " + advice
		if finding.Severity == NotChecked {
			finding.Message = subject + ", and only something that was not rendered could select it"
		}
		findings = append(findings, finding)
	}
	return findings
}

// readsKey reports whether a manifest's text has key as a whole word.
func readsKey(text, key string) bool {
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	for from := 0; ; {
		i := strings.Index(text[from:], key)
		if i < 0 {
			return false
		}
		if from += i + len(key); !isWord(from) && !isWord(from-len(key)-1) {
			return true
		}
	}
}
