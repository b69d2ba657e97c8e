package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
)

type initReport struct {
	scaffold.Report
	Dir string `json:"dir"`
	// Repo is what Pulumi.yaml names, if this run wrote it.
	Repo bridge.Repo `json:"repo,omitzero"`
}

func newInitCommand(g *globals) *cobra.Command {
	var repoURL, engine string
	var with, addons []string
	command := withOutput(&cobra.Command{
		Use:   "init DIR",
		Short: "Write a platform repository: a Pulumi project and its GitOps tree",
		Long: "Writes a Pulumi project with dev and prod stacks, and an ApplicationSet or a HelmRelease for each add-on.\n" +
			"It changes no existing file. Run again, it adds what is missing and says what differs.",
		Example: `  gitops-bridge init platform --repo-url https://github.com/example/platform.git

  # For Flux, with only two add-ons
  gitops-bridge init platform --engine flux --addons metrics-server,karpenter

  # An optional part, in a repository that exists
  gitops-bridge init . --with rollouts`,
		Args: cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, args []string) (report initReport, err error) {
		if report.Dir = args[0]; report.Dir == "" {
			return report, usageError{errors.New("DIR is empty; write . for this folder")}
		}
		if !filepath.IsAbs(report.Dir) {
			report.Dir = filepath.Join(g.dir, report.Dir)
		}
		if cmd.Flags().Changed("addons") && strings.TrimSpace(strings.Join(addons, "")) == "" {
			return report, usageError{errors.New("--addons is empty; name at least one, or leave it out for all")}
		}
		repo := scaffold.Origin(cmd.Context(), report.Dir, repoURL)
		options := scaffold.Options{Repo: repo, Engine: engine, With: with, Addons: addons}
		// A project that does not open is kept, and reported as differing.
		if opened, unread := project.Open(report.Dir); unread == nil {
			if options.Catalog, err = opened.Catalog(); err != nil {
				return report, err
			}
		}
		if report.Report, err = scaffold.WriteContext(cmd.Context(), report.Dir, options); err != nil {
			return report, err
		}
		if repo.URL != "" && slices.Contains(report.Created, "Pulumi.yaml") {
			report.Repo = repo.WithDefaults(bridge.AddonsRepo)
		}
		note(cmd, "next", report.Next)
		return report, nil
	}, printInit)
	command.Flags().StringVar(&repoURL, "repo-url", "", "the `URL` that the repository will be pushed to (default: DIR's Git remote)")
	command.Flags().StringVar(&engine, "engine", "", "the GitOps `ENGINE`, argocd or flux (default: the one that DIR has, or argocd)")
	command.Flags().StringSliceVar(&with, "with", nil, "`PARTS` to add: "+strings.Join(parts.Names(), ", "))
	command.Flags().StringSliceVar(&addons, "addons", nil, "the `NAMES` of the only add-ons to write, and to turn on in a new project (default: write all)")
	words := func(choices ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	}
	mustDeclare(
		command.RegisterFlagCompletionFunc("addons", commaSeparated(g.completeAddons)),
		command.RegisterFlagCompletionFunc("with", commaSeparated(words(parts.Names()...))),
		command.RegisterFlagCompletionFunc("engine", words(scaffold.ArgoCD, scaffold.Flux)),
	)
	return command
}

// printWritten says what became of the files in dir.
func printWritten(p *page, dir string, report scaffold.Report, listCreated bool) {
	if listCreated {
		for _, path := range report.Created {
			p.Linef("created\t%s", oneLine(path))
		}
	}
	for _, difference := range report.Differing {
		p.Linef("kept\t%s, which differs from line %d", oneLine(difference.Path), difference.Line)
	}
	p.Linef("%s: %d created, %d unchanged, %d kept with differences",
		oneLine(dir), len(report.Created), len(report.Unchanged), len(report.Differing))
}

func printInit(p *page, report initReport) {
	// A new repository's files are too many to read.
	printWritten(p, report.Dir, report.Report, len(report.Unchanged) > 0)
	if repo := report.Repo; repo.URL != "" {
		engine := map[string]string{scaffold.ArgoCD: "Argo CD", scaffold.Flux: "Flux"}[report.Engine]
		p.Linef("%s will sync %s%s of %s at %s", engine, repo.Basepath, repo.Path, repo.URL, repo.Revision)
	}
	printParts(p, report.Parts)
}
