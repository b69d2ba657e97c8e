package sandbox

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// defaultStack is the one that comes up when none is named, in a project that has it.
const defaultStack = "dev"

// MainStack returns the stack of the project in dir that is meant when none is named: dev, or else its one stack, or else its one hub.
func MainStack(dir string) (string, error) {
	names, err := project.Stacks(dir)
	switch {
	case err != nil || len(names) == 0 || slices.Contains(names, defaultStack):
		return defaultStack, err
	case len(names) == 1:
		return names[0], nil
	}
	hubs, err := loadAll(dir, isHub)
	if len(hubs) == 1 {
		return hubs[0].Config.Stack, nil
	}
	return "", errors.Join(err, fmt.Errorf("the project has neither a stack %s nor exactly one hub; name a stack with --stack: %s", defaultStack, strings.Join(names, ", ")))
}

// Members returns the stacks that come up for a stack of the project in dir: that one first, and then its hub if it is a spoke.
// No name stands for [MainStack], which is followed by its spokes if it is a hub.
func Members(dir, name string) (_ []*project.Stack, err error) {
	whole := name == ""
	if whole {
		if name, err = MainStack(dir); err != nil {
			return nil, err
		}
	}
	stack, err := project.Load(dir, name)
	switch {
	case err != nil:
		return nil, err
	case isSpoke(stack):
		hub, err := findHub(dir, stack)
		return []*project.Stack{stack, hub}, err
	case isHub(stack) && whole:
		spokes, err := loadAll(dir, func(s *project.Stack) bool { return isSpoke(s) && joins(s, stack) })
		return append([]*project.Stack{stack}, spokes...), err
	}
	return []*project.Stack{stack}, nil
}

// loadAll returns the project's stacks that are wanted, and the problems of all that cannot be read.
func loadAll(dir string, wanted func(*project.Stack) bool) (stacks []*project.Stack, err error) {
	names, err := project.Stacks(dir)
	for _, name := range names {
		if stack, problems := project.Load(dir, name); problems != nil {
			err = errors.Join(err, fmt.Errorf("stack %s: %w", name, problems))
		} else if wanted(stack) {
			stacks = append(stacks, stack)
		}
	}
	return stacks, err
}

func isHub(stack *project.Stack) bool   { return stack.Spec.GitOps.Mode == "hub" }
func isSpoke(stack *project.Stack) bool { return stack.Spec.GitOps.Mode == "spoke" }

// joins reports whether a spoke's settings name a stack, or else describe its cluster.
func joins(spoke, hub *project.Stack) bool {
	named := spoke.Spec.GitOps.Hub
	if named.Stack != "" {
		return path.Base(named.Stack) == hub.Config.Stack
	}
	return named.ClusterName == hub.Spec.Cluster.Name && named.Region == hub.Config.Values["aws:region"]
}

// findHub returns the stack of the project that is a spoke's hub.
func findHub(dir string, spoke *project.Stack) (*project.Stack, error) {
	hubs, err := loadAll(dir, func(s *project.Stack) bool { return isHub(s) && joins(spoke, s) })
	if len(hubs) > 0 {
		return hubs[0], nil
	}
	return nil, errors.Join(err, fmt.Errorf("gitops.hub of %s is no hub of this project, and the sandbox reaches no other; "+
		"give it a valid stack file here, with gitops.mode: hub", spoke.Config.Stack))
}
