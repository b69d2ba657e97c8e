package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// BenchmarkPlan times the whole command, from its start, for prod with every add-on.
func BenchmarkPlan(b *testing.B) {
	dir, command := b.TempDir(), buildCommand(b)
	project, err := os.ReadFile("../../Pulumi.yaml")
	require.NoError(b, err)
	stack, err := yaml.Marshal(map[string]any{"config": map[string]any{"aws:region": "us-west-2", "gitops-bridge:addons": everyAddon(b)}})
	require.NoError(b, err)
	require.NoError(b, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), project, 0o600))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "Pulumi.prod.yaml"), stack, 0o600))

	var cpu time.Duration
	for b.Loop() {
		plan := exec.Command(command, "-C", dir, "plan", "--stack", "prod")
		shown, err := plan.CombinedOutput()
		require.NoError(b, err, "%s", shown)
		require.Contains(b, string(shown), "karpenter")
		cpu += plan.ProcessState.UserTime() + plan.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s")
}
