package names_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/names"
)

// These are in users' state. If one changes, upgrading replaces their roles.
func TestNamesAreStable(t *testing.T) {
	assert.Equal(t, "prod-us-west-2-node", names.Role("prod", "us-west-2", "node"))
	assert.Equal(t, "Prod-us-west-2-node-4792ef46", names.Role("Prod", "us-west-2", "node"))
	assert.Equal(t, "abcdefghij-008ac0b7", names.Fit(20, "abcdefghij", "klmnopqrstuvwxyz"))
}

func TestRoleNamesFitAndStayDistinctWhateverTheCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[string]string{}
	for range 5000 {
		cluster := strings.Repeat("a", random.IntN(97)+1)
		for range 3 {
			cluster += string("aA-_1"[random.IntN(5)])
		}
		region := []string{"us-east-1", "us-gov-west-1"}[random.IntN(2)]
		name := strings.ToLower(names.Role(cluster, region, "node"))
		require.LessOrEqual(t, len(name), 64)
		if before, ok := seen[name]; ok {
			require.Equal(t, before, cluster+" "+region)
		}
		seen[name] = cluster + " " + region
	}
}
