package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// addCompletion adds the completion command, and what it offers for the flags of every command.
func addCompletion(root *cobra.Command, g *globals) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // It was just added.
	completion.Example = `  source <(gitops-bridge completion bash)`
	mustDeclare(
		root.MarkPersistentFlagDirname("cwd"),
		root.RegisterFlagCompletionFunc("stack", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			g.findFolder(cmd)
			names, _ := project.Stacks(g.dir) // Outside a project there is nothing to offer.
			return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
		}),
	)
}

// mustDeclare takes the errors of calls that fail only for a flag which does not exist.
func mustDeclare(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

// completeAddons offers the add-ons that are not given yet, the project's own among them, each with its summary.
func (g *globals) completeAddons(cmd *cobra.Command, given []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	g.findFolder(cmd)
	from, _ := g.catalog() // The command says what is wrong.
	for _, addon := range cmp.Or(from, catalog.Builtin()).Addons() {
		if strings.HasPrefix(addon.Name, typed) && !slices.Contains(given, addon.Name) {
			offers = append(offers, cobra.CompletionWithDesc(addon.Name, oneLine(addon.Summary)))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// commaSeparated makes a completion of words into one of a flag that takes A,B.
func commaSeparated(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		last := strings.LastIndex(typed, ",") + 1
		offers, directive := complete(cmd, strings.Split(typed[:last], ","), typed[last:])
		whole := make([]string, len(offers))
		for i, offer := range offers {
			whole[i] = typed[:last] + offer
		}
		return whole, directive
	}
}
