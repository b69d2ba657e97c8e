package cli_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// fixtureAddons are those that tests turn on or look for. Reading the others' files is most of a command's time, so the
// short run's projects are without them.
var fixtureAddons = []string{"argocd", "aws-load-balancer-controller", "cert-manager", "karpenter", "keda", "metrics-server", "velero"}

func inFixtures(addon string) bool { return !testing.Short() || slices.Contains(fixtureAddons, addon) }

var addonFile = regexp.MustCompile(`^(?:.*/catalog|charts|(?:environments|clusters)/[^/]+/addons)/([^/.]+)`)

var fixtures sync.Map

// copyFixture puts into dir the files that write makes. It calls that once for each key.
func copyFixture(t testing.TB, dir, key string, write func(dir string)) {
	t.Helper()
	files, done := fixtures.Load(key)
	if !done {
		original := t.TempDir()
		write(original)
		files = readFixture(t, os.DirFS(original))
		fixtures.Store(key, files)
	}
	require.NoError(t, os.CopyFS(dir, files.(fs.FS)))
}

func readFixture(t testing.TB, folder fs.FS) fs.FS {
	wanted := map[string]bool{}
	for _, addon := range catalog.Builtin().Addons() {
		for _, name := range []string{addon.Name, addon.Chart.Release} {
			wanted[name] = wanted[name] || inFixtures(addon.Name)
		}
	}
	files := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if m := addonFile.FindStringSubmatch(name); m != nil {
			if keep, isAddon := wanted[m[1]]; isAddon && !keep {
				return nil
			}
		}
		files[name] = &fstest.MapFile{}
		files[name].Data, err = fs.ReadFile(folder, name)
		return err
	}))
	return files
}
