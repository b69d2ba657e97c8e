package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// spokesAtOnce bounds the memory that a large fleet takes: each operation runs its own providers.
const spokesAtOnce = 4

// A Fleet is stacks that come up together: one on its own, or a hub and some of its spokes, in any order.
type Fleet []*Stack

// Fleet opens stacks that come up together, as [Members] gives them.
func (s *Sandbox) Fleet(ctx context.Context, options ...StackOptions) (Fleet, error) {
	var fleet Fleet
	for _, o := range options {
		box := *s
		if len(options) > 1 {
			box.prefix = o.Name + ":"
		}
		stack, err := box.Stack(ctx, o)
		if err != nil {
			return nil, err
		}
		fleet = append(fleet, stack)
	}
	for _, stack := range fleet {
		stack.hub = fleet.Hub()
	}
	return fleet, nil
}

// Hub returns the stack on whose cluster the GitOps engine is.
func (f Fleet) Hub() *Stack {
	return f[max(0, slices.IndexFunc(f, func(s *Stack) bool { return !s.settings.spoke }))]
}

// Up brings up the hub, and then the spokes side by side. The results are in the fleet's order.
func (f Fleet) Up(ctx context.Context) ([]Result, error) { return f.up(ctx, false) }

// UpWithArgoCD is [Fleet.Up] and then [Stack.StartArgoCD], if the hub installs it, with a call of published between them.
// An Argo CD that is built already starts as soon as its chart is in, as its pods would.
func (f Fleet) UpWithArgoCD(ctx context.Context, published func()) ([]Result, error) {
	hub := f.Hub()
	results, err := f.up(ctx, hub.InstallsArgoCD() && hub.sandbox.cache.HasArgoCD())
	if err != nil || !hub.InstallsArgoCD() {
		return results, err
	}
	published()
	if err := hub.StartArgoCD(ctx); err != nil || len(f) == 1 {
		return results, err
	}
	return results, hub.refreshSets(ctx)
}

func (f Fleet) up(ctx context.Context, startEarly bool) ([]Result, error) {
	results, errs := make([]Result, len(f)), make([]error, len(f))
	var early, spokes sync.WaitGroup
	defer early.Wait()
	up := func(i int) {
		s := f[i]
		results[i], errs[i] = s.up(ctx, func(step apitype.StepEventMetadata) {
			s.show(step)
			if startEarly && step.Type == helmRelease {
				early.Go(func() { _ = s.StartArgoCD(ctx) }) // The later call reports any failure.
			}
		})
		if errs[i] != nil && len(f) > 1 {
			errs[i] = fmt.Errorf("stack %s: %w", s.Pulumi.Name(), errs[i])
		}
	}
	hub := slices.Index(f, f.Hub())
	if up(hub); errs[hub] != nil {
		return results, errs[hub]
	}
	turns := make(chan struct{}, spokesAtOnce)
	for i := range f {
		if i != hub {
			turns <- struct{}{}
			spokes.Go(func() {
				up(i)
				<-turns
			})
		}
	}
	spokes.Wait()
	return results, errors.Join(errs...)
}
