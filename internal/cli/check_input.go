package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func repoFlag(command *cobra.Command) *string {
	return command.Flags().String("repo", "", "a checkout of the GitOps repository, a `folder` or file of manifests, or - for standard input\n"+
		"(default: the folder of -C)")
}

func checkRepoFlag(cmd *cobra.Command, repo string) error {
	switch {
	case repo == "" && cmd.Flags().Changed("repo"):
		return usageError{errors.New("--repo is empty; write . for this folder")}
	case strings.Contains(repo, "://") || strings.HasPrefix(repo, "git@"):
		return usageError{errors.New("--repo is a URL; clone the repository and name its folder")}
	}
	return nil
}

func (g *globals) errNoRepository() error {
	return usageError{fmt.Errorf("the root's folder is not in %s; name the GitOps repository with --repo", g.dir)}
}

// An input is the flags that say what to render.
type input struct {
	*globals
	repo, charts   *string
	secrets, roots *[]string
	fetch          *bool
	// kubernetes is a flag of check alone.
	kubernetes string
	// onlyOwnEngine leaves out the clusters that do not share an engine with --stack.
	onlyOwnEngine bool
}

func inputFlags(g *globals, command *cobra.Command) *input {
	flags := command.Flags()
	return &input{
		globals: g, repo: repoFlag(command),
		secrets: flags.StringArray("secret", nil, "a `file` of one Argo CD's cluster Secrets, or - for standard input, to use in place of a Pulumi project"),
		roots:   flags.StringArray("root", nil, "with no Pulumi project: the `path` of a file or folder that was first applied to the cluster (default: find them)"),
		charts:  flags.String("charts", "", "the `folder` where remote charts are kept, as NAME-VERSION.tgz (default: in the user's cache)"),
		fetch:   flags.Bool("fetch", false, "download the charts and the other Git repositories that are not at hand"),
	}
}

// options returns what the flags say. The caller closes its Store.
func (in *input) options(cmd *cobra.Command) (o load.Options, err error) {
	o = load.Options{
		Dir: in.dir, Repo: *in.repo, Stack: in.stack, OnlyOwnEngine: in.onlyOwnEngine,
		Secrets: *in.secrets, Roots: *in.roots, Stdin: cmd.InOrStdin(),
	}
	if err := checkRepoFlag(cmd, o.Repo); err != nil {
		return o, err
	}
	if o.Repo == "-" && slices.Contains(o.Secrets, "-") {
		return o, usageError{errors.New("--secret and --repo cannot both be standard input; save one to a file")}
	}
	if *in.charts == "" && cmd.Flags().Changed("charts") {
		return o, usageError{errors.New("--charts is empty; name a folder, or leave it out to use the cache")}
	}
	if cmd.Flags().Changed("kubernetes") {
		if o.Kubernetes, err = load.MinorVersion(in.kubernetes); err != nil {
			return o, usageError{fmt.Errorf("--kubernetes: %w", err)}
		}
	}
	o.Store = source.NewStore(cmd.Context(), source.Options{Charts: *in.charts, Fetch: *in.fetch, Progress: cmd.ErrOrStderr()})
	return o, nil
}

// load renders all that the flags name.
func (in *input) load(cmd *cobra.Command) (*load.Result, error) {
	o, err := in.options(cmd)
	if err != nil {
		return nil, err
	}
	defer func() { _ = o.Store.Close() }() // The result is good either way.
	return load.Fleet(cmd.Context(), o)
}

// checkWithPolicy applies all the rules. Without resources it runs no stack's program.
func checkWithPolicy(r *load.Result, resources bool) []finding.Finding {
	options := rules.Options{Policy: true, Now: time.Now()}
	if r.Project != nil && resources {
		options.Program = r.Project.Run
	}
	return rules.Check(r.Fleet, options)
}
