package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/manifests"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func newRenderCommand(g *globals) *cobra.Command {
	command := &cobra.Command{
		Use:   "render [--stack NAME] [--out FOLDER]",
		Short: "Print every object that the clusters will get",
		Long: "Renders each unit as Argo CD or Flux would, and prints the objects as a YAML stream or writes them to a folder.\n" +
			"The values of Secrets are replaced by " + redact.Hidden + " unless you give --show-secrets. IDs and ARNs are made up, so the\n" +
			"output is for review and not for kubectl apply. It exits with 1 if the engine would fail to render something too.",
		Example: `  gitops-bridge render --stack dev | less

  # A file for each object, to commit
  gitops-bridge render --fetch --out rendered`,
		Args: cobra.NoArgs,
	}
	input, flags := inputFlags(g, command), command.Flags()
	input.onlyOwnEngine = true
	out := flags.String("out", "", "write a file for each object to `folder`/STACK/UNIT, and remove those that render wrote for objects that are gone")
	showSecrets := flags.Bool("show-secrets", false, "keep the values of Secrets")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out == "" && flags.Changed("out") {
			return usageError{errors.New("--out is empty; name a folder, or leave it out to print the objects")}
		}
		in, err := input.load(cmd)
		if err != nil {
			return reportError(cmd, *asJSON, err)
		}
		set := manifests.New(in.Fleet, in.Chosen, *showSecrets)
		if set.Coverage.NoRepository && in.Project != nil && in.Fleet.RepoDir == "" && *input.repo == "" {
			return g.errNoRepository()
		}
		if *out != "" {
			w, err := set.WriteFolder(cmd.Context(), *out)
			if err != nil {
				return reportError(cmd, *asJSON, err)
			}
			cmd.PrintErrf("%s: %s written, %d unchanged, %d removed\n", oneLine(*out), counted(w.Written, "file"), w.Unchanged, w.Removed)
			if w.Kept > 0 {
				cmd.PrintErrf("note: kept %s from an earlier run, since not all was rendered\n", counted(w.Kept, "file"))
			}
		}
		for _, c := range in.Fleet.Clusters {
			for _, problem := range c.Problems {
				if c.Invalid && (in.Chosen == nil || in.Chosen == c) {
					note(cmd, "error", []string{problem.Where() + ": " + problem.Message})
				}
			}
		}
		if *asJSON {
			err = set.WriteJSON(cmd.OutOrStdout())
		} else if *out == "" {
			err = set.WriteYAML(cmd.OutOrStdout())
		}
		return errors.Join(err, noteRendered(cmd, set, *showSecrets))
	}
	return command
}

// noteRendered says on standard error what is not in the output as the clusters will get it.
func noteRendered(cmd *cobra.Command, set *manifests.Set, showSecrets bool) error {
	byCause := map[model.Cause][]string{}
	for _, loss := range set.Losses {
		byCause[loss.Cause] = append(byCause[loss.Cause], loss.String())
	}
	// The coverage counts those that were not fetched.
	note(cmd, "not rendered", limitNotes(byCause[model.Offline]))
	note(cmd, "error", byCause[model.Fails])
	if set.Secrets > 0 && showSecrets {
		cmd.PrintErrf("warning: the output has the values of %s\n", counted(set.Secrets, "Secret"))
	} else if set.Secrets > 0 {
		cmd.PrintErrf("note: the values of %s are replaced by %s; --show-secrets keeps them\n", counted(set.Secrets, "Secret"), redact.Hidden)
	}
	if err := noteCoverage(cmd, set.Coverage); err != nil || !set.Fails() {
		return err
	}
	return errors.New("failed: objects are missing; `gitops-bridge check` says more")
}
