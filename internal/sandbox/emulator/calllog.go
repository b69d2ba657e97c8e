package emulator

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/jsonhttp"
)

// ByHand is the AWS_SDK_UA_APP_ID that keeps a program's calls out of [Client.Unallowed].
const ByHand = "by-hand"

// A permissionUse is a permission that a call took.
type permissionUse struct {
	action string
	// resource is empty for a kind whose ARN holds no name that the caller chose.
	resource string
}

// callLog remembers every distinct call of a deployment, be it a read or refused.
type callLog struct {
	mu   sync.Mutex
	seen map[permissionUse]bool
}

func (n *callLog) record(r *request) {
	// GetCallerIdentity needs no permission.
	if r.caller.arn == "" || r.caller.inPod || strings.Contains(r.UserAgent(), "app/"+ByHand) || r.action == "GetCallerIdentity" {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.seen[permissionUse{r.service + ":" + r.action, r.namedResource()}] = true
}

func (r *request) namedResource() string {
	get := r.params.Get
	var prefix, name string
	switch {
	case r.service == "iam" && r.params.Has("InstanceProfileName"):
		prefix, name = "instance-profile/", get("InstanceProfileName")
	case r.service == "iam":
		prefix, name = "role"+cmp.Or(get("Path"), "/"), get("RoleName")
	case r.service == "sts":
		return get("RoleArn")
	case r.service == "logs":
		prefix, name = "log-group:", get("logGroupName")
	case r.service == "events":
		prefix, name = "rule/", cmp.Or(get("Rule"), get("Name"))
	case r.service == "sqs":
		_, name = path.Split(cmp.Or(get("QueueUrl"), get("QueueName")))
	}
	if name == "" {
		return ""
	}
	return r.arn(r.service, prefix+name)
}

// Unallowed holds every call so far against an IAM policy, and returns those that it does not allow, as action and resource.
// It checks the names of roles, instance profiles, log groups, rules and queues, and no other resource and no condition.
func (c *Client) Unallowed(ctx context.Context, policy string) ([]string, error) {
	return jsonhttp.Post[[]string](ctx, c.control, "unallowed", policy)
}

func (n *callLog) unallowed(_ context.Context, document string) (missing []string, err error) {
	p, err := parsePolicy(document)
	n.mu.Lock()
	defer n.mu.Unlock()
	for one := range n.seen {
		if !slices.ContainsFunc(p, func(s statement) bool {
			return s.Effect == "Allow" && s.covers(one.action) && (one.resource == "" || about(one.resource)(s))
		}) {
			missing = append(missing, strings.TrimSpace(one.action+" "+one.resource))
		}
	}
	slices.Sort(missing)
	return missing, err
}
