package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// addCompletion adds the completion command, and what it offers for the flags of every command.
func addCompletion(root *cobra.Command, g *globals) {
	root.InitDefaultCompletionCmd()
	err := errors.Join(
		root.MarkPersistentFlagDirname("cwd"),
		root.RegisterFlagCompletionFunc("stack", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			names, _ := project.Stacks(g.dir) // Outside a project there is nothing to offer.
			return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
		}),
	)
	if err != nil {
		panic(err) // The flags were declared just now.
	}
}
