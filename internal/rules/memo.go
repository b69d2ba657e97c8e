package rules

import (
	"sync"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

// A text is the JSON of an object or of a schema.
type text = unique.Handle[string]

// memos hold what has been worked out of each distinct object, since most clusters get the same ones.
type memos struct {
	crds    memo[text, *kubeapi.CRD]
	schemas memo[text, *kubeapi.Schema]
	// faults are by object and schema. One of Kubernetes' own kinds has the zero schema.
	faults    memo[[2]text, []kubeapi.Fault]
	pods      memo[text, *scheduling.Pod]
	makesCRDs memo[text, bool]
}

type memo[K comparable, V any] struct{ known sync.Map }

// get holds no lock during work, which two goroutines may therefore both do.
func (m *memo[K, V]) get(key K, work func() V) V {
	if value, ok := m.known.Load(key); ok {
		return value.(V)
	}
	value := work()
	m.known.Store(key, value)
	return value
}
