package flux

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// A gap is an error that says what Flux would make of it.
type gap struct {
	cause  model.Cause
	reason string
}

func (g gap) Error() string { return g.reason }

func failsf(format string, args ...any) error { return gap{model.Fails, fmt.Sprintf(format, args...)} }

func offlinef(format string, args ...any) error {
	return gap{model.Offline, fmt.Sprintf(format, args...)}
}

// An absentError is for an object that nothing was seen to apply. What that means is known only once all has been read.
type absentError struct{ ref }

func (a absentError) Error() string { return a.String() + " is applied by nothing that was read" }

// fail notes why a unit's objects are not known.
func (p *pass) fail(u *unit, step model.Step, err error) {
	u.Incomplete = true
	if missing, ok := errors.AsType[absentError](err); ok {
		u.absentSources = append(u.absentSources, missing.ref)
		return
	}
	g := gap{model.Fails, err.Error()}
	errors.As(err, &g)
	u.NoteUnread(step, g.cause, u.Place, "%s", redact.Text(g.reason))
}

// reportAbsent notes the sources that units lack.
func (p *pass) reportAbsent() {
	for _, u := range p.units {
		for _, r := range u.absentSources {
			why := p.explainAbsent(r)
			u.NoteUnread(model.ReadSource, why.cause, u.Place, "nothing in Git applies its source, the %s; %s", r, why.reason)
		}
	}
}

// explainAbsent says how sure it is that the cluster lacks something that a unit refers to, and what to do.
func (p *pass) explainAbsent(r ref) gap {
	return memo.Get(&p.absences, r, func() gap { return p.diagnoseAbsent(r) })
}

func (p *pass) diagnoseAbsent(r ref) gap {
	switch {
	case p.holdsPlaceholder(r):
		return gap{model.Offline, "its name holds a variable that cannot be known"}
	// One that waits for a source itself cannot be what brings it.
	case slices.ContainsFunc(p.units, func(u *unit) bool { return u.mayApplyMore() && !slices.Contains(u.absentSources, r) }):
		return gap{model.Offline, "it may come from what was not read"}
	}
	var names, namespaces []string
	for other := range p.index {
		switch {
		case other.Kind != r.Kind:
		case other.Namespace == r.Namespace:
			names = append(names, other.Name)
		case other.Name == r.Name:
			namespaces = append(namespaces, other.Namespace)
		}
	}
	if len(namespaces) > 0 {
		return gap{model.Fails, "there is one in the namespace " + slices.Min(namespaces) + ", so name that in the reference"}
	}
	slices.Sort(names)
	if nearest, found := spelling.Nearest(r.Name, names); found {
		return gap{model.Fails, "did you mean " + nearest + "?"}
	}
	return gap{model.Suspect, "add it, unless it is made in the cluster by other means"}
}
