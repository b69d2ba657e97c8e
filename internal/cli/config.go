package cli

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

type configReport struct {
	Settings   map[string]any    `json:"settings"`
	Origins    map[string]string `json:"origins"`
	Variables  map[string]string `json:"variables"`
	Templates  map[string]any    `json:"templates"`
	Warnings   []string          `json:"warnings"`
	NotChecked []string          `json:"notChecked"`
	values     map[string]any
}

func newConfigCommand(g *globals) *cobra.Command {
	return withOutput(&cobra.Command{
		Use:     "config --stack NAME",
		Short:   "Show a stack's merged settings, the layer that each came from, and its variables",
		Example: `  gitops-bridge config --stack prod`,
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, _ []string) (configReport, error) {
		stack, err := g.load()
		if err != nil {
			return configReport{}, err
		}
		report := configReport{
			Settings: stack.Settings, Origins: stack.Origins, Variables: stack.Variables, Templates: stack.Templates,
			Warnings: warningsOf(stack), NotChecked: append([]string{}, stack.NotChecked...), values: stack.Values(),
		}
		if stack.AccountAssumed {
			report.NotChecked = append(report.NotChecked, "${stack.account}, which comes from the credentials unless accountId is set; it is taken to be "+stack.Account())
		}
		note(cmd, "warning", report.Warnings)
		note(cmd, "not checked", report.NotChecked)
		return report, nil
	}, printConfig)
}

func warningsOf(stack *project.Stack) []string {
	warnings := []string{}
	for _, warning := range stack.Warnings {
		warnings = append(warnings, warning.Message)
	}
	return warnings
}

func printConfig(p *page, report configReport) {
	p.Linef("SETTING\tLAYER\tVALUE")
	for _, path := range slices.Sorted(maps.Keys(report.values)) {
		value, _ := json.Marshal(report.values[path]) // It was decoded from JSON.
		if template, ok := report.Templates[path]; ok {
			written, _ := json.Marshal(template)
			value = slices.Concat(value, []byte(" from "), written)
		}
		p.Linef("%s\t%s\t%s", oneLine(path), oneLine(report.Origins[path]), value)
	}
	printEntries(p, "Variables", report.Variables)
}
