package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

const leastAddon = "summary: Mine\nnamespace: mine\n"

// checkout returns the folder of a project in a Git work tree, with files by their paths from that folder. Text
// that starts with -> makes a link.
func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	project := filepath.Join(t.TempDir(), "repo", "project")
	require.NoError(t, os.MkdirAll(project, 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(project, "../.git"), 0o700))
	for name, text := range files {
		file := filepath.Join(project, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			require.NoError(t, os.Symlink(target, file))
		} else {
			require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		}
	}
	return project
}

func TestAFolderIsFoundHoweverItIsWritten(t *testing.T) {
	project := checkout(t, map[string]string{
		"addons/mine/addon.yaml": leastAddon, "../common/mine/addon.yaml": "\ufeffsummary: Mine\r\nnamespace: mine\r\n",
		"linked": "->../common", "entries/mine": "->../addons/mine",
	})
	for _, folder := range []string{"./addons", "addons", "addons/", "../common", "linked", "entries"} {
		opened, problems := catalog.Builtin().WithFolders(project, []string{folder})
		require.Empty(t, problems, folder)
		mine, _ := opened.Lookup("mine")
		assert.Equal(t, "Mine", mine.Summary, folder)
	}
}

func TestALaterFolderWinsAndABadOneIsLeftOut(t *testing.T) {
	project := checkout(t, map[string]string{"a/keda/addon.yaml": leastAddon, "b/keda/addon.yaml": "{summary: Later, namespace: b}"})
	opened, problems := catalog.Builtin().WithFolders(project, []string{"a", "missing", "b"})
	require.Len(t, problems, 1)
	assert.Equal(t, "[1]", problems[0].Path)
	keda, _ := opened.Lookup("keda")
	assert.Equal(t, "Later", keda.Summary)
}

func TestABadFolderIsRefusedAndNothingOutsideIsQuoted(t *testing.T) {
	const (
		entry, private = "addons/mine/addon.yaml", "hunter2: x"
		withList       = leastAddon + "serviceAccounts: [{name: a}]\noptions: [{name: l, summary: L, type: text, list: true, example: [a], default: [a, b, c, d, e, f]}]"
	)
	repeated := func(n int) string {
		return "statements: [{actions: [s3:GetObject], resources: ['" + strings.Repeat("${l}", n) + "']}]"
	}
	for name, c := range map[string]struct {
		folder string
		files  map[string]string
		want   string
	}{
		"a missing one":           {"adons", nil, "adons: there is no such folder"},
		"a file":                  {entry, map[string]string{entry: leastAddon}, "there is no such folder"},
		"an add-on's own":         {"addons/mine", map[string]string{entry: leastAddon}, "give the folder that holds"},
		"a URL":                   {"https://example.com/addons.git", nil, "is no path from the project's folder"},
		"an absolute path":        {"/addons", nil, "is no path from the project's folder"},
		"one above the checkout":  {"../../out", map[string]string{"../../out/mine/addon.yaml": private}, "leads out of the repository"},
		"Git's own":               {"../.git", map[string]string{"../.git/mine/addon.yaml": private}, "leads out of the repository"},
		"a link to one outside":   {"addons", map[string]string{"addons": "->../../out", "../../out/mine/addon.yaml": private}, "leads out of the repository"},
		"a file linked outside":   {"addons", map[string]string{entry: "->../../../../out", "../../out": private}, "leads out of the repository"},
		"a large file":            {"addons", map[string]string{entry: strings.Repeat("#", 1<<20+1)}, "limit of 1 MiB"},
		"aliases of a large text": {"addons", map[string]string{entry: "summary: &a " + strings.Repeat("x", 500_000) + "\nrequires: [" + strings.Repeat("*a,", 10_000) + "]"}, "aliases"},
		"lists that multiply":     {"addons", map[string]string{entry: withList, "addons/mine/policy.yaml": repeated(16)}, "more than 1 MiB"},
		"many variables":          {"addons", map[string]string{entry: withList, "addons/mine/policy.yaml": repeated(10_000)}, "more than 16 variables"},
		"a folder with no entry":  {"addons", map[string]string{"addons/mine/values.yaml": ""}, "add-on mine: has no addon.yaml"},
		"a misnamed policy":       {"addons", map[string]string{entry: leastAddon, "addons/mine/policy.yml": ""}, "name it policy.yaml"},
		"a Helm chart":            {"addons", map[string]string{entry: leastAddon, "addons/mine/Chart.yaml": ""}, "move it under resources"},
	} {
		t.Run(name, func(t *testing.T) {
			_, problems := catalog.Builtin().WithFolders(checkout(t, c.files), []string{c.folder})
			require.ErrorContains(t, problems.Err(), c.want)
			assert.NotContains(t, problems.Error(), "hunter2")
		})
	}
	t.Run("a pipe", func(t *testing.T) {
		project := checkout(t, map[string]string{"addons/mine/values.yaml": ""})
		require.NoError(t, syscall.Mkfifo(filepath.Join(project, entry), 0o600))
		_, problems := catalog.Builtin().WithFolders(project, []string{"addons"})
		assert.ErrorContains(t, problems.Err(), "neither a file nor a folder")
	})
}
