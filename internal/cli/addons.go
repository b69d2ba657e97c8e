package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

type addonsReport struct {
	Addons []addonReport `json:"addons"`
	// named is set if they were asked for, and not listed.
	named bool
}

type addonReport struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Label   string `json:"label"`
	// Chart is nil for an add-on that is only manifests of our own.
	Chart     *chartReport `json:"chart"`
	Namespace string       `json:"namespace"`
	Creates   []string     `json:"creates"`
	Requires  []string     `json:"requires"`
	Excludes  []string     `json:"excludes"`
	// Example is the least setting that turns the add-on on.
	Example       catalog.Setting  `json:"example"`
	Options       []catalog.Option `json:"options"`
	Annotations   []string         `json:"annotations"`
	PolicySources []catalog.Source `json:"policySources"`

	ownChart bool
}

type chartReport struct {
	Repository string `json:"repository"`
	Name       string `json:"name"`
	Version    string `json:"version"`
}

func newAddonsCommand(g *globals) *cobra.Command {
	command := withOutput(&cobra.Command{
		Use:   "addons [NAME...]",
		Short: "List the add-ons, or show what some create, publish and take as options",
		Long:  "In a project, the add-ons in its catalogs are among them: those of --stack, or else of every stack.",
		Example: `  # One line for each
  gitops-bridge addons

  # The chart, the published keys and the options of one
  gitops-bridge addons velero`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: g.completeAddons,
	}, func(_ *cobra.Command, names []string) (addonsReport, error) {
		from, err := g.catalog()
		if err != nil {
			return addonsReport{}, err
		}
		return listAddons(from, names)
	}, func(p *page, report addonsReport) {
		for i, addon := range report.Addons {
			if !report.named {
				p.Linef("%s\t%s", addon.Name, oneLine(addon.Summary))
				continue
			}
			if i > 0 {
				p.Linef("")
			}
			addon.print(p)
		}
	})
	command.AddCommand(newAddonsAddCommand(g))
	return command
}

// listAddons describes the add-ons of those names, or all of them.
func listAddons(from *catalog.Catalog, names []string) (addonsReport, error) {
	var addons []catalog.Addon
	for _, name := range names {
		// Settings get the same advice for a wrong name.
		if _, problems := from.Select(catalog.Settings{name: catalog.Off()}, catalog.Scope{}); len(problems) > 0 {
			return addonsReport{}, usageError{problems}
		}
		addon, _ := from.Lookup(name)
		addons = append(addons, addon)
	}
	if len(names) == 0 {
		addons = from.Addons()
	}
	report := addonsReport{named: len(names) > 0}
	for _, addon := range addons {
		report.Addons = append(report.Addons, describeAddon(from, addon))
	}
	return report, nil
}

func describeAddon(from *catalog.Catalog, addon catalog.Addon) addonReport {
	example := addon.Example("aws")
	// Alone it may lack what it requires, which does not change its namespace.
	alone, _ := from.Select(catalog.Settings{addon.Name: example}, catalog.Scope{})
	report := addonReport{
		Name: addon.Name, Summary: addon.Summary, Label: addon.Label(), Example: example, ownChart: addon.Chart.Resources != nil,
		Namespace:     alone.Enabled[0].Namespace,
		Creates:       addonCreates(addon),
		Requires:      append([]string{}, addon.Requires...),
		Excludes:      append([]string{}, addon.Excludes...),
		Options:       append([]catalog.Option{}, addon.Options...),
		Annotations:   append([]string{}, addon.Annotations()...),
		PolicySources: append([]catalog.Source{}, addon.Policy.Sources...),
	}
	if chart := addon.Chart; chart.Name != "" {
		report.Chart = &chartReport{chart.Repository, chart.Name, chart.Version}
	}
	return report
}

func addonCreates(addon catalog.Addon) []string {
	creates, aws := []string{}, addon.AWS
	if addon.HasRole() {
		creates = append(creates, "IAM role")
	}
	if aws.ManagedPolicy {
		creates = append(creates, "managed policy")
	}
	if aws.Queue != nil {
		creates = append(creates, "SQS queue", fmt.Sprintf("%d EventBridge rules", len(aws.Queue.Events)))
	}
	if aws.LogGroup != nil {
		creates = append(creates, "log group")
	}
	if aws.NodeRole != nil {
		creates = append(creates, "node role", "instance profile", "access entry")
	}
	if aws.DiscoveryTag != "" {
		creates = append(creates, "discovery tags")
	}
	return creates
}

func (a addonReport) print(p *page) {
	field := func(name string, values ...string) {
		if len(values) > 0 {
			p.Linef("  %-10s %s", name, strings.Join(values, ", "))
		}
	}
	p.Linef("%s: %s", a.Name, a.Summary)
	field("label", a.Label)
	switch {
	case a.Chart != nil:
		field("chart", fmt.Sprintf("%s %s from %s", a.Chart.Name, a.Chart.Version, a.Chart.Repository))
	case a.ownChart:
		field("chart", "written by `gitops-bridge init`")
	default:
		field("chart", "none; the repository must install it")
	}
	field("namespace", a.Namespace)
	field("creates", a.Creates...)
	field("requires", a.Requires...)
	field("excludes", a.Excludes...)
	field("publishes", a.Annotations...)
	if len(a.Options) > 0 {
		p.Linef("  options, with examples")
	}
	for _, option := range a.Options {
		summary := option.Summary
		if option.Required {
			summary += " (required)"
		} else if option.Default != nil {
			summary += " (default: " + flowValue(option.Default) + ")"
		}
		p.Linef("    %s: %s  # %s", option.Name, flowValue(option.Example), summary)
	}
}

// flowValue returns a value on one line, ready to paste into YAML.
func flowValue(value any) string {
	text, _ := json.Marshal(value) // It was decoded from an entry's YAML.
	return string(text)
}
