package diff

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"k8s.io/client-go/util/workqueue"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A comparison is of a fleet then with the fleet now.
type comparison struct {
	then, now *side
	// changedFiles are those of the repository, in order. They are listed only if something was not read.
	changedFiles []string
	objects      objectChanges
	// lacksRepo is set for a project whose GitOps repository is not at hand.
	lacksRepo bool
}

// Run compares what o names as it is, committed or not, with a revision. o.Stack limits the report to one.
func Run(ctx context.Context, o load.Options, revision string) (*Report, error) {
	stack := o.Stack
	o.Stack, o.Lazy = "", true
	if o.UsesProject() {
		stack = project.ShortName(stack)
	}
	var stdin []byte
	if slices.Contains(o.Secrets, "-") {
		var err error
		if stdin, err = yamldoc.ReadAll("standard input", o.Stdin); err != nil {
			return nil, err
		}
	}
	old, err := findBaseline(o, revision)
	if err != nil {
		return nil, err
	}
	defer old.close()
	// An interrupted command may exit before it returns from here.
	defer context.AfterFunc(ctx, old.close)()

	if o.Open = source.Open; old.repo != nil {
		if o.Open, err = o.Store.Committable(cmp.Or(o.Repo, o.Dir)); err != nil {
			return nil, err
		}
	}
	c := &comparison{}
	o.Stdin = bytes.NewReader(stdin)
	if c.now, err = loadNow(ctx, o); err != nil {
		return nil, err
	}
	defer c.now.close()
	o.Stdin = bytes.NewReader(stdin)
	if c.then, err = old.load(ctx, o); err != nil {
		return nil, err
	}
	defer c.then.close()
	if c.now.errNoClusters != nil && len(c.then.clusters) == 0 {
		return nil, c.now.errNoClusters
	}

	names := union(c.then.clusters, c.now.clusters)
	if stack != "" {
		if !slices.Contains(names, stack) {
			return nil, fmt.Errorf("there is no stack %s, now or at %s; %s", stack, revision, bridge.Suggest(stack, names))
		}
		names = []string{stack}
	}
	c.lacksRepo = o.Repo == "" && c.now.fleet.RepoDir == "" && c.now.coverage("").NoRepository
	c.renderChanged(names)
	if err := old.missingObjects(); err != nil {
		return nil, err
	}

	r := &Report{
		Revision: revision, Commit: old.commit(), Partial: len(old.notCompared) > 0, Coverage: c.now.coverage(stack),
		Clusters: []Cluster{}, Unchanged: []string{}, NotChecked: append([]string{}, old.notCompared...), Invalid: []string{}, UnreadChanges: []string{},
	}
	if old.repo != nil && (!r.Coverage.Complete() || !c.then.coverage(stack).Complete()) {
		if c.changedFiles, err = old.repo.Changed(c.now.repo); err != nil {
			return nil, err
		}
	}
	if !r.Coverage.Complete() {
		r.UnreadChanges = append(r.UnreadChanges, c.unreadChanges(stack)...)
	}
	return r, c.fill(ctx, r, names, stack)
}

// fill compares the named clusters.
func (c *comparison) fill(ctx context.Context, r *Report, names []string, stack string) error {
	clusters := make([]Cluster, len(names))
	workqueue.ParallelizeUntil(ctx, runtime.GOMAXPROCS(0), len(names), func(i int) { clusters[i] = c.cluster(names[i]) })
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, cluster := range clusters {
		r.add(cluster)
		if settings := c.now.stacks[cluster.Stack]; settings != nil {
			r.NotChecked = append(r.NotChecked, settings.NotChecked...)
		}
	}
	for _, loss := range c.now.losses(stack) {
		switch {
		case loss.Cause == model.Fails && loss.Step == model.ReadManifest:
			r.NotChecked = append(r.NotChecked, loss.String()+"; what it makes may show as removed")
		case loss.Cause != model.NotFetched: // The coverage counts those.
			r.NotChecked = append(r.NotChecked, loss.String())
		}
	}
	slices.Sort(r.NotChecked)
	r.NotChecked = slices.Compact(r.NotChecked)
	return nil
}

func (r *Report) add(c Cluster) {
	if c.invalidNow {
		r.Invalid = append(r.Invalid, c.Stack)
	}
	if c.Change == Changed && len(c.Metadata)+len(c.Resources)+len(c.Applications)+len(c.Notes)+len(c.Refused) == 0 {
		r.Unchanged = append(r.Unchanged, c.Stack)
	} else {
		r.Clusters = append(r.Clusters, c)
	}
}

// union returns the keys of two maps, in order.
func union[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
