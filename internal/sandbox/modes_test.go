package sandbox

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

func TestAPluginEndsOnceItsEngineHasGone(t *testing.T) {
	t.Parallel()
	engine, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, engine.Close())
	assert.NoError(t, modes[tools.GoHost]([]string{engine.Addr().String()}))
}
