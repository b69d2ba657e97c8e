package integration

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// buildProgram builds one of the module's programs onto the sandbox's PATH.
func buildProgram(t *testing.T, box *sandbox.Sandbox, program, as string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", box.Program(as), "../../programs/"+program).CombinedOutput()
	require.NoError(t, err, string(out))
}

// violations returns the resources that the pack objected to, by "level rule".
func violations(result sandbox.Result) map[string][]string {
	found := map[string][]string{}
	for _, event := range result.Events {
		if v := event.PolicyEvent; v != nil {
			found[v.EnforcementLevel+" "+v.PolicyName] = append(found[v.EnforcementLevel+" "+v.PolicyName], v.ResourceURN)
		}
	}
	return found
}

func TestPolicyAndStatus(t *testing.T) {
	d := newDeployment(t, "dev").with(settings{
		"roles.default.policyArns": []any{"arn:aws:iam::aws:policy/AdministratorAccess"},
		"tags.Owner":               "platform",
		"policy":                   settings{"requiredTags": []any{"Owner"}, "severity": settings{"open-endpoint": "warning", "supported-version": "ignore"}},
	})
	pack, err := filepath.Abs("../../programs/policy")
	require.NoError(t, err)

	t.Run("an error stops the preview", func(t *testing.T) {
		result, err := d.open(t).Preview(t.Context(), optpreview.PolicyPacks(pack))
		require.Error(t, err)
		require.Len(t, violations(result)["mandatory admin-role"], 1, err)
		assert.Contains(t, violations(result)["mandatory admin-role"][0], "::platform-role-default-attach-")
	})
	// The shell's pulumi has the files' own settings, and builds programs/platform.
	pulumi := func(t *testing.T, args ...string) (int, string) {
		return sandboxtest.InShell(t, d.sandbox, d.name, "../..", `pulumi "$@"`, args...)
	}
	step(t, "pulumi up in the project's folder builds the stack, under the pack", func(t *testing.T) {
		code, out := pulumi(t, "up", "--yes", "--skip-preview", "--policy-pack", "programs/policy", "--config", `policy={"severity": {"open-endpoint": "warning", "supported-version": "ignore"}}`)
		require.Zero(t, code)
		assert.Regexp(t, `\[advisory\] +open-endpoint`, out)
		assert.NotContains(t, out, "$PATH")
		d.assertPublishesWhatAWSHas(t)
	})
	step(t, "an exception lets it through, and a warning stops nothing", func(t *testing.T) {
		d = d.with(settings{
			"roles.default.policyArns": nil,
			"roles.default.policy":     settings{"Statement": []any{settings{"Effect": "Allow", "Action": "*", "Resource": "*"}}},
			"policy.exceptions.lab":    settings{"rule": "admin-role", "subject": "platform-role-default-*", "reason": "The account is empty."},
		})
		result, err := d.open(t).Up(t.Context(), optup.PolicyPacks(pack))
		require.NoError(t, err)
		found := violations(result)
		assert.Len(t, found, 1, found)
		require.Len(t, found["advisory open-endpoint"], 1)
		assert.Contains(t, found["advisory open-endpoint"][0], "$aws:eks/cluster:Cluster::")
	})
	t.Run("status", d.reportsDrift)
	t.Run("pulumi destroy there leaves only the key", func(t *testing.T) {
		code, _ := pulumi(t, "destroy", "--yes", "--skip-preview")
		require.Zero(t, code)
		assert.Len(t, d.leftovers(t, region), 1)
	})
}
