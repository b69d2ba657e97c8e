package cli_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory/stacks"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

// judged returns the policy's findings by "stack severity rule", on a day when the shipped version is supported.
func judged(t *testing.T, dir string, resources bool) map[string]finding.Finding {
	t.Helper()
	p, err := stacks.Load(dir)
	require.NoError(t, err)
	fleet, err := render.Fleet(p.Clusters, render.Options{Dir: dir})
	require.NoError(t, err)
	options := rules.Options{Policy: true, Now: time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)}
	if resources {
		options.Program = p.Run
	}
	findings := rules.Check(fleet, options)
	require.Len(t, p.Stacks, len(p.Clusters), findings)
	found := map[string]finding.Finding{}
	for _, f := range findings {
		if slices.ContainsFunc(rules.Table, func(r rules.Rule) bool { return r.Name == f.Rule && r.OfPolicy }) {
			found[strings.TrimSpace(f.Stack+" "+string(f.Severity)+" "+f.Rule)] = f
		}
	}
	return found
}

func assertFindings(t *testing.T, found map[string]finding.Finding, want ...string) {
	t.Helper()
	var got []string
	for key := range found {
		got = append(got, key)
	}
	assert.ElementsMatch(t, want, got, found)
}

func TestPolicyFindsNoErrorInWhatIsShipped(t *testing.T) {
	assertFindings(t, judged(t, "../..", true), "prod warning open-endpoint")
	for _, f := range judged(t, "../../examples/fleet", true) {
		assert.NotEqual(t, finding.Error, f.Severity, f)
	}
	w := newWorkTree(t, "")
	addons, err := json.Marshal(catalog.Builtin().Examples("aws"))
	require.NoError(t, err)
	w.set("prod", "addons: "+string(addons), "tags: {Owner: platform}", "policy: {requiredTags: [Owner]}")
	assertFindings(t, judged(t, w.dir, true), "prod warning open-endpoint", "prod warning moving-revision")
}

func TestPolicyInCheck(t *testing.T) {
	w := newWorkTree(t, "")
	w.set("prod", `cluster: {version: "1.33"}`, "roles: {default: {policyArns: ['arn:aws:iam::aws:policy/AdministratorAccess']}}",
		"policy: {requiredTags: [Owner], severity: {open-endpoint: null, moving-revision: error}}")
	w.write("environments/default/addons/metrics-server/values.yaml", "image: {tag: latest}\n")
	found := judged(t, w.dir, true)
	assertFindings(t, found, "dev warning latest-tag", "prod error latest-tag", "prod error admin-role", "prod error required-tags",
		"prod error open-endpoint", "prod error moving-revision", "prod warning supported-version")
	assert.Regexp(t, `and \d+ more: lacks the tags Owner`, found["prod error required-tags"].Message)
	assert.Regexp(t, `Pulumi.prod.yaml:\d+$`, found["prod warning supported-version"].Where())
	assert.Regexp(t, `Pulumi.prod.yaml:\d+$`, found["prod error admin-role"].Where())
	got := invoke(t, "check", "-C", w.dir)
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stdout, "attaches AdministratorAccess")
}

func TestPolicyExceptionsAreJudgedByAllWhoInheritThem(t *testing.T) {
	w := newWorkTree(t, "")
	w.replace("Pulumi.yaml", "      cluster:\n", `      policy:
        exceptions:
          runners: {rule: open-endpoint, reason: Hosted runners have no fixed address.}
          trunk: {rule: moving-revision, subject: "gitops.repos.*", reason: Folders are promoted.}
      cluster:
`)
	w.set("dev", "policy: {exceptions: {old: {rule: admin-role, reason: Nobody remembers.}}}")
	found := judged(t, w.dir, true)
	assertFindings(t, found, "prod note open-endpoint", "prod note moving-revision", "dev warning unused-exception")
	assert.Contains(t, found["prod note open-endpoint"].Message, "(excepted by runners: Hosted runners have no fixed address.)")
	assert.Contains(t, found["dev warning unused-exception"].Message, "policy.exceptions.old (Pulumi.dev.yaml) excepts nothing")
	assertFindings(t, judged(t, w.dir, false), "prod note moving-revision", "not-checked policy")
}

func TestCheckShowsEveryWarningOfPlan(t *testing.T) {
	w := newWorkTree(t, "")
	w.set("dev", "cluster: {autoMode: true, securityGroupIds: [sg-1]}", "addons: {karpenter: true}", "credentials: {repos: {addons: {token: plain}}}")
	var planned struct{ Warnings []string }
	require.NoError(t, json.Unmarshal([]byte(invoke(t, "plan", "-C", w.dir, "--stack", "dev", "--json").stdout), &planned))
	require.GreaterOrEqual(t, len(planned.Warnings), 3)
	checked := invoke(t, "check", "-C", w.dir, "--stack", "dev")
	for _, warning := range planned.Warnings {
		assert.Contains(t, checked.stdout, ": warning: "+warning+" [settings]")
	}
}

func TestCheckSaysOnceWhatBothPlanAndARuleFind(t *testing.T) {
	dir := t.TempDir()
	require.Zero(t, invoke(t, "init", dir, "--addons", "keda").code)
	checked := invoke(t, "check", "-C", dir, "--stack", "prod").stdout
	for _, text := range []string{"is open to the whole internet", "[open-endpoint]", "is not set, so", "[root]"} {
		assert.Equal(t, 1, strings.Count(checked, text), checked)
	}
}

func TestCheckKeepsAnotherWarningAboutTheSameSetting(t *testing.T) {
	w := newWorkTree(t, "")
	w.set("prod", "gitops: {mode: spoke, hub: {stack: acme/other/hub}}", "cluster: {publicAccessCidrs: [0.0.0.0/1]}")
	checked := invoke(t, "check", "-C", w.dir, "--stack", "prod").stdout
	assert.Contains(t, checked, "[open-endpoint]")
	assert.Contains(t, checked, "the hub reaches this spoke from its NAT gateways")
}

func TestThePolicySettingsTakeARuleOfTheContract(t *testing.T) {
	w := newWorkTree(t, "")
	w.write("clusters/gone/addons/keda/values.yaml", "replicas: 2\n")
	w.replace("Pulumi.yaml", "      cluster:\n", `      policy:
        severity: {unread-values: error}
        exceptions:
          kept: {rule: unread-values, subject: "clusters/gone/*", reason: It comes back in spring.}
          stale: {rule: missing-key, reason: Nobody remembers.}
      cluster:
`)
	v := verdictOf(t, 0, "check", "-C", w.dir, "--resources=false")
	assert.Contains(t, messagesOf(v, "unread-values"), "(excepted by kept: It comes back in spring.)")
	assert.Contains(t, messagesOf(v, "unused-exception"), "policy.exceptions.stale (defaults) excepts nothing")
	assert.NotContains(t, messagesOf(v, "unused-exception"), "kept")

	w.write("clusters/dve/addons/keda/values.yaml", "replicas: 2\n")
	verdictOf(t, 1, "check", "-C", w.dir, "--resources=false")
	verdictOf(t, 1, "explain", "-C", w.dir, "--stack", "dev")
}
