package emulator

import (
	"context"
	"errors"
	"slices"
)

var logTypes = []string{"api", "audit", "authenticator", "controllerManager", "scheduler"}

type logging struct {
	Setups []logSetup `json:"clusterLogging"`
}

type logSetup struct {
	Types   []string `json:"types"`
	Enabled bool     `json:"enabled"`
}

func (l logging) enabled() []string {
	var types []string
	for _, s := range l.Setups {
		if s.Enabled {
			types = append(types, s.Types...)
		}
	}
	return types
}

// with applies a change, and lists every type as EKS does: those that are on, then the rest.
func (l logging) with(change logging) (logging, error) {
	isOn := map[string]bool{}
	for _, s := range slices.Concat(l.Setups, change.Setups) {
		for _, t := range s.Types {
			if !slices.Contains(logTypes, t) {
				return l, invalid("Unknown log type %s.", t)
			}
			isOn[t] = s.Enabled
		}
	}
	var result logging
	for _, enabled := range []bool{true, false} {
		if types := slices.DeleteFunc(slices.Clone(logTypes), func(t string) bool { return isOn[t] != enabled }); len(types) > 0 {
			result.Setups = append(result.Setups, logSetup{types, enabled})
		}
	}
	return result, nil
}

// ensureLogGroup makes the group, with no retention, that EKS writes a cluster's logs to.
func (em *Emulator) ensureLogGroup(ctx context.Context, cl *cluster) error {
	if len(cl.Logging.enabled()) == 0 {
		return nil
	}
	err := em.moto.call(ctx, cl.scope, "logs", "CreateLogGroup", answer{"logGroupName": "/aws/eks/" + cl.Name + "/cluster"}, nil)
	if e := (*apiError)(nil); errors.As(err, &e) && e.Code == "ResourceAlreadyExistsException" {
		return nil
	}
	return err
}
