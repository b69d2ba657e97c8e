package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/tools"
)

// openTofu applies a copy of the root modules of testdata/terraform in a deployment's account.
type openTofu struct {
	deployment
	modules, providers string
}

func (d deployment) newOpenTofu(t *testing.T) openTofu {
	cache, err := tools.UserCache(t.Output())
	require.NoError(t, err)
	program, providers, err := cache.OpenTofu(t.Context())
	require.NoError(t, err)
	require.NoError(t, os.Symlink(program, d.sandbox.Program("tofu")))
	o := openTofu{d, t.TempDir(), providers}
	require.NoError(t, os.CopyFS(o.modules, os.DirFS("testdata/terraform")))
	return o
}

// apply returns what OpenTofu printed.
func (o openTofu) apply(t *testing.T, module string, flags ...string) (out string) {
	t.Helper()
	for _, args := range [][]string{{"init", "-plugin-dir=" + o.providers}, append([]string{"apply", "-auto-approve", "-no-color"}, flags...)} {
		var err error
		out, err = o.open(t).Run(t.Context(), "tofu", append([]string{"-chdir=" + filepath.Join(o.modules, module)}, args...)...)
		require.NoError(t, err)
	}
	return out
}
