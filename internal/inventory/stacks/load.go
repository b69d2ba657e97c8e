package stacks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"k8s.io/client-go/util/workqueue"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// A Project is the stacks of a Pulumi project.
type Project struct {
	*project.Project
	// Clusters are in order of stack.
	Clusters []*inventory.Cluster
	// Stacks are those whose settings are valid, by name.
	Stacks map[string]*project.Stack
}

// Load reads each stack of the project in dir. Invalid settings are a cluster's Problems, not an error.
func Load(dir string) (*Project, error) {
	if err := confine(dir, project.FileIn(dir)); err != nil {
		return nil, err
	}
	opened, err := project.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := confine(dir, opened.Reads()...); err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(opened.StackFiles))
	if ignored := slices.Sorted(maps.Keys(opened.Ignored)); len(names) == 0 && len(ignored) > 0 {
		return nil, errors.New(opened.Ignored[ignored[0]].Message)
	} else if len(names) == 0 {
		return nil, fmt.Errorf("the project in %s has no stack's file, such as Pulumi.dev.yaml, so there is nothing to check", dir)
	}
	p := &Project{Project: opened, Stacks: map[string]*project.Stack{}}
	stacks, errs := make([]*project.Stack, len(names)), make([]error, len(names))
	inParallel(len(names), func(i int) { stacks[i], errs[i] = opened.Load(names[i]) })
	for i, name := range names {
		p.Clusters = append(p.Clusters, &inventory.Cluster{Stack: name, File: p.StackFiles[name]})
		if errs[i] == nil {
			p.Stacks[name] = stacks[i]
		}
	}
	inParallel(len(names), func(i int) {
		if errs[i] != nil {
			p.invalidate(p.Clusters[i], errs[i])
		} else {
			p.describe(p.Clusters[i], stacks[i])
		}
	})
	p.joinHubs()
	return p, nil
}

func inParallel(n int, do func(int)) {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), n, do)
}

// invalidate leaves of a cluster only why it could not be loaded.
func (p *Project) invalidate(c *inventory.Cluster, err error) {
	*c = inventory.Cluster{Stack: c.Stack, File: c.File, Invalid: true, Unknown: c.Unknown}
	var problems bridge.Problems
	if !errors.As(err, &problems) {
		c.Problems = []inventory.Problem{{Place: origin.Place{File: c.File}, Message: err.Error()}}
	}
	for _, problem := range problems {
		c.Problems = append(c.Problems, inventory.Problem{Place: p.Locate(c.Stack, problem.Layer, problem.Path), Message: problem.String()})
	}
}
