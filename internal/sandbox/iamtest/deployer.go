package iamtest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// A caller is a user or role, with what it may do and what it did.
type caller struct {
	ARN      string
	Policies []string
	Needs    []need
}

// Denied returns the permissions that the requests take and that a deployer's policy does not give, each as "ACTION on
// RESOURCE". A caller has a copy of the policy for each cluster that it deploys, with that name for CLUSTER.
func Denied(t testing.TB, policy string, requests []emulator.Request) []string {
	t.Helper()
	require.NotContains(t, policy, `"Condition"`, "the calls are given no condition keys")
	require.NotEmpty(t, requests)
	calls, err := readCalls(requests)
	require.NoError(t, err)
	byCaller := map[string][]call{}
	for _, c := range calls {
		byCaller[c.Caller] = append(byCaller[c.Caller], c)
	}
	callers := []caller{}
	for arn, calls := range byCaller {
		who := caller{ARN: arn, Needs: deployersNeeds(calls)}
		for _, name := range deployed(calls) {
			who.Policies = append(who.Policies, strings.ReplaceAll(policy, "CLUSTER", name))
		}
		callers = append(callers, who)
	}
	return run(t, simulateScript, callers)
}

// deployed returns the clusters that one caller changed, so that a spoke's deployer gets no policy for a hub that it reads.
// For a caller that only previews, it returns those that it read.
func deployed(calls []call) []string {
	var read, changed []string
	for _, c := range calls {
		switch {
		case c.cluster() == "":
		case strings.HasPrefix(c.Action, "Describe") || strings.HasPrefix(c.Action, "List"):
			read = append(read, c.cluster())
		default:
			changed = append(changed, c.cluster())
		}
	}
	if changed == nil {
		changed = slices.Concat(read, []string{unknown})
	}
	return slices.Compact(slices.Sorted(slices.Values(changed)))
}

// onOwnRoles are the actions that the manual has users add for roles of their own, whose names the policy cannot know.
var onOwnRoles = []string{passRole, listPolicies, "sts:AssumeRole"}

// deployersNeeds returns what the calls take, but for onOwnRoles on a role that no deployment created.
func deployersNeeds(calls []call) []need {
	needs := []need{}
	created := slices.Collect(maps.Values(calls[0].roles))
	for _, c := range calls {
		for _, n := range c.needs() {
			if !slices.Contains(onOwnRoles, n.Action) || len(n.Resources) != 1 || slices.Contains(created, n.Resources[0]) {
				needs = append(needs, n)
			}
		}
	}
	return needs
}

// Without returns a policy that no longer lists some actions, to show that they are missed.
func Without(t testing.TB, policy string, actions ...string) string {
	t.Helper()
	for _, action := range actions {
		require.Contains(t, policy, strconv.Quote(action))
		// A statement may not be left with no action, so one that every caller has takes its place.
		policy = strings.ReplaceAll(policy, strconv.Quote(action), `"sts:GetCallerIdentity"`)
	}
	return policy
}
