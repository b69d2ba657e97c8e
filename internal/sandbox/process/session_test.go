package process

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// family is a shell with a child in a process group of its own, as Pulumi's plugins are. Both ignore interrupts.
const family = `trap "" INT; set -m; sleep 600 & echo started; `

// pipeTo makes cmd write to a pipe. The pipe ends only when every process that inherited it has.
func pipeTo(t *testing.T, cmd *exec.Cmd) (output *bufio.Reader, closeOwnEnd func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	cmd.Stdout = writer
	return bufio.NewReader(reader), func() { require.NoError(t, writer.Close()) }
}

func TestSweepEndsASessionWhoseLeaderWasKilled(t *testing.T) {
	records := t.TempDir()
	cmd := exec.Command("bash", "-c", family+"wait")
	output, closeOwnEnd := pipeTo(t, cmd)
	require.NoError(t, Start(records, cmd))
	closeOwnEnd()
	_, err := output.ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())

	require.NoError(t, Sweep(records))

	_, err = output.ReadByte()
	assert.ErrorIs(t, err, io.EOF)
	left, err := os.ReadDir(records)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestSweepSparesASessionThatOnlyHasARecordedID(t *testing.T) {
	other, records := t.TempDir(), t.TempDir()
	cmd := exec.Command("cat")
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, Start(other, cmd))
	require.NoError(t, os.WriteFile(filepath.Join(records, "stale"), []byte(strconv.Itoa(cmd.Process.Pid)), 0o600))

	require.NoError(t, Sweep(records))

	require.NoError(t, input.Close())
	assert.NoError(t, cmd.Wait(), "it ends by itself, not by a signal")
}

func TestRunKillsWhatTheProgramLeft(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "bash", "-c", family)
	output, closeOwnEnd := pipeTo(t, cmd)
	require.NoError(t, Run(t.TempDir(), cmd))
	closeOwnEnd()

	text, err := io.ReadAll(output)
	require.NoError(t, err)
	assert.Equal(t, "started\n", string(text))
}

func TestRunEndsAProgramThatIgnoresTheInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, "bash", "-c", family+"while :; do wait; done")
	output, closeOwnEnd := pipeTo(t, cmd)
	ended := make(chan error)
	go func() { ended <- Run(t.TempDir(), cmd) }()
	_, err := output.ReadString('\n')
	require.NoError(t, err)

	cancel()

	require.Error(t, <-ended)
	closeOwnEnd()
	_, err = output.ReadByte()
	assert.ErrorIs(t, err, io.EOF)
}

func TestLockWaitsForItsHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path, func() { t.Error("nobody holds it") })
	require.NoError(t, err)

	waited := false
	second, err := Lock(t.Context(), path, func() { waited = true; unlock() })

	require.NoError(t, err)
	assert.True(t, waited)
	second()
}
