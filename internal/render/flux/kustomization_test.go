package flux_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// app returns a cluster with one Kustomization, of a ConfigMap with some data.
func app(spec, data string, beside ...string) files {
	tree := files{"clusters/dev/app.yaml": kustomization("app", ours+"path: ./app, "+spec), "app/out.yaml": configMap("out", data)}
	for _, more := range beside {
		tree["clusters/dev/more.yaml"] += more
	}
	return tree
}

func (f files) with(name, content string) files {
	f[name] = content
	return f
}

func TestTheChainIsFollowedFromTheBootstrappedRoot(t *testing.T) {
	dir := bootstrapped(t, files{
		"clusters/dev/infra.yaml": kustomization("infra", ours+"path: ./infra"),
		"infra/inner.yaml":        configMap("first", "") + kustomization("inner", ours+"path: inner, targetNamespace: shop, commonMetadata: {labels: {team: a}}"),
		"inner/out.yaml":          configMap("out", "a: b"),
	})
	got := renderCluster(t, dir)
	got.hasGaps()
	assert.Equal(t, "dev", got.Stack)
	assert.Len(t, got.Units, 3)
	assert.Contains(t, got.object("ConfigMap", "out"), `{"labels":{"team":"a"},"name":"out","namespace":"shop"}`)
	inner := got.unit("inner")
	assert.Equal(t, []model.Source{{RepoURL: repoURL, Path: "inner", Local: true, Revision: "main"}}, inner.Sources)
	assert.Equal(t, []any{"infra", filepath.Join(dir, "infra/inner.yaml") + ":7"}, []any{inner.Set, inner.Where()})
	assert.Equal(t, model.Coverage{Units: 3, Rendered: 3, Objects: 6}, new(model.Fleet).Coverage(got.Cluster))
}

func TestVariablesAreSubstitutedAsFarAsTheyCanBeKnown(t *testing.T) {
	from := func(kind string) string { return "postBuild: {substituteFrom: [{kind: " + kind + ", name: vars}]}" }
	const decrypts = "decryption: {provider: sops}"
	controller := func(version, arg string) string {
		return manifest("apps/v1", "Deployment", "kustomize-controller",
			"spec: {template: {spec: {containers: [{image: 'ghcr.io/fluxcd/kustomize-controller:"+version+"', args: ['"+arg+"']}]}}}")
	}
	run(t, map[string]scenario{
		"inline ones win": {files: app("postBuild: {substitute: {A: inline}, substituteFrom: [{kind: ConfigMap, name: vars}]}", "a: '${A}-${B}'",
			configMap("vars", "A: x, B: z")), has: `"inline-z"`},
		"from a plain Secret": {files: app(from("Secret"), "a: '${A}'", manifest("v1", "Secret", "vars", "data: {A: aGk=}")), has: `"hi"`},
		"from what a later Kustomization applies": {files: app(from("ConfigMap"), "a: '${A}'", kustomization("late", ours+"path: vars")).
			with("vars/a.yaml", configMap("vars", "A: late")), has: `"late"`},
		"from what it applies itself": {files: app(from("ConfigMap"), "a: '${A}'").with("app/vars.yaml", configMap("vars", "A: own")), has: `"own"`},
		"from a ConfigMap that is not in Git": {files: app(from("ConfigMap"), "a: 'x.${MY_HOST}', b: '${B:=z}'"), has: `"a":"x.unknown-my-host","b":"z"`,
			gaps: []string{"^offline: .*ConfigMap flux-system/vars, which is not in Git: B, MY_HOST$"}},
		"from an encrypted Secret, which has only its own keys": {
			files: app(from("Secret"), "a: '${A:=default}', b: '${B}'", kustomization("secrets", ours+"path: vars, "+decrypts)).with("vars/a.yaml", encryptedSecret("vars", "A")),
			has:   `"a":"unknown-a"`, gaps: []string{"^offline: .*encrypted: A$", "^undefined: B$"}},
		"an encrypted Secret that nothing decrypts": {files: app("", "").with("app/a.yaml", encryptedSecret("s", "a")), gaps: []string{"^fails: .*spec.decryption"}},
		"a shell's, with no postBuild":              {files: app("", "a: '${HOME} $$'"), has: `"${HOME} $$"`},
		"no variables, so no substitution":          {files: app("postBuild: {substitute: {}}", "a: '${A:=b}'"), has: `"${A:=b}"`},
		"always":                                    {files: app("postBuild: {substituteStrategy: Always}", "a: '${A:=b}'"), has: `"b"`},
		"escaped":                                   {files: app("postBuild: {substitute: {A: b}}", "a: '$${HOME} $PWD'"), has: `"${HOME} $PWD"`},
		"another Kustomization's, with no postBuild": {files: app("", "a: '${A} $${B} ${C:-c}'", configMap("vars", "A: a, B: b, C: c"),
			kustomization("other", ours+"path: other, "+from("ConfigMap"))).with("other/a.yaml", ""), gaps: []string{"^unsubstituted: A$"}},
		"with no postBuild, under a policy that adds one": {gaps: []string{"^offline: .*ClusterPolicy"}, files: app("", "a: '${A}'", configMap("vars", "A: a"),
			manifest("kyverno.io/v1", "ClusterPolicy", "add", "spec: {rules: [{mutate: {patchStrategicMerge: {spec: {postBuild: {}}}}}]}"),
			kustomization("other", ours+"path: other, "+from("ConfigMap"))).with("other/a.yaml", "")},
		"undefined":                       {files: app("postBuild: {substitute: {A: b}}", "a: 'x${B}'"), gaps: []string{"^undefined: B$"}},
		"undefined under an old Flux":     {files: app("postBuild: {substitute: {A: b}}", "a: 'x${B}'", controller("v1.8.2", "")), has: `"x"`, gaps: []string{"^empty: B$"}},
		"undefined under its strict gate": {files: app("postBuild: {substitute: {A: b}}", "a: 'x${B}'", controller("v1.8.2", "--feature-gates=StrictPostBuildSubstitutions=true")), gaps: []string{"^undefined: B$"}},
		"a key that is no name":           {files: app(from("ConfigMap"), "", configMap("vars", "a.b: c")), gaps: []string{"^fails: the key a.b"}},
		"a number for a value":            {files: app("postBuild: {substitute: {A: 1}}", ""), gaps: []string{"^fails: .*spec.postBuild.substitute.*quotes"}},
		"what cannot be parsed":           {files: app("postBuild: {substitute: {A: b}}", "a: '${list[0]}'"), gaps: []string{`^fails: .*write \$\$\{`}},
		"in a root that patches itself": {has: `"patched"`, files: files{
			"clusters/dev/out.yaml": configMap("out", "a: '${A}'"),
			"clusters/dev/flux-system/kustomization.yaml": "resources: [gotk-sync.yaml]\n" +
				`patches: [{target: {kind: Kustomization}, patch: '[{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"A": "patched"}}}]'}]`,
		}},
	})
}

func TestSourcesAreResolved(t *testing.T) {
	using := func(kind, path, defined string) files {
		return files{
			"clusters/dev/app.yaml": kustomization("app", "sourceRef: {kind: "+kind+", name: team}, path: "+path) + defined,
			"app/out.yaml":          configMap("out", "a: here"),
		}
	}
	repository := func(spec string) string { return fluxSource("GitRepository", "team", spec) }
	generator := func(steps string) string {
		return manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "split",
			"spec: {sources: [{alias: repo, kind: GitRepository, name: flux-system}], artifacts: [{name: team, copy: ["+steps+"]}]}")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	run(t, map[string]scenario{
		"this repository by another protocol": {files: using("GitRepository", "app", repository("url: 'ssh://git@example.com/platform'")), has: "here"},
		"another repository":                  {files: using("GitRepository", "app", repository("url: 'https://example.com/team.git'")), gaps: []string{"^not fetched: .*team.git.*--fetch"}},
		"another branch with the same folder": {files: using("GitRepository", "app", repository("url: '"+repoURL+"', ref: {branch: next}")), has: "here"},
		"a tenant's branch":                   {files: using("GitRepository", "./", repository("url: '"+repoURL+"', ref: {branch: tenant}")), gaps: []string{"^not fetched"}},
		"a tag that the clone lacks":          {files: using("GitRepository", "app", repository("url: '"+repoURL+"', ref: {tag: v1.0.0}")), has: "here", gaps: []string{"^assumed: .*v1.0.0"}},
		"its own ignore":                      {has: "here", files: using("GitRepository", "app", repository("url: '"+repoURL+"', ignore: broken.yaml")).with("app/broken.yaml", "{")},
		"an include": {has: "here", files: using("GitRepository", "lib",
			repository("url: '"+repoURL+"', include: [{repository: {name: flux-system}, fromPath: app, toPath: lib}]"))},
		"an include of itself":       {files: using("GitRepository", "app", repository("url: '"+repoURL+"', include: [{repository: {name: team}}]")), gaps: []string{"^fails: .*made of itself"}},
		"an OCI artifact":            {files: using("OCIRepository", "app", fluxSource("OCIRepository", "team", "url: 'oci://example.com/a'")), gaps: []string{"^offline: .*OCIRepository"}},
		"a misspelt one":             {files: using("GitRepository", "app", fluxSource("GitRepository", "teams", "")), gaps: []string{`^fails: .*did you mean teams\?`}},
		"one that is made elsewhere": {files: using("GitRepository", "app", ""), gaps: []string{"^suspect: nothing in Git applies"}},
		"a folder's contents, less some": {has: "here", files: using("ExternalArtifact", "base",
			generator("{from: '@repo/app/**', to: '@artifact/base/', exclude: ['broken.*']}")).with("app/broken.yaml", "{")},
		"a folder under its own name": {has: "here", files: using("ExternalArtifact", "in/app", generator("{from: '@repo/app', to: '@artifact/in/'}"))},
		"a file merged over another": {has: `{"a":"here","b":"too"}`, files: using("ExternalArtifact", ".",
			generator("{from: '@repo/app/out.yaml', to: '@artifact/'}, {from: '@repo/more.yaml', to: '@artifact/out.yaml', strategy: Merge}")).with("more.yaml", "data: {b: too}")},
		"a folder that was not copied": {files: using("ExternalArtifact", "app", generator("{from: '@repo/app/**', to: '@artifact/'}")), gaps: []string{"^fails: .*no folder app"}},
		"a copy of nothing":            {files: using("ExternalArtifact", ".", generator("{from: '@repo/gone/**', to: '@artifact/'}")), gaps: []string{"^fails: .*no file matches gone"}},
	})
}

func TestAPinnedSourceIsReadAtItsRevision(t *testing.T) {
	for _, ref := range []string{"tag: v1.0.0", "semver: 1.x", "name: refs/tags/v1.0.0"} {
		dir := bootstrapped(t, files{
			"clusters/dev/app.yaml": fluxSource("GitRepository", "pinned", "url: '"+repoURL+"', ref: {branch: main, "+ref+"}") +
				kustomization("app", "sourceRef: {kind: GitRepository, name: pinned}, path: app"),
			"app/out.yaml": configMap("out", "a: tagged"),
		})
		git(t, dir, "init -q -b main", "add -A", "commit -q -m first", "tag v1.0.0")
		got := renderCluster(t, write(t, dir, files{"app/out.yaml": configMap("out", "a: edited")}))
		got.hasGaps()
		assert.Contains(t, got.object("ConfigMap", "out"), "tagged", ref)
	}
}

func TestCyclesAreReportedAndEnd(t *testing.T) {
	run(t, map[string]scenario{
		"of applying": {gaps: []string{"^suspect: .*a -> b -> a"}, files: files{
			"clusters/dev/a.yaml": kustomization("a", ours+"path: a"), "a/b.yaml": kustomization("b", ours+"path: b"), "b/a.yaml": kustomization("a", ours+"path: a"),
		}},
		"of waiting":                    {gaps: []string{"^fails: .*app -> b -> app"}, files: app("dependsOn: [{name: b}]", "", kustomization("b", ours+"path: app, dependsOn: [{name: app}]"))},
		"of waiting for a misspelt one": {gaps: []string{`^fails: .*did you mean infra\?`}, files: app("dependsOn: [{name: infar}]", "", kustomization("infra", ours+"path: app"))},
		"under ever new names": {gaps: []string{"^fails: .*under new names"}, files: files{
			"clusters/dev/a.yaml": kustomization("a", ours+"path: a, postBuild: {substitute: {NAME: a}}"),
			"a/a.yaml":            kustomization("'${NAME}x'", ours+"path: a, postBuild: {substitute: {NAME: '${NAME}x'}}"),
		}},
	})
}

func TestWhatAKubeConfigSendsAwayIsNotThisClusters(t *testing.T) {
	got := renderCluster(t, bootstrapped(t, app("kubeConfig: {secretRef: {name: spoke}}", "").with("app/inner.yaml", kustomization("inner", ours+"path: nowhere"))))
	got.hasGaps("^offline: what the Flux of another cluster")
	assert.Nil(t, got.unit("app").Target)
	assert.Len(t, got.unit("app").Objects, 2)
	assert.Equal(t, []*model.Unit{got.unit("flux-system")}, got.Deployed)
}

func TestAnEncryptedValueIsAPlaceholderThatChangesWithIt(t *testing.T) {
	secret := func(ciphertext string) string {
		got := renderCluster(t, bootstrapped(t, app("decryption: {provider: sops}", "").
			with("app/s.yaml", manifest("v1", "Secret", "s", "stringData: {a: 'ENC[AES256_GCM,data:"+ciphertext+"]'}\nsops: {mac: a}"))))
		assert.True(t, got.HoldsPlaceholder(got.object("Secret", "s")))
		return got.object("Secret", "s")
	}
	assert.NotContains(t, secret("a"), "sops")
	assert.NotEqual(t, secret("a"), secret("b"))
}
