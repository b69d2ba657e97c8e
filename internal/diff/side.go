package diff

import (
	"cmp"
	"context"
	"errors"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// A side is the fleet then, or now.
type side struct {
	fleet    *model.Fleet
	clusters map[string]*model.Cluster
	units    map[string]map[identity]*model.Unit
	// stacks are those of a Pulumi project that have valid settings.
	stacks map[string]*project.Stack
	repo   *source.Repository
	// errNoClusters says why there are none, and errLoad why it is not known which there are.
	errNoClusters, errLoad error
}

func newSide() *side {
	return &side{fleet: &model.Fleet{}, clusters: map[string]*model.Cluster{}, units: map[string]map[identity]*model.Unit{}}
}

// loadNow takes a project with no stack, or a repository with no root, for a fleet whose clusters were all removed.
func loadNow(ctx context.Context, o load.Options) (s *side, err error) {
	s = newSide()
	if err := s.load(ctx, o); err != nil {
		return nil, err
	}
	s.repo, err = o.Open(cmp.Or(o.Repo, o.Dir))
	return s, err
}

func (s *side) load(ctx context.Context, o load.Options) error {
	loaded, err := load.Fleet(ctx, o)
	if err != nil {
		if names, unread := project.Stacks(o.Dir); errors.Is(err, load.ErrNoClusters) || o.UsesProject() && unread == nil && len(names) == 0 {
			s.errNoClusters, err = err, nil
		}
		return err
	}
	if s.fleet = loaded.Fleet; loaded.Project != nil {
		s.stacks = loaded.Project.Stacks
	}
	for _, c := range s.fleet.Clusters {
		s.clusters[c.Stack], s.units[c.Stack] = c, unitsByIdentity(c)
	}
	return nil
}

func (s *side) close() {
	if s.repo != nil {
		_ = s.repo.Close() // It was only read.
	}
}

func (s *side) invalid(stack string) bool {
	return s.errLoad != nil || s.clusters[stack] != nil && s.clusters[stack].Invalid
}

func (s *side) hub(stack string) string {
	if c := s.clusters[stack]; c != nil {
		return c.Hub
	}
	return ""
}

// coverage returns that of a stack or, for "", of all.
func (s *side) coverage(stack string) model.Coverage {
	if stack != "" && s.clusters[stack] == nil {
		return model.Coverage{}
	}
	return s.fleet.Coverage(s.clusters[stack])
}

// losses returns what was not read of a stack or, for "", of all.
func (s *side) losses(stack string) []model.Unread {
	if stack != "" && s.clusters[stack] == nil {
		return nil
	}
	return s.fleet.AllLosses(s.clusters[stack])
}
