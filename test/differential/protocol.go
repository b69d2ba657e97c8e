package differential

import (
	"encoding/json"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// A Request asks for the Applications of every ApplicationSet in some manifests, and for the objects of some Applications.
type Request struct {
	Manifests []string
	Clusters  []appset.Cluster
	// Repository is the folder of the Git repository that every Git generator reads, at Commit.
	Repository, Commit string
	// Timed leaves the sets out of the response.
	Timed bool
	// Applications are rendered for a cluster of KubeVersion. Each repoURL that ends in .git is Repository.
	Applications []json.RawMessage
	KubeVersion  string
}

// A Response has an outcome for each set, in order.
type Response struct {
	Sets []Outcome
	// Count is how many Applications there are in all.
	Count int
	// Wall and CPU are the time from decoded sets and clusters to Applications in memory.
	Wall, CPU time.Duration
	// Deployed has an entry for each of the request's Applications.
	Deployed []Deployment
}

// A Deployment is what a sync of an Application would apply.
type Deployment struct {
	Objects, Hooks []json.RawMessage
	Error          string
}

// An Outcome is what became of one set. It may have both Applications and an error.
type Outcome struct {
	Name         string
	Applications []json.RawMessage
	Error        string
}
