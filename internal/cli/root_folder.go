package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func hasEntry(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// findFolder moves dir up from the working directory to the nearest Pulumi project. A command that can read a
// repository without one stops at that repository's top otherwise. It returns what it moved to, in words.
//
// A folder that the user named is meant as it is, and so is the working directory where the flags give the clusters.
func (g *globals) findFolder(cmd *cobra.Command) (found string) {
	flags := cmd.Flags()
	if flags.Changed("cwd") || flags.Changed("secret") || flags.Changed("root") || !readsFolder(cmd) {
		return ""
	}
	logical, err := os.Getwd()
	start, linkErr := filepath.EvalSymlinks(logical)
	if cmp.Or(err, linkErr) != nil {
		return "" // The command says what is wrong with the folder.
	}
	dir, readsBare := start, flags.Lookup("repo") != nil && !flags.Changed("repo")
	for found = "the project"; project.FileIn(dir) == ""; dir = filepath.Dir(dir) {
		if readsBare && hasEntry(dir, ".git", load.ConfigFile) {
			found = "the repository"
			break
		}
		if hasEntry(dir, ".git") || dir == filepath.Dir(dir) {
			return ""
		}
	}
	if dir == start {
		return ""
	}
	// Past a link, the system and the shell disagree on where .. is.
	if g.dir = dir; start == logical {
		g.dir, _ = filepath.Rel(start, dir) // Both are absolute.
	}
	return found
}

// readsFolder is false for the commands that look at no project. Completion looks for itself, once it has the flags.
func readsFolder(cmd *cobra.Command) bool {
	words := strings.Fields(cmd.CommandPath())
	return len(words) > 1 && !slices.Contains([]string{"init", "version", "help", "completion", cobra.ShellCompRequestCmd}, words[1])
}

// openIfAny returns nil outside a project.
func (g *globals) openIfAny() (*project.Project, error) {
	if _, err := os.Stat(g.dir); err != nil {
		return nil, fmt.Errorf("-C: %w", err)
	}
	if project.FileIn(g.dir) == "" {
		return nil, nil
	}
	return project.Open(g.dir)
}

// catalogOf returns the add-ons that --stack could have, or any stack. Outside a project, they are the built-in ones.
func (g *globals) catalogOf(opened *project.Project) (*catalog.Catalog, error) {
	name := project.ShortName(g.stack)
	switch {
	case opened == nil:
		return catalog.Builtin(), nil
	case name == "":
		return opened.Catalog()
	case opened.StackFiles[name] == "":
		return nil, usageError{fmt.Errorf("there is no stack %s; %s", name, spelling.Advice(name, slices.Sorted(maps.Keys(opened.StackFiles)), "leave --stack out"))}
	}
	return opened.Catalog(name)
}

func (g *globals) catalog() (*catalog.Catalog, error) {
	opened, err := g.openIfAny()
	if err != nil {
		return nil, err
	}
	return g.catalogOf(opened)
}
