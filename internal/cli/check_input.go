package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/stacks"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

func repoFlag(command *cobra.Command) *string {
	return command.Flags().String("repo", "", "a checkout of the GitOps repository, a `folder` or file of ApplicationSets, or - for standard input\n"+
		"(default: the project's folder, if the root's folder is in it)")
}

// fleet reads every stack of the project, and checks it against repo.
func (g *globals) fleet(cmd *cobra.Command, repo string) (*stacks.Project, error) {
	if err := checkRepoFlag(cmd, repo); err != nil {
		return nil, err
	}
	return stacks.Load(g.dir, stacks.Options{Repo: repo, Stdin: cmd.InOrStdin()})
}

func checkRepoFlag(cmd *cobra.Command, repo string) error {
	switch {
	case repo == "" && cmd.Flags().Changed("repo"):
		return usageError{errors.New("--repo is empty; write . for this folder")}
	case strings.Contains(repo, "://") || strings.HasPrefix(repo, "git@"):
		return usageError{errors.New("--repo is a URL, and nothing is fetched; clone the repository and name its folder")}
	}
	return nil
}

// A subject is the flags that say what to check or explain.
type subject struct {
	*globals
	repo    *string
	secrets *[]string
	// narrow leaves out the clusters that do not share an engine with --stack.
	narrow bool
}

func subjectFlags(g *globals, command *cobra.Command) subject {
	return subject{globals: g, repo: repoFlag(command), secrets: command.Flags().StringArray("secret", nil,
		"a `file` of one Argo CD's cluster Secrets, or - for standard input, to use in place of a Pulumi project")}
}

// load returns the fleet, and the cluster that --stack names, if it does. With --secret, the project has only its Fleet.
func (s subject) load(cmd *cobra.Command) (p *stacks.Project, chosen *check.Cluster, err error) {
	if err := checkRepoFlag(cmd, *s.repo); err != nil {
		return nil, nil, err
	}
	name := project.ShortName(s.stack)
	options := stacks.Options{Repo: *s.repo, Stdin: cmd.InOrStdin()}
	if s.narrow {
		options.Only = name
	}
	if len(*s.secrets) == 0 {
		p, err = stacks.Load(s.dir, options)
	} else {
		p, err = s.loadSecrets(cmd)
	}
	if err != nil || s.stack == "" {
		return p, nil, err
	}
	for _, c := range p.Clusters {
		if c.Stack == name {
			return p, c, nil
		}
	}
	return nil, nil, fmt.Errorf("there is no stack %s; %s", name, strings.Replace(bridge.Suggest(name, stackNames(p.Fleet)), "remove it", "check its name", 1))
}

func (s subject) loadSecrets(cmd *cobra.Command) (*stacks.Project, error) {
	if *s.repo == "-" && slices.Contains(*s.secrets, "-") {
		return nil, usageError{errors.New("--secret and --repo cannot both be standard input; save one to a file")}
	}
	fleet := &check.Fleet{}
	for _, name := range *s.secrets {
		clusters, err := readSecrets(cmd, name)
		if err != nil {
			return nil, err
		}
		for _, c := range clusters {
			if slices.Contains(stackNames(fleet), c.Stack) {
				return nil, fmt.Errorf("%s has a second Secret called %s; check each Argo CD in a run of its own", c.File, c.Stack)
			}
			fleet.Clusters = append(fleet.Clusters, c)
		}
	}
	slices.SortFunc(fleet.Clusters, func(a, b *check.Cluster) int { return cmp.Compare(a.Stack, b.Stack) })
	check.JoinSecrets(fleet.Clusters)
	// With no settings to check, a run that found no repository would have checked nothing.
	options := stacks.Options{Repo: cmp.Or(*s.repo, s.dir), Stdin: cmd.InOrStdin()}
	return &stacks.Project{Fleet: fleet, File: (*s.secrets)[0]}, stacks.Render(fleet, s.dir, options)
}

func readSecrets(cmd *cobra.Command, name string) ([]*check.Cluster, error) {
	if name == "-" {
		return check.ReadSecrets("(standard input)", cmd.InOrStdin())
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--secret: %w", err)
	}
	defer func() { _ = file.Close() }()
	return check.ReadSecrets(name, file)
}

func stackNames(fleet *check.Fleet) (names []string) {
	for _, c := range fleet.Clusters {
		names = append(names, c.Stack)
	}
	return names
}

// findingsOf returns the findings that concern a cluster: its own, and those of no stack. For nil it returns all.
func findingsOf(fleet *check.Fleet, c *check.Cluster) (problems, notChecked []check.Finding) {
	problems, notChecked = []check.Finding{}, []check.Finding{}
	for _, f := range fleet.Findings {
		// A spoke gets nothing from a root that is wrong.
		switch {
		case c != nil && f.Stack != "" && f.Stack != c.Stack && (f.Stack != c.Hub || f.Rule != check.RuleRoot):
		case f.Severity == check.NotChecked:
			notChecked = append(notChecked, f)
		default:
			problems = append(problems, f)
		}
	}
	return problems, notChecked
}
