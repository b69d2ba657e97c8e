package iamtest

import (
	"bytes"
	"context"
	_ "embed" // For the scripts.
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

var (
	//go:embed actions.mjs
	actionsScript string
	//go:embed reference.mjs
	referenceScript string
	//go:embed simulate.mjs
	simulateScript string
)

// run gives a script its input as JSON, and returns the lines that it found wrong. It skips the test under -short and,
// unless CI is true, where a prerequisite is missing.
func run(t testing.TB, script string, input any) (faults []string) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the IAM simulator")
	}
	// A test's own context has ended by the time of its cleanups.
	ctx := context.WithoutCancel(t.Context())
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	node, dir, err := cache.IAMSimulator(ctx)
	if _, missing := errors.AsType[*tools.MissingError](err); missing && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	text, err := json.Marshal(input)
	require.NoError(t, err)

	cmd := exec.CommandContext(ctx, node, "--input-type=module", "--eval", actionsScript+script)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, []string{}, bytes.NewReader(text), t.Output()
	output, err := cmd.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &faults))
	return faults
}

// A Kind is the place that a document has in IAM.
type Kind string

// The kinds of document.
const (
	IdentityPolicy Kind = "identity"
	TrustPolicy    Kind = "trust"
	ResourcePolicy Kind = "resource"
)

// A Document is a policy in JSON.
type Document struct {
	// Name starts each of its faults.
	Name string
	Kind Kind
	Text string
}

// Faults returns where the documents break IAM's grammar or disagree with the service reference: an action that does not
// exist, an action and a resource that do not go together, and a condition key that an action does not give.
func Faults(t testing.TB, documents ...Document) []string {
	t.Helper()
	return run(t, referenceScript, documents)
}
