package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests are of repositories with no Pulumi project, in which not all can be read.

func TestFetchGetsTheManifestsThatAnOverlayNamesByURL(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var served atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text := served.Load().(string); text == "" {
			http.NotFound(w, r)
		} else {
			_, _ = fmt.Fprint(w, text)
		}
	}))
	defer server.Close()
	w := newRepository(t, map[string]string{
		"apps/web.yaml":          localApplication("web", "path: web"),
		"web/kustomization.yaml": "{resources: ['" + server.URL + "/install.yaml?token=hunter2'], namePrefix: our-}",
	})
	manifest := func(name string) string {
		return "# A release.\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n---\n"
	}
	for _, step := range []struct{ serves, command, says string }{
		{manifest("one"), "check", "install.yaml is not fetched; run with --fetch"},
		{"", "check --fetch", "install.yaml cannot be fetched: the server answers 404"},
		{"<html>Log in</html>", "check --fetch", "what the server sends is not manifests"},
		{manifest("one"), "check", "1 needs a chart or repository that --fetch gets"},
		{manifest("one"), "render --fetch", "name: our-one"},
		{manifest("two"), "render", "name: our-one"},
		{manifest("two"), "render --fetch", "name: our-two"},
	} {
		served.Store(step.serves)
		got := w.run(0, strings.Fields(step.command)...)
		assert.Contains(t, got.stdout, step.says, step.command)
		assert.NotContains(t, got.stdout+got.stderr, "hunter2", step.command)
	}
}

func TestDiffShowsANewVersionOfADependencyThatIsNotAtHand(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w := newRepository(t, map[string]string{
		"apps/all.yaml":             localApplication("web", "path: web") + "---\n" + localApplication("broken", "path: broken"),
		"web/Chart.yaml":            "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: redis, version: 7.0.0, repository: 'https://charts.example.com'}]}",
		"broken/kustomization.yaml": "resources: [gone.yaml]",
	})
	w.run(0, "diff", "HEAD", "--exit-code")
	w.replace("web/Chart.yaml", "7.0.0", "8.0.0")
	shown := w.run(0, "diff", "HEAD").stdout
	assert.Contains(t, shown, "web/Chart.yaml: dependencies[redis].version: 7.0.0 -> 8.0.0")
	assert.NotContains(t, shown, "Application broken")
}

func TestWhatWasNotCheckedDoesNotBuryTheErrors(t *testing.T) {
	files := map[string]string{"apps/slip.yaml": localApplication("slip", "path: none"), "web/.keep": ""}
	for i := range 13 {
		files[fmt.Sprintf("apps/%d.yaml", i)] = localApplication(fmt.Sprint("web-", i), "path: web, plugin: {}")
	}
	w := newRepository(t, files)
	shown := w.run(1, "check").stdout
	assert.Equal(t, 10, strings.Count(shown, "rendered by a plugin"))
	assert.Contains(t, shown, "not checked: 3 more, which --json lists [source]\n1 stack, 14 applications: 1 error, 0 warnings, 13 not checked")
	assert.Len(t, verdictOf(t, 1, "check", "-C", w.dir).NotChecked, 13)
}
