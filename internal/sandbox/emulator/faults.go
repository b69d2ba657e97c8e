package emulator

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// A Fault has the emulator answer some calls with an error, in place of serving them.
type Fault struct {
	// Action is that of the calls, such as CreateVpc.
	Action string
	// After, if set, spares them until a call with this action has succeeded.
	After string
	// Times is how many calls fail. Zero is all.
	Times int
	// Status and Code are the error's, such as 503 and RequestLimitExceeded.
	Status int
	Code   string
	// Hits counts the calls that have failed.
	Hits int
}

// SetFaults replaces the faults in force.
func (c *Client) SetFaults(ctx context.Context, faults ...Fault) error {
	return c.control.Call(ctx, http.MethodPost, "faults", faultsQuery{true, faults}, nil)
}

// Faults returns the faults in force, with their hits.
func (c *Client) Faults(ctx context.Context) ([]Fault, error) {
	return jsonhttp.Post[[]Fault](ctx, c.control, "faults", faultsQuery{})
}

type faultsQuery struct {
	Replace bool
	Faults  []Fault
}

type faults struct {
	mu   sync.Mutex
	list []Fault
	// since is the length of the journal when the list was set.
	since int
}

func (em *Emulator) serveFaults(_ context.Context, q faultsQuery) ([]Fault, error) {
	em.faults.mu.Lock()
	defer em.faults.mu.Unlock()
	if q.Replace {
		em.faults.list, em.faults.since = q.Faults, len(em.journal.list())
	}
	return slices.Clone(em.faults.list), nil
}

// fault returns the error that a call is to get, if any.
func (em *Emulator) fault(r *request) error {
	em.faults.mu.Lock()
	defer em.faults.mu.Unlock()
	for i := range em.faults.list {
		fault := &em.faults.list[i]
		if fault.Action != r.action || fault.Times > 0 && fault.Hits == fault.Times {
			continue
		}
		if fault.After == "" || slices.ContainsFunc(em.journal.list()[em.faults.since:], func(c Call) bool { return c.Action == fault.After }) {
			fault.Hits++
			return failure(fault.Status, fault.Code)("The sandbox was told to fail %s.", r.action)
		}
	}
	return nil
}
