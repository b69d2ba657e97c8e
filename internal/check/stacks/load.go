package stacks

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// Options say where the GitOps repository is.
type Options struct {
	// Repo is a folder, a file, or - for Stdin. If it is empty, the project's folder is used, if it has a root's folder.
	Repo  string
	Stdin io.Reader
	// Only names a stack. The clusters that do not share its engine then get no Applications, which saves their time.
	Only string
}

// A Project is the fleet of a Pulumi project.
type Project struct {
	*check.Fleet
	// File is the project's own.
	File string
	// Stacks are those whose settings are valid, by name.
	Stacks map[string]*project.Stack

	stackFiles map[string]string
}

// Load checks the settings of each stack of the project in dir, and then the contract with the repository. What is
// wrong with either is a finding, not an error.
func Load(dir string, options Options) (*Project, error) {
	p := &Project{Fleet: &check.Fleet{}, Stacks: map[string]*project.Stack{}}
	err := refuseLinksOut(dir, filepath.Join(dir, "Pulumi.yaml"), filepath.Join(dir, "Pulumi.yml"))
	if err != nil {
		return nil, err
	}
	if p.File, p.stackFiles, err = project.Paths(dir); err != nil {
		return nil, err
	}
	if err := refuseLinksOut(dir, slices.Sorted(maps.Values(p.stackFiles))...); err != nil {
		return nil, err
	}
	if len(p.stackFiles) == 0 {
		return nil, fmt.Errorf("the project in %s has no stack's file, such as Pulumi.dev.yaml, so there is nothing to check", dir)
	}
	names := slices.Sorted(maps.Keys(p.stackFiles))
	stacks, published, errs := make([]*project.Stack, len(names)), make([]*plan.Cluster, len(names)), make([]error, len(names))
	sideBySide(len(names), func(i int) { stacks[i], errs[i] = project.Load(dir, names[i]) })
	for i, name := range names {
		if errs[i] == nil {
			p.Stacks[name] = stacks[i]
		}
	}
	sideBySide(len(names), func(i int) {
		if errs[i] == nil {
			published[i], errs[i] = plan.Describe(p.withHub(stacks[i]))
		}
	})

	var findings []check.Finding
	for i, name := range names {
		c := &check.Cluster{Stack: name, File: p.stackFiles[name], Invalid: errs[i] != nil}
		p.Clusters = append(p.Clusters, c)
		if c.Invalid {
			findings = append(findings, p.problems(c, errs[i])...)
			continue
		}
		findings = append(findings, describe(c, stacks[i], published[i])...)
	}
	p.Add(append(findings, p.joinHubs()...)...)
	return p, Render(p.Fleet, dir, options)
}

func sideBySide(n int, do func(int)) {
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		work.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = work.Wait() // One stack's problems must not hide another's, so they are kept apart.
}

// Render checks a fleet against the repository that options name. dir is where to look if they name none.
func Render(fleet *check.Fleet, dir string, options Options) error {
	var repo *check.Repository
	var err error
	switch options.Repo {
	case "-":
		repo, err = check.Read("(standard input)", options.Stdin)
	case "":
		repo, err = check.Open(dir)
	default:
		repo, err = check.Open(options.Repo)
	}
	if err != nil {
		return err
	}
	if options.Repo == "" && !repo.Serves(fleet) {
		fleet.Render(nil)
	} else {
		fleet.RenderFor(options.Only, repo)
	}
	return repo.Close()
}

// problems returns the findings of a stack that could not be loaded.
func (p *Project) problems(c *check.Cluster, err error) []check.Finding {
	finding := check.Finding{Rule: check.RuleSettings, Severity: check.Error, Stack: c.Stack, Place: check.Place{File: c.File}, Message: err.Error()}
	skipped := finding
	skipped.Severity, skipped.Message = check.NotChecked, "the stack's contract and policy, until its settings are valid"
	var problems bridge.Problems
	if !errors.As(err, &problems) {
		return []check.Finding{finding, skipped}
	}
	findings := []check.Finding{skipped}
	for _, problem := range problems {
		finding.Place, finding.Message = p.find(c.Stack, problem.Layer, problem.Path), problem.String()
		findings = append(findings, finding)
	}
	return findings
}
