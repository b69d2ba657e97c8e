package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Stands in for the aws command: it hands out keys, or says which keys and arguments it got.
const fakeAWS = `#!/bin/sh
if [ "$1" = sts ]; then
  printf '%s|' "$@" >&2
  case "$*" in *denied*) exit 254; esac
  printf 'KEY\tSECRET\tTOKEN\n'
else
  printf '%s|' "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" "$AWS_SESSION_TOKEN" "$@"
fi`

func TestTheProvidersRoleIsAssumedFirstAndItsTextStaysText(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "aws"), []byte(fakeAWS), 0o700))
	run := func(first AssumeRole) (string, error) {
		config := tokenCommand("dev", "us-west-2", "ACCESS", first, nil)
		command := exec.Command(config.Command, config.Args...)
		command.Env = []string{"PATH=" + dir}
		output, err := command.CombinedOutput()
		return string(output), err
	}

	output, err := run(AssumeRole{RoleARN: "FIRST", ExternalID: `a b;$(echo c)'"`})
	require.NoError(t, err)
	assert.Contains(t, output, `--role-arn|FIRST|--external-id=a b;$(echo c)'"|--role-session-name`)
	assert.Contains(t, output, "KEY|SECRET|TOKEN|eks|get-token|--cluster-name|dev|--region|us-west-2|--role-arn|ACCESS|")

	output, err = run(AssumeRole{RoleARN: "denied"})
	require.Error(t, err)
	assert.NotContains(t, output, "external-id")
	assert.NotContains(t, output, "get-token")
}
