package scaffold

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The README's costs and the sandbox's tests speak of the root's stacks, and users get these.
func TestThePulumiFilesAreThoseOfTheRootProject(t *testing.T) {
	// What only a project with a GitOps tree has, or only this module.
	apart := func(key string, _ any) bool {
		return key == "description" || key == "main" || strings.HasSuffix(key, ".annotations.self_heal") ||
			key == "config.defaults.value.contract.namespaces.0" || key == "config.defaults.value.gitops.engine"
	}
	for engine, files := range map[string]tree{ArgoCD: builtinTree(t), Flux: fluxTree(t)} {
		for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml", "Pulumi.prod.yaml"} {
			text, err := os.ReadFile("../../" + name)
			require.NoError(t, err)
			want, got := leaves(t, string(text)), leaves(t, string(files[name]))
			maps.DeleteFunc(want, apart)
			maps.DeleteFunc(got, apart)
			assert.Equal(t, want, got, "%s for %s: change the root's and the one in files/shared together", name, engine)
		}
	}
}
