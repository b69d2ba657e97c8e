package integration

import (
	"log"
	"os"
	"testing"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// ambientProfile is the AWS profile in the shell of whoever deploys.
const ambientProfile = "a-laptops-profile"

func TestMain(m *testing.M) {
	sandbox.Main()
	// The program runs in this process, so this is where it would find the variable.
	if err := os.Setenv("AWS_PROFILE", ambientProfile); err != nil {
		log.Fatal(err)
	}
	sandboxtest.BeforeStop = assertDeployerPolicyAllows
	m.Run()
}
