package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// followOwnAddon writes the files that the manual's section shows into a new repository, and returns its commands.
func followOwnAddon(t *testing.T, engine string) (w workTree, commands [][]string) {
	t.Helper()
	w = smallRepository(t, engine)
	return w, followManual(w, "addons.md", "Your own add-on")
}

func TestYourOwnAddonWorksAsTheManualSays(t *testing.T) {
	for _, engine := range []string{"argocd", "flux"} {
		t.Run(engine, func(t *testing.T) {
			w, commands := followOwnAddon(t, engine)
			t.Chdir(w.dir)
			early := invoke(t, "check", "--resources=false")
			assert.Equal(t, 1, early.code)
			assert.Contains(t, early.stdout, "gitops-bridge addons add loki")

			want := [][]string{
				{"loki_bucket", "(required)"}, {"created", "environments/default/addons/loki/values.yaml"},
				{"loki_iam_role_arn", "example-logs"}, {"0 errors"}, {"enable_loki", "loki_bucket"},
			}
			require.Len(t, commands, len(want))
			for i, args := range commands {
				got := invoke(t, args...)
				require.Zero(t, got.code, "%v: %s%s", args, got.stdout, got.stderr)
				for _, text := range want[i] {
					assert.Contains(t, got.stdout, text, args)
				}
				assert.NotRegexp(t, `unread-values|! addons/loki|\[\] \(added\)\n.*\[\] \(added\)`, got.stdout, args)
			}
			assert.Contains(t, invoke(t, "plan", "--stack", "dev", "--json").stdout, "arn:aws:s3:::example-logs/*")
			assert.Contains(t, invoke(t, "explain", "--stack", "dev", "--json").stdout, `"addon": "loki"`)
			assert.Contains(t, invoke(t, "__complete", "addons", "add", "lo").stdout, "loki\tStores logs in S3\n")
			assert.Equal(t, 2, invoke(t, "addons", "loki", "--stack", "prod").code, "only dev names the catalog")

			// The revision is read with the catalog that it had.
			w.commit()
			w.replace("addons/loki/policy.yaml", "s3:DeleteObject", "s3:GetObjectTagging")
			got := invoke(t, "diff", "HEAD")
			require.Zero(t, got.code, got.stderr)
			assert.Contains(t, got.stdout, "s3:GetObjectTagging")
			assert.Contains(t, got.stdout, "s3:DeleteObject")
		})
	}
}

func TestDiffReadsACatalogBesideTheProjectAtTheRevision(t *testing.T) {
	w := newWorkTree(t, "teams/platform")
	w.write("../common/mine/addon.yaml", "{summary: Mine, namespace: before}")
	w.set("dev", "catalogs: [../common]", "addons: {mine: true}")
	w.commit()
	require.NoError(t, os.Rename(filepath.Join(w.dir, "../common"), filepath.Join(w.dir, "addons")))
	w.replace("Pulumi.dev.yaml", "../common", "./addons")
	w.replace("addons/mine/addon.yaml", "before", "after")
	got := invoke(t, "diff", "HEAD", "-C", w.dir, "--stack", "dev")
	require.Zero(t, got.code, got.stderr)
	assert.Regexp(t, `mine_namespace.*before.*after`, got.stdout)
}

func TestAFaultInACatalogIsTheOnlyProblemAndNothingIsWritten(t *testing.T) {
	w, _ := followOwnAddon(t, "argocd")
	w.replace("addons/loki/addon.yaml", "serviceAccounts", "serviceAcounts")
	before := w.everything()
	for _, args := range [][]string{{"plan", "--stack", "dev"}, {"check", "--stack", "dev"}, {"addons"}, {"addons", "add", "loki"}, {"init", "."}} {
		got := invoke(t, append(args, "-C", w.dir)...)
		assert.Equal(t, 1, got.code, args)
		assert.Regexp(t, `catalogs\[0\].*add-on loki: addon.yaml.*serviceAcounts`, got.stdout+got.stderr, args)
		assert.NotContains(t, got.stdout+got.stderr, "no such add-on", args)
	}
	assert.Equal(t, before, w.everything())
}

func TestAWrongNameAmongOthersWritesNothing(t *testing.T) {
	w, _ := followOwnAddon(t, "argocd")
	before := w.everything()
	for _, args := range [][]string{{"addons", "add", "keda", "lokki"}, {"init", ".", "--addons", "keda,lokki"}} {
		got := invoke(t, append(args, "-C", w.dir)...)
		assert.NotZero(t, got.code)
		assert.Contains(t, got.stderr, "did you mean loki?")
	}
	for _, args := range [][]string{{"addons", "add"}, {"addons", "add", ""}, {"init", ".", "--addons", ","}} {
		assert.Equal(t, 2, invoke(t, append(args, "-C", w.dir)...).code, args)
	}
	assert.Equal(t, before, w.everything())
}

func TestImportWritesIntoAProjectWithItsOwnAddons(t *testing.T) {
	w, _ := followOwnAddon(t, "argocd")
	w.replace("Pulumi.yaml", "      addons:\n", "      catalogs: [./addons]\n      addons:\n        loki: {bucket: logs}\n")
	w.write("cluster.yaml", "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: a, region: us-west-2, version: '1.35'}, managedNodeGroups: [{name: a}]}")
	got := invoke(t, "import", "eksctl", filepath.Join(w.dir, "cluster.yaml"), "--stack", "a", "--environment", "dev", "-C", w.dir)
	require.Zero(t, got.code, got.stderr)
	assert.Regexp(t, `^# yaml-language-server: \$schema=https://`, w.read("Pulumi.a.yaml"))
}
