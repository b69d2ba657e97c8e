package emulator

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// ByHand is the AWS_SDK_UA_APP_ID that keeps a program's calls out of [Client.Requests].
const ByHand = "by-hand"

// A Request is a call as it arrived, be it a read or refused.
type Request struct {
	// Caller is the ARN of the user or role.
	Caller string
	// Service is the signing name, such as ec2 or eks.
	Service, Action string
	Account, Region string
	// Params holds the query, the form, the top-level strings of a JSON body other than EKS's,
	// and the parts of EKS's path: cluster, name and policy.
	Params url.Values
	// Body is set where it is JSON.
	Body json.RawMessage `json:",omitempty"`
}

// Requests lists the distinct calls of deployments, in the order in which they first came.
// Those of pods, and those made [ByHand], are left out.
func (c *Client) Requests(ctx context.Context) ([]Request, error) {
	return jsonhttp.Post[[]Request](ctx, c.control, "requests", struct{}{})
}

// callLog remembers what [Client.Requests] lists.
type callLog struct {
	mu       sync.Mutex
	seen     map[string]bool
	requests []Request
}

func (l *callLog) record(r *request) {
	// GetCallerIdentity needs no permission.
	if r.caller.arn == "" || r.caller.inPod || strings.Contains(r.UserAgent(), "app/"+ByHand) || r.action == "GetCallerIdentity" {
		return
	}
	one := Request{Caller: r.caller.arn, Service: r.service, Action: r.action, Account: r.account, Region: r.region, Params: maps.Clone(r.params)}
	for _, part := range []string{"cluster", "name", "policy"} {
		if value := r.PathValue(part); value != "" {
			one.Params.Set(part, value)
		}
	}
	if json.Valid(r.body) {
		one.Body = r.body
	}
	key, _ := json.Marshal(one) // It holds only text and valid JSON.
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.seen[string(key)] {
		l.seen[string(key)] = true
		l.requests = append(l.requests, one)
	}
}

func (l *callLog) list(context.Context, struct{}) ([]Request, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests), nil
}
