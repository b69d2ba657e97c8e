package cli

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
)

func newPlanCommand(g *globals) *cobra.Command {
	return withOutput(&cobra.Command{
		Use:   "plan --stack NAME",
		Short: "Show what a stack would create and publish, without a cloud",
		Long: "Runs the Pulumi program against stand-in answers for an empty AWS account.\n" +
			"It needs no credentials and no network. IDs, ARNs and add-on versions are made up.",
		Example: `  gitops-bridge plan --stack dev
  gitops-bridge plan --stack prod --json | jq .annotations`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, _ []string) (*plan.Plan, error) {
		stack, err := g.load()
		if err != nil {
			return nil, err
		}
		result, err := plan.Run(stack)
		if err == nil {
			result.Warnings = append(result.Warnings, warningsOf(stack)...)
			note(cmd, "warning", result.Warnings)
			note(cmd, "not checked", result.NotChecked)
		}
		return result, err
	}, printPlan)
}

// customResources leaves out the components, which only group others.
func customResources(result *plan.Plan) []plan.Resource {
	return slices.DeleteFunc(slices.Clone(result.Resources), func(r plan.Resource) bool { return !r.Custom })
}

func printPlan(p *page, result *plan.Plan) {
	resources := customResources(result)
	slices.SortFunc(resources, func(a, b plan.Resource) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name)) })
	p.Linef("%d resources", len(resources))
	for _, r := range resources {
		p.Linef("  %s\t%s", r.Type, r.Name)
	}
	if result.SecretPlace == "" {
		printEntries(p, "Labels, which select the add-ons", result.Labels)
		printEntries(p, "Data of ConfigMap "+result.ConfigMapPlace, result.ConfigMap)
		return
	}
	printEntries(p, "Labels of Secret "+result.SecretPlace, result.Labels)
	printEntries(p, "Its annotations, which are also in the cluster's ConfigMap "+result.ConfigMapPlace, result.Annotations)
}

func printEntries(p *page, title string, entries map[string]string) {
	p.Linef("\n%s", title)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		p.Linef("  %s\t%s", key, oneLine(entries[key]))
	}
}
