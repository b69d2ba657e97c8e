package drain

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A drain is one attempt to empty a cluster. Each of its steps can be repeated, so the next attempt takes up its work.
type drain struct {
	// cluster, hub and vpc are nil where there is none, or it is skipped.
	cluster *apiServer
	hub     *hub
	vpc     *vpc
	// aws is nil if the kubeconfig does not run it.
	aws awsCommand

	timeout time.Duration
	// pause is the time between two passes, and retryFor how long passes may fail.
	pause, retryFor time.Duration
	say, warn       func(string)
}

const tryAgain = "Pulumi has deleted nothing; run `pulumi destroy --run-program` again when that is done"

func (d *drain) run(ctx context.Context) error {
	deadline := time.Now().Add(d.timeout)
	// What a drain cannot free is looked for first, while the cluster still serves.
	var held bool
	err := d.await(ctx, deadline, func(ctx context.Context) ([]leftover, error) {
		blockers, err := d.vpc.blockers(ctx)
		held = len(blockers) > 0
		staying := slices.DeleteFunc(blockers, func(b blocker) bool {
			return b.remover == removedByDrain || b.remover == removedByController && d.cluster != nil
		})
		if len(staying) > 0 {
			return nil, permanentError{d.vpc.refusal(staying)}
		}
		return nil, err
	})
	if err != nil {
		return err
	}

	var volumesNamed, wasEmpty bool
	return d.await(ctx, deadline, func(ctx context.Context) ([]leftover, error) {
		if d.cluster == nil {
			if err := d.hub.unregister(ctx); err != nil || !held {
				return nil, err
			}
			return d.vpc.clear(ctx)
		}
		volumes, err := d.cluster.retainVolumes(ctx)
		if err != nil {
			return nil, unreachable(err)
		}
		if len(volumes) > 0 && !volumesNamed {
			volumesNamed = true
			d.warn("no volume is deleted; those in AWS stay, and cost money, until you delete them:" + bullets(volumes))
		}
		if err := d.hub.unregister(ctx); err != nil {
			return nil, err
		}
		left, err := d.cluster.empty(ctx)
		if err != nil || len(left) > 0 {
			wasEmpty, held = false, true
			return left, unreachable(err)
		}
		// A sync that began before the engine was stopped may still apply something.
		if !wasEmpty {
			wasEmpty = true
			return nil, errAgain
		}
		if !held {
			return nil, nil
		}
		return d.vpc.clear(ctx)
	})
}

// empty stops the GitOps engines and deletes what holds AWS resources. It returns what has yet to go.
func (a *apiServer) empty(ctx context.Context) ([]leftover, error) {
	if err := a.stopArgoCD(ctx); err != nil {
		return nil, err
	}
	if err := a.suspendFlux(ctx); err != nil {
		return nil, err
	}
	return a.removeNextWave(ctx)
}

func unreachable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the cluster cannot be drained: %w\nIf it will never answer again, add cluster to teardown.skip, "+
		"and destroy with PULUMI_K8S_DELETE_UNREACHABLE=true", err)
}

func bullets[T any](items []T) (text string) {
	for _, item := range items {
		text += fmt.Sprint("\n  ", item)
	}
	return text
}
