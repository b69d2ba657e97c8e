package integration

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

// checkPermissions keeps a sandbox's calls in the folder that GITOPS_BRIDGE_CALLS names.
func checkPermissions(t testing.TB, box *sandbox.Sandbox) {
	requests, err := box.Emulator().Requests(context.WithoutCancel(t.Context()))
	require.NoError(t, err)
	if dir := os.Getenv("GITOPS_BRIDGE_CALLS"); dir != "" {
		text, err := json.Marshal(requests)
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, url.PathEscape(t.Name())+".json"), text, 0o600))
	}
}
