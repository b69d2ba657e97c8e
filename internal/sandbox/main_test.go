package sandbox_test

import (
	"testing"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}
