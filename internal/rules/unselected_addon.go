package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// unselectedAddons finds the flags that are on and install nothing.
func unselectedAddons(p *pass, c *model.Cluster) {
	s := c.Selection
	if s == nil {
		return
	}
	for label, value := range c.Labels {
		if !strings.HasPrefix(label, "enable_") || !strings.EqualFold(value, "true") || s.Selected[label] {
			continue
		}
		addon, known := c.AddonByLabel(label)
		if slices.ContainsFunc(c.Deployed, func(u *model.Unit) bool { return known && u.Addon == addon.Name || readsKey(u.Text, label) }) {
			continue
		}
		f := finding.Finding{Severity: finding.Error, Stack: c.Stack, Addon: addon.Name, Place: origin.Place{File: c.File}}
		if s.Partial {
			f.Severity = finding.Warning
		}
		subject := fmt.Sprintf("addons.%s is on (%s)", addon.Name, label)
		if c.FromSecret || !known {
			subject = "the label " + label + " is " + value
		}
		advice := s.HowToSelect(label) + ", or turn it off"
		if chart := addon.Chart; !c.FromSecret && (chart.Name != "" || chart.Resources != nil) {
			advice = "`gitops-bridge addons add " + addon.Name + "` writes its files; or " + advice
		}
		if miss, near := s.NearMisses[label]; near {
			f.Place, advice = miss.Place, fmt.Sprintf("ApplicationSet %s would, but %s", miss.Set, miss.Reason)
		} else if value != "true" {
			advice = "selectors want exactly true"
		} else if guess, near := spelling.Nearest(label, addonLabels(c)); !known && near {
			advice = "did you mean " + guess + "?"
		} else if !known {
			f.Severity = finding.Warning // It may be meant for something other than this repository.
		}
		f.Message = subject + ", but nothing selects it; " + advice
		if s.Open {
			f.Severity, f.Message = finding.NotChecked, subject+", and only something that was not rendered could select it"
		}
		p.add(f)
	}
}

func addonLabels(c *model.Cluster) (labels []string) {
	for _, addon := range c.Catalog().Addons() {
		labels = append(labels, addon.Label())
	}
	return labels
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
