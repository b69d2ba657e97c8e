package cli_test

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/cli"
)

// newRepository returns a work tree with one commit of some files, and no project unless they are one.
func newRepository(t *testing.T, files map[string]string) workTree {
	w := newEmptyWorkTree(t)
	w.git("remote", "add", "origin", "https://example.com/platform.git")
	for name, text := range files {
		w.write(name, text)
	}
	w.commit()
	return w
}

// addProject writes a project whose stacks sync a folder with an engine.
func (w workTree) addProject(engine, folder string, stacks ...string) {
	w.write("Pulumi.yaml", "name: gitops-bridge\nruntime: go\n")
	for _, stack := range stacks {
		w.write("Pulumi."+stack+".yaml", stackHead)
		w.set(stack, `cluster: {version: "1.35"}`, fmt.Sprintf("gitops: {engine: %s, repos: {addons: {url: https://example.com/platform.git, path: %s}}}", engine, folder))
	}
	w.commit()
}

func (w workTree) run(wantCode int, args ...string) outcome {
	w.Helper()
	got := invoke(w.TB, append(args, "-C", w.dir)...)
	require.Equal(w, wantCode, got.code, "%s%s", got.stdout, got.stderr)
	return got
}

func localApplication(name, source string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  source: {repoURL: https://example.com/platform.git, targetRevision: main, %s}
  destination: {server: https://kubernetes.default.svc, namespace: argocd}
`, name, source)
}

const setOfShops = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop, namespace: argocd}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: "shop-{{name}}"}
    spec:
      project: default
      source:
        repoURL: https://example.com/platform.git
        targetRevision: main
        path: charts/shop
        helm: {releaseName: shop, valueFiles: ["/values/{{name}}.yaml"], ignoreMissingValueFiles: true, parameters: [{name: cluster, value: "{{name}}"}]}
      destination: {server: "{{server}}", namespace: shop}
`

func shopFiles() map[string]string {
	return map[string]string{
		"apps/shop.yaml":          setOfShops,
		"charts/shop/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0}",
		"charts/shop/values.yaml": "{domain: example.com, size: 1, login: hunter1}",
		"charts/shop/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {host: "{{ .Values.cluster }}.{{ .Values.domain }}", size: "{{ .Values.size }}", flags: "-u {{ .Values.login }}", "on": "yes"}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
data: {login: {{ .Values.login | b64enc }}, random: {{ randAlphaNum 12 | b64enc }}}
`,
	}
}

func TestDiffRendersOnlyWhatChangedAndShowsASharedChangeOnce(t *testing.T) {
	w := newRepository(t, shopFiles())
	w.addProject("argocd", "apps", "a1", "a2", "a3", "a4")
	assert.Contains(t, w.run(0, "diff", "HEAD", "--exit-code").stdout, "No cluster changes")

	w.write("values/a2.yaml", "size: 2\n")
	one := w.diff(1, "HEAD", "--exit-code")
	assert.Equal(t, []string{"a2 changed"}, verdicts(one))
	assert.Equal(t, 3, one.Coverage.Skipped)

	w.replace("charts/shop/values.yaml", "example.com, size: 1, login: hunter1", "example.org, size: 1, login: hunter2")
	w.write("values/a2.yaml", "# Nothing.\n")
	assert.Equal(t, `a1, a2, a3, a4: changed
  # Applications
  ! Application shop-<cluster>
  !     ConfigMap shop
  !         data.flags: -u [secret] -> -u [secret]
  !         data.host: <cluster>.example.com -> <cluster>.example.org
  !     Secret shop
  !         data.login: [secret] -> [secret]

Clusters that differ from HEAD: 4 of 4.
8 of 8 units rendered, 12 objects
`, w.run(0, "diff", "HEAD").stdout)
	for _, format := range []string{"--json", "--markdown"} {
		assert.NotRegexp(t, "hunter|aHVudGVy", w.run(0, "diff", "HEAD", format).stdout)
	}
}

func TestDiffShowsWhatANewCRDDoesToAChartThatDidNotChange(t *testing.T) {
	files := shopFiles()
	files["charts/shop/templates/monitor.yaml"] = `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}
{apiVersion: example.com/v1, kind: Monitor, metadata: {name: shop}}
{{ end }}`
	w := newRepository(t, files)
	w.write("apps/crd.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: monitors.example.com}, "+
		"spec: {group: example.com, names: {kind: Monitor}, versions: [{name: v1, served: true}]}}")
	assert.Contains(t, w.run(0, "diff", "HEAD", "--root", "apps").stdout, "+     Monitor shop\n")
}

func TestDiffFollowsTheWholeChain(t *testing.T) {
	const flux = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec: {interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, path: ./%s}
`
	for name, c := range map[string]struct {
		engine, root   string
		files          map[string]string
		file, old, new string
		want           string
	}{
		"an AppProject of the root": {
			"argocd", "apps", map[string]string{
				"apps/web.yaml":     localApplication("web", "path: web"),
				"web/.keep":         "",
				"apps/project.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: shop, namespace: argocd}, spec: {destinations: [{server: '*', namespace: web}]}}",
			}, "apps/project.yaml", "namespace: web", "namespace: '*'", `AppProject argocd/shop\n.*spec.destinations\[0\].namespace: web -> \*`,
		},
		"a set that a chart makes": {
			"argocd", "apps", map[string]string{
				"apps/sets.yaml":   localApplication("sets", "path: sets"),
				"sets/Chart.yaml":  "{apiVersion: v2, name: sets, version: 1.0.0}",
				"sets/values.yaml": "web: 1.2.3",
				"sets/templates/web.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: web, namespace: argocd}
spec:
  generators: [{clusters: {}}]
  template:
    metadata: {name: web}
    spec:
      project: default
      source: {repoURL: https://charts.example.com, chart: web, targetRevision: {{ .Values.web }}}
      destination: {name: in-cluster, namespace: web}
`,
			}, "sets/values.yaml", "1.2.3", "2.0.0", `Application web\n.*spec.source.targetRevision: 1.2.3 -> 2.0.0`,
		},
		"a HelmRelease under flux bootstrap": {
			"flux", "clusters/dev", map[string]string{
				"clusters/dev/flux-system/gotk-sync.yaml": fmt.Sprintf(flux, "flux-system", "clusters/dev") + "---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, " +
					"metadata: {name: flux-system, namespace: flux-system}, spec: {interval: 1m, url: https://example.com/platform.git, ref: {branch: main}}}",
				"clusters/dev/apps.yaml": fmt.Sprintf(flux, "apps", "apps"),
				"apps/source.yaml":       "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: example, namespace: shop}, spec: {url: https://charts.example.com}}",
				"apps/release.yaml": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop, namespace: shop}, " +
					"spec: {interval: 1m, chart: {spec: {chart: shop, version: 1.2.3, sourceRef: {kind: HelmRepository, name: example}}}}}",
			}, "apps/release.yaml", "1.2.3", "2.0.0", `HelmRelease shop/shop\n.*spec.chart.spec.version: 1.2.3 -> 2.0.0`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t, c.files)
			for _, withProject := range []bool{false, true} {
				if withProject {
					w.addProject(c.engine, c.root, "dev")
				}
				w.replace(c.file, c.old, c.new)
				assert.Regexp(t, c.want, w.run(0, "diff", "HEAD").stdout)
				w.git("checkout", ".")
			}
		})
	}
}

func TestDiffShowsNoPasswordFromAnySourceOfValues(t *testing.T) {
	files := shopFiles()
	files["charts/shop/templates/all.yaml"] = `{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {a: "{{ .Values.fromSecret }}", b: "{{ .Values.pass }}", c: "{{ .Values.db.pwd }}"}}`
	files["dev/all.yaml"] = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: here, namespace: shop}
spec: {url: https://example.com/platform.git, ref: {branch: main}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  chart: {spec: {chart: charts/shop, sourceRef: {kind: GitRepository, name: here}}}
  values: {pass: hunter1a}
  valuesFrom: [{kind: Secret, name: a, valuesKey: a, targetPath: fromSecret}, {kind: ConfigMap, name: b, valuesKey: b}]
---
{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, stringData: {a: hunter1b}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {b: "licence: hunter1c\ndb: {pwd: hunter1d}\n"}}
`
	w := newRepository(t, files)
	w.addProject("flux", "dev", "dev")
	w.write("dev/all.yaml", strings.ReplaceAll(files["dev/all.yaml"], "hunter1", "hunter2"))
	got := w.run(0, "diff", "HEAD", "--markdown").stdout
	assert.NotContains(t, got, "hunter")
	for _, line := range []string{"spec.values.pass: [secret]", "data.a: [secret]", "data.b: [secret]", "data.c: [secret]", "data.b.licence (changed)", "stringData.a: [secret]"} {
		assert.Contains(t, got, line)
	}
}

func TestDiffNeverSaysThatNothingChangesOfWhatItCouldNotRead(t *testing.T) {
	w := newRepository(t, map[string]string{"apps/web.yaml": localApplication("web", "path: web"), "web/main.jsonnet": "import '../lib/a.libsonnet'", "lib/a.libsonnet": "{}"})
	w.write("README.md", "Words.")
	assert.Contains(t, w.run(0, "diff", "HEAD", "--exit-code").stdout, "No cluster changes")

	w.write("lib/a.libsonnet", "{a: 1}")
	assert.Equal(t, []string{"lib/a.libsonnet"}, w.diff(1, "HEAD", "--exit-code").UnreadChanges)
	for _, format := range []string{"--markdown", "--markdown=false"} {
		assert.Regexp(t, `Clusters may differ(?s:.*)1 cannot be rendered offline\n$`, w.run(0, "diff", "HEAD", format).stdout)
	}
	w.write("web/main.jsonnet", "{}")
	assert.Contains(t, w.run(0, "diff", "HEAD").stdout, "! Application web\n  !     web/main.jsonnet (changed)\n")
}

func TestDiffDoesNotTakeWhatFailsToRenderForRemoved(t *testing.T) {
	w := newRepository(t, map[string]string{
		"apps/all.yaml": localApplication("all", "path: all"), "all/Chart.yaml": "{apiVersion: v2, name: all, version: 1.0.0}",
		"all/templates/web.yaml": localApplication("web", "path: web"), "web/.keep": "",
	})
	w.write("all/templates/slip.yaml", "{{ if }}")
	got := w.run(0, "diff", "HEAD", "--root", "apps")
	assert.NotContains(t, got.stdout, "REMOVED")
	assert.Contains(t, got.stdout, "it is not known whether it stays")
	assert.Contains(t, got.stderr, "slip.yaml")
}

func TestDiffFollowsAnObjectToAnotherUnit(t *testing.T) {
	w := newRepository(t, map[string]string{
		"apps/web.yaml": localApplication("web", "path: web"), "web/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {a: old, b: same}",
	})
	w.replace("apps/web.yaml", "name: web", "name: site")
	w.replace("web/map.yaml", "old", "new")
	got := w.run(0, "diff", "HEAD", "--root", "apps").stdout
	assert.Contains(t, got, "  +     ConfigMap web (moves from Application web)\n  !         data.a: old -> new\n\nREMOVED\n- in-cluster: Application web\n\n")
}

func TestDiffWithSecretsAndRoots(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: east, labels: {argocd.argoproj.io/secret-type: cluster, tier: a}}, " +
		"stringData: {name: east, server: https://kubernetes.default.svc}}"
	w := newRepository(t, shopFiles())
	w.write("values/east.yaml", "size: 2")
	file := filepath.Join(w.dir, "east.yaml")
	w.write("east.yaml", secret)
	assert.Contains(t, w.run(0, "diff", "HEAD", "--secret", file, "--root", "apps").stdout, "east: changed\n  # Applications\n  ! Application shop-east\n")
	w.commit()
	w.replace("east.yaml", "tier: a", "tier: b")
	assert.Contains(t, w.run(0, "diff", "HEAD", "--secret", file, "--root", "apps").stdout, "! labels.tier: a -> b")
	for _, root := range [][]string{nil, {"--root", "apps"}} {
		assert.Contains(t, w.run(0, append([]string{"diff", "HEAD~2", "--secret", file}, root...)...).stdout, "+ Application shop-east\n", root)
	}
	assert.Contains(t, newRepository(t, nil).run(1, "diff", "HEAD").stderr, "found nothing to read")
}

func TestDiffOfASubmoduleGoesByTheRecordedCommit(t *testing.T) {
	gitops, w := newRepository(t, shopFiles()), newEmptyWorkTree(t)
	w.git("-c", "protocol.file.allow=always", "submodule", "add", gitops.dir, "gitops")
	w.git("-C", "gitops", "remote", "set-url", "origin", "https://example.com/platform.git")
	w.addProject("argocd", "apps", "dev")
	repo := filepath.Join(w.dir, "gitops")
	// Two commits, so that the submodule's own HEAD~1 is not the recorded one.
	w.write("gitops/values/dev.yaml", "size: 2")
	w.git("-C", "gitops", "add", "--all")
	for range 2 {
		w.git("-C", "gitops", "commit", "--allow-empty", "--message=Change")
	}
	w.commit()
	assert.Contains(t, w.run(0, "diff", "HEAD~1", "--repo", repo).stdout, "data.size: 1 -> 2")
	assert.Empty(t, w.diff(0, "HEAD", "--repo", repo).Clusters)
	assert.Equal(t, []string{"dev added"}, verdicts(w.diff(0, "HEAD~2", "--repo", repo)))
}

func TestDiffInAPartialCloneUsesNoNetworkWithoutFetch(t *testing.T) {
	origin := newRepository(t, shopFiles())
	origin.replace("charts/shop/values.yaml", "size: 1", "size: 2")
	origin.commit()
	origin.git("config", "uploadpack.allowFilter", "true")
	w := workTree{TB: t, top: t.TempDir()}
	w.dir = w.top
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	w.git("clone", "--filter=blob:none", "file://"+origin.dir, ".")
	w.git("remote", "add", "upstream", "https://example.com/platform.git")
	assert.Contains(t, w.run(1, "diff", "HEAD~").stderr, "charts/shop/values.yaml, as it was, is not in this clone")
}

func TestAliasesInsideTextAreBoundedToo(t *testing.T) {
	values := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]\n"
	files := shopFiles()
	files["apps/shop.yaml"] = localApplication("shop", fmt.Sprintf("path: charts/shop, helm: {values: %q}", values))
	files["eksctl.txt"] = fmt.Sprintf("{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: a, region: us-west-2, version: '1.35'}, "+
		"addons: [{name: coredns, configurationValues: %q}]}", values)
	w := newRepository(t, files)
	for _, args := range [][]string{{"check"}, {"diff", "HEAD~"}, {"import", "eksctl", filepath.Join(w.dir, "eksctl.txt"), "--stack", "a"}} {
		got := invoke(t, append(args, "-C", w.dir)...)
		assert.Contains(t, got.stdout+got.stderr, "aliases that expand to more than 20 MiB", args)
	}
}

func TestDiffOfACleanCheckoutIsEmpty(t *testing.T) {
	t.Run("with core.autocrlf", func(t *testing.T) {
		w := newRepository(t, map[string]string{
			"dev/kustomization.yaml": "configMapGenerator:\n- {name: a, namespace: a, files: [values.txt]}\n", "dev/values.txt": "a: 1\nb: 2\n",
		})
		w.addProject("flux", "dev", "dev")
		w.git("config", "core.autocrlf", "true")
		require.NoError(t, os.RemoveAll(filepath.Join(w.dir, "dev")))
		w.git("checkout", ".")
		require.Contains(t, w.read("dev/values.txt"), "\r\n")
		assert.Equal(t, []string{"dev"}, w.diff(0, "HEAD", "--exit-code").Unchanged)
	})
	t.Run("with files that Git ignores, and an empty folder", func(t *testing.T) {
		files := shopFiles()
		files[".gitignore"], files["apps/absent.yaml"] = "*.local.yaml\n", localApplication("absent", "path: empty/folder")
		w := newRepository(t, files)
		w.write("charts/shop/templates/try.local.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: try}}")
		require.NoError(t, os.MkdirAll(filepath.Join(w.dir, "empty/folder"), 0o700))
		assert.Len(t, w.diff(0, "HEAD", "--exit-code").Unchanged, 1)
	})
	t.Run("in a hook of a linked work tree", func(t *testing.T) {
		w, linked := newWorkTree(t, "platform"), filepath.Join(t.TempDir(), "linked")
		w.git("worktree", "add", linked)
		w.dir = filepath.Join(linked, "platform")
		t.Setenv("GIT_DIR", filepath.Join(w.top, ".git/worktrees/linked"))
		t.Setenv("GIT_INDEX_FILE", filepath.Join(w.top, ".git/worktrees/linked/index"))
		assert.Equal(t, []string{"dev", "prod"}, w.diff(0, "HEAD", "--exit-code").Unchanged)
	})
}

// utf16 returns ASCII text as PowerShell's > writes it.
func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

var longAliased = "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]\n"

func TestValueFilesAsPeopleSaveThem(t *testing.T) {
	w := newRepository(t, shopFiles())
	w.write("charts/shop/values.yaml", utf16(w.read("charts/shop/values.yaml")))
	w.write("values/in-cluster.yaml", utf16("size: 2\r\n"))
	assert.Contains(t, w.run(0, "render").stdout, `size: "2"`)
	changes := w.run(0, "diff", "HEAD").stdout
	assert.Contains(t, changes, "data.size: 1 -> 2")
	assert.NotContains(t, changes, "data.host")

	w.write("values/in-cluster.yaml", longAliased)
	for _, command := range [][]string{{"check"}, {"diff", "HEAD"}, {"render"}} {
		got := invoke(t, append(command, "-C", w.dir)...)
		assert.Contains(t, got.stdout+got.stderr, "aliases that expand to more than 20 MiB", command)
	}
}

func TestDiffReadsNoFileThatFeedsNothing(t *testing.T) {
	files := shopFiles()
	files["unrelated/notes.txt"] = "notes"
	w := newRepository(t, files)
	w.addProject("argocd", "apps", "dev")
	id := fmt.Sprintf("%x", sha1.Sum([]byte("blob 5\x00notes")))
	require.NoError(t, os.Remove(filepath.Join(w.top, ".git", "objects", id[:2], id[2:])))
	w.write("values/dev.yaml", "size: 2")
	assert.Contains(t, w.run(0, "diff", "HEAD").stdout, "data.size: 1 -> 2")
}

func TestAnInterruptedDiffLeavesNoFolderBehind(t *testing.T) {
	w, scratch, pipe := newRepository(t, shopFiles()), t.TempDir(), filepath.Join(t.TempDir(), "secrets.yaml")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	t.Setenv("TMPDIR", scratch)
	ctx, interrupt := context.WithCancel(t.Context())
	code := make(chan int)
	go func() {
		code <- cli.Run(ctx, []string{"diff", "HEAD", "--secret", pipe, "-C", w.dir}, io.Discard, io.Discard)
	}()
	// This returns once the command has opened the other end.
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	require.NoError(t, err)
	during, _ := os.ReadDir(scratch)
	interrupt()
	assert.Equal(t, 130, <-code)
	after, _ := os.ReadDir(scratch)
	assert.Len(t, during, 1)
	assert.Empty(t, after)
	assert.NoError(t, writer.Close())
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: web}\nspec: {containers: [{name: web, image: 'nginx:latest'}]}\n"
	for engine, root := range map[string]string{"argocd": "apps", "flux": "web"} {
		w := newRepository(t, map[string]string{"apps/web.yaml": localApplication("web", "path: web"), "web/pod.yaml": pod, "elsewhere/.keep": ""})
		w.addProject(engine, root, "dev")
		clean := invoke(t, "check", "--resources=false", "-C", w.dir)
		require.Contains(t, clean.stdout, "nginx:latest", engine)

		w.write("web/pod.yaml", utf16(pod))
		w.write("apps/web.yaml", utf16(w.read("apps/web.yaml")))
		require.NoError(t, os.Symlink("../elsewhere", filepath.Join(w.dir, "apps/link")))
		assert.Equal(t, clean, invoke(t, "check", "--resources=false", "-C", w.dir), engine)

		w.write("web/large.yaml", longAliased+pod)
		for _, command := range [][]string{{"check", "--resources=false"}, {"diff", "HEAD"}, {"render"}} {
			got := invoke(t, append(command, "-C", w.dir)...)
			assert.Contains(t, got.stdout+got.stderr, "aliases that expand to more than 20 MiB", engine, command)
		}
	}
}

func TestNoNameIsACommandToCI(t *testing.T) {
	const command = "::error title=x::boom"
	w := newRepository(t, map[string]string{"apps/web.yaml": localApplication("web", "path: ., directory: {recurse: true}")})
	for _, name := range []string{command + "/a.yaml", "a\n" + command + ".yaml", "b\r " + command + ".yaml", "##[error]boom.yaml"} {
		w.write(name, "apiVersion: v1\nkind: Pod\nmetadata: [")
	}
	w.write("map.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {"::a": "b\n`+command+`\n", c: "##[error]"}}`)
	t.Chdir(w.dir)
	for _, args := range [][]string{
		{"check"}, {"check", "--sarif"}, {"check", "--json"}, {"explain"}, {"diff", "HEAD"}, {"diff", "HEAD", "--markdown"}, {"render"}, {"check", "--repo", "\n" + command},
	} {
		got := invoke(t, append(args, "--root", "apps")...)
		assert.Contains(t, got.stdout+got.stderr, "boom", args)
		assert.NotRegexp(t, `(^|[\r\n])\s*::|##\[`, got.stdout+got.stderr, args)
	}
}

func TestEveryReportEndsWithItsCoverage(t *testing.T) {
	files := shopFiles()
	files["apps/remote.yaml"] = strings.Replace(localApplication("remote", "chart: remote"), "example.com/platform.git, targetRevision: main", "charts.example.com, targetRevision: 1.0.0", 1)
	w := newRepository(t, files)
	w.write("charts/shop/values.yaml", "{domain: example.org, size: 1, login: hunter1}")
	const line = "2 of 3 units rendered, 4 objects; 1 needs a chart or repository that --fetch gets"
	for _, args := range [][]string{{"check"}, {"explain"}, {"diff", "HEAD"}, {"diff", "HEAD", "--markdown"}, {"graph"}, {"graph", "--html"}, {"check", "--sarif"}} {
		assert.Contains(t, w.run(0, args...).stdout, line, args)
	}
	assert.Contains(t, w.run(0, "render").stderr, line)
	selective := newRepository(t, map[string]string{"apps/shop.yaml": strings.Replace(setOfShops, "clusters: {}", "clusters: {selector: {matchLabels: {a: b}}}", 1)})
	assert.Contains(t, selective.run(1, "render").stderr, "1 object; give the cluster Secrets with --secret")
	for _, args := range [][]string{{"check"}, {"explain"}, {"diff", "HEAD"}, {"graph"}, {"render"}} {
		assert.Regexp(t, `"coverage": \{\s*"units": ?3,\s*"rendered": ?2,\s*"objects": ?4,[^{}]*\}\s*\}\n$`, w.run(0, append(args, "--json")...).stdout, args)
	}
}
