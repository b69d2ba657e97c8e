package cli

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/spf13/cobra"
)

type configReport struct {
	Settings   map[string]any    `json:"settings"`
	Origins    map[string]string `json:"origins"`
	NotChecked []string          `json:"notChecked"`
	values     map[string]any
}

func newConfigCommand(g *globals) *cobra.Command {
	return reporting(&cobra.Command{
		Use:   "config --stack NAME",
		Short: "Show a stack's merged settings, and the layer that each came from",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, _ []string) (configReport, error) {
		stack, err := g.load()
		if err != nil {
			return configReport{}, err
		}
		note(cmd, "not checked", stack.NotChecked)
		return configReport{stack.Settings, stack.Origins, append([]string{}, stack.NotChecked...), stack.Values()}, nil
	}, func(p *page, report configReport) {
		p.linef("SETTING\tLAYER\tVALUE")
		for _, path := range slices.Sorted(maps.Keys(report.values)) {
			value, _ := json.Marshal(report.values[path]) // It was decoded from JSON.
			p.linef("%s\t%s\t%s", oneLine(path), report.Origins[path], value)
		}
	})
}
