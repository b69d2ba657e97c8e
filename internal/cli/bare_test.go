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

func TestANearMissOfAnEnginesKindIsAnError(t *testing.T) {
	web := localApplication("web", "path: web")
	slipped := func(from, to string) string {
		return strings.Replace(localApplication("shop", "path: none"), from, to, 1)
	}
	const flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: flux-system}, " +
		"spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, path: ./web}}"
	for name, c := range map[string]struct{ beside, slip, want string }{
		"in capitals":                {web, slipped("kind: Application", "kind: APPLICATION"), "did you mean Application?"},
		"with a stop, alone":         {"", slipped("kind: Application", "kind: Application."), "did you mean Application?"},
		"in its group":               {web, slipped("argoproj.io", "argoproject.io"), "did you mean argoproj.io?"},
		"of a project":               {web, "{apiVersion: argoproj.io/v1alpha1, kind: Approject, metadata: {name: shop}}", "did you mean AppProject?"},
		"of a set":                   {web, "{apiVersion: argoproj.io/v1alpha1, kind: Applicationset, metadata: {name: shop}, spec: {generators: []}}", "needs kind: ApplicationSet"},
		"of Flux's":                  {flux, "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: Helmrelease, metadata: {name: shop}}", "did you mean HelmRelease?"},
		"another of Argo's":          {web, "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: shop}}", ""},
		"another's of the same name": {web, slipped("argoproj.io", "app.k8s.io"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t, map[string]string{"apps/a.yaml": c.beside, "apps/b.yaml": c.slip, "web/.keep": ""})
			if c.want == "" {
				w.run(0, "check", "--strict")
				return
			}
			for _, args := range [][]string{{"check"}, {"check", "--root", "apps"}} {
				shown := w.run(1, args...).stdout
				assert.Contains(t, shown, c.want)
				assert.Contains(t, shown, ": 1 error,")
			}
		})
	}
}
