package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// settings are set over a stack's file, by path.
type settings = map[string]any

// A deployment is a stack of the repository's project, with the edits made so far and who runs it.
type deployment struct {
	sandbox *sandbox.Sandbox
	name    string
	// dir is another project's folder, if it is set.
	dir      string
	settings settings
	identity emulator.Identity
	// profile, if set, is the ambient AWS profile through which alone the identity's keys are found.
	profile string

	// opened spares each look at a stack the cost of opening it again.
	opened map[string]*sandbox.Stack
}

func newDeployment(t *testing.T, name string) deployment {
	t.Parallel()
	d := deployment{sandbox: sandboxtest.Start(t), name: name, settings: settings{}, opened: map[string]*sandbox.Stack{}}
	d.identity = d.newIdentity(t, emulator.IdentitySpec{Name: emulator.DefaultUser})
	return d
}

func (d deployment) newIdentity(t *testing.T, spec emulator.IdentitySpec) emulator.Identity {
	t.Helper()
	identity, err := d.sandbox.Emulator().NewIdentity(t.Context(), spec)
	require.NoError(t, err)
	return identity
}

func (d deployment) with(edits settings) deployment {
	d.settings = maps.Clone(d.settings)
	maps.Copy(d.settings, edits)
	return d
}

func (d deployment) as(identity emulator.Identity) deployment {
	d.identity, d.profile = identity, ""
	return d
}

func (d deployment) open(t *testing.T) *sandbox.Stack {
	t.Helper()
	key := fmt.Sprint(d.dir, d.name, d.settings, d.identity, d.profile)
	if stack := d.opened[key]; stack != nil {
		return stack
	}
	stack := sandboxtest.Open(t, d.sandbox, sandbox.StackOptions{Dir: cmp.Or(d.dir, "../.."), Name: d.name, Config: d.settings, Identity: &d.identity})
	d.opened[key] = stack
	if d.profile != "" {
		file := filepath.Join(d.sandbox.Dir(), "credentials")
		require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "[%s]\naws_access_key_id=%s\naws_secret_access_key=%s\naws_session_token=%s\n",
			d.profile, d.identity.AccessKeyID, d.identity.SecretAccessKey, d.identity.SessionToken), 0o600))
		require.NoError(t, stack.Pulumi.Workspace().SetEnvVars(map[string]string{
			"AWS_PROFILE": d.profile, "AWS_SHARED_CREDENTIALS_FILE": file,
			"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SESSION_TOKEN": "",
		}))
	}
	return stack
}

// An outcome is what Pulumi did, and what AWS saw of it.
type outcome struct {
	sandbox.Result
	calls journal
}

// changes lists the steps as "operation type".
func (o outcome) changes() []string {
	var changes []string
	for _, step := range o.Changes {
		changes = append(changes, string(step.Op)+" "+step.Type)
	}
	return changes
}

func (d deployment) watch(t *testing.T, operation func(*sandbox.Stack) (sandbox.Result, error)) (outcome, error) {
	t.Helper()
	stack := d.open(t)
	before := len(d.journal(t))
	result, err := operation(stack)
	return outcome{result, d.journal(t)[before:]}, err
}

func (d deployment) up(t *testing.T) outcome {
	t.Helper()
	o, err := d.watch(t, func(s *sandbox.Stack) (sandbox.Result, error) { return s.Up(t.Context()) })
	require.NoError(t, err)
	return o
}

func (d deployment) destroy(t *testing.T) (outcome, error) {
	t.Helper()
	return d.watch(t, func(s *sandbox.Stack) (sandbox.Result, error) { return s.Destroy(t.Context()) })
}

// refusal returns why a preview fails.
func (d deployment) refusal(t *testing.T) string {
	t.Helper()
	_, err := d.open(t).Preview(t.Context())
	require.Error(t, err)
	return err.Error()
}

func (d deployment) requireNoChange(t *testing.T) {
	t.Helper()
	result, err := d.open(t).Preview(t.Context())
	require.NoError(t, err)
	var changes []string
	for _, step := range result.Changes {
		changes = append(changes, fmt.Sprint(step.Op, " ", step.URN, " ", step.Diffs))
	}
	require.Empty(t, changes)
	require.NotEmpty(t, result.Events)
}

// aws runs the aws command, whose arguments have no spaces, and returns its answer as text.
func (d deployment) aws(t *testing.T, format string, args ...any) string {
	t.Helper()
	out, err := d.open(t).Run(t.Context(), "aws", strings.Fields(fmt.Sprintf(format, args...)+" --output text")...)
	require.NoError(t, err)
	return strings.Join(strings.Fields(out), " ")
}

// state returns the stack's state, with its secrets in the clear.
func (d deployment) state(t *testing.T) json.RawMessage {
	t.Helper()
	state, err := d.open(t).Pulumi.Export(t.Context())
	require.NoError(t, err)
	return state.Deployment
}

func (d deployment) output(t *testing.T, name string) string {
	t.Helper()
	outputs, err := d.open(t).Pulumi.Outputs(t.Context())
	require.NoError(t, err)
	require.Contains(t, outputs, name)
	return fmt.Sprint(outputs[name].Value)
}

func (d deployment) leftovers(t *testing.T, regions ...string) []emulator.Resource {
	t.Helper()
	found, err := d.sandbox.Emulator().Leftovers(t.Context(), emulator.DefaultAccount, regions...)
	require.NoError(t, err)
	return found
}

// ids returns the IDs of the resources of one type.
func ids(resources []emulator.Resource, resourceType string) []string {
	var found []string
	for _, r := range resources {
		if r.Type == resourceType {
			found = append(found, r.ID)
		}
	}
	return found
}

// step runs a subtest that later ones build on.
func step(t *testing.T, name string, run func(*testing.T)) {
	t.Helper()
	if !t.Run(name, run) {
		t.FailNow()
	}
}
