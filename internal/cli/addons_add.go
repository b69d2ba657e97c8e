package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
)

type addedReport struct {
	scaffold.Report
	// Dir is where the report's paths start.
	Dir string `json:"dir"`
}

func newAddonsAddCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "add NAME...",
		Short: "Write the files that install add-ons into an existing GitOps repository",
		Long: "Writes the ApplicationSet or HelmRelease, and the default values, of each add-on and of those that it requires.\n" +
			"It changes no existing file, and says which differ. It turns nothing on: a stack's settings do.",
		Example: `  gitops-bridge addons add karpenter external-dns

  # Where the GitOps repository is not the project's
  gitops-bridge addons add keda --repo ../gitops`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: g.completeAddons,
	}
	repo := command.Flags().String("repo", "", "a checkout of the GitOps repository, a `folder` (default: the project's)")
	return withOutput(command, func(cmd *cobra.Command, names []string) (report addedReport, err error) {
		if err := checkRepoFlag(cmd, *repo); err != nil {
			return report, err
		}
		addition, err := g.addition()
		if err != nil {
			return report, err
		}
		if addition.Addons, err = scaffold.Choose(addition.Catalog, names); err != nil || len(addition.Addons) == 0 {
			return report, usageError{cmp.Or(err, errors.New("NAME is empty; `gitops-bridge addons` lists the names"))}
		}
		if report.Report, report.Dir, err = scaffold.Add(cmd.Context(), cmp.Or(*repo, g.dir), addition); err != nil {
			return report, err
		}
		for _, addon := range addition.Addons {
			report.Next = append(report.Next, "to turn it on, a stack needs this under addons: "+scaffold.SettingOf(addon))
		}
		note(cmd, "next", report.Next)
		return report, nil
	}, func(p *page, r addedReport) { printWritten(p, r.Dir, r.Report, true) })
}

// addition returns what the project, if there is one, says of its add-ons and its GitOps repository.
func (g *globals) addition() (a scaffold.Addition, err error) {
	opened, err := g.openIfAny()
	if err != nil {
		return a, err
	}
	if a.Catalog, err = g.catalogOf(opened); err != nil || opened == nil {
		return a, err
	}
	first := ""
	for _, name := range slices.Sorted(maps.Keys(opened.StackFiles)) {
		// The stack need not be valid: it may lack the very add-on's options.
		spec, err := opened.Decode(name)
		if err != nil || g.stack != "" && name != project.ShortName(g.stack) {
			continue
		}
		repo, named := spec.GitOps.Repos[bridge.AddonsRepo]
		if !named {
			a.Engine = cmp.Or(a.Engine, spec.GitOps.Engine)
			continue
		}
		repo = repo.WithDefaults(bridge.AddonsRepo)
		if problems := repo.Validate(); len(problems) > 0 {
			return a, fmt.Errorf("gitops.repos.addons of %s has problems, so nothing was written:\n%w", name, problems)
		}
		if first != "" && (repo.Basepath != a.Repo.Basepath || repo.Path != a.Repo.Path) {
			return a, usageError{fmt.Errorf("%s and %s sync different folders; say whose to write to with --stack", first, name)}
		}
		first, a.Repo, a.Engine = name, repo, spec.GitOps.Engine
	}
	return a, nil
}
