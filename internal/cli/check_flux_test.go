package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	fluxSync = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: SOURCE, namespace: flux-system},
spec: {interval: 1m, url: 'https://example.com/REPO.git', ref: {branch: main}}}
---
`
	fluxKustomization = `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: NAME, namespace: flux-system},
spec: {interval: 5m, prune: true, sourceRef: {kind: GitRepository, name: SOURCE}, path: PATH}}
`
	fluxShop = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: flux-system}, spec: {url: 'https://charts.example.com'}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop, namespace: flux-system},
spec: {interval: 5m, chart: {spec: {chart: shop, version: 4.5.6, sourceRef: {kind: HelmRepository, name: charts}}}}}
`
)

// fluxWorkTree returns one in which flux bootstrap has been run for the cluster dev. Its apps come from a source.
func fluxWorkTree(t *testing.T, withProject bool, source string) workTree {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w := workTree{TB: t, top: t.TempDir()}
	w.dir = w.top
	if withProject {
		w.write("Pulumi.yaml", "{name: platform, runtime: go}")
		w.write("Pulumi.dev.yaml", `config:
  aws:region: us-west-2
  platform:cluster: {version: "1.35"}
  platform:gitops: {engine: flux, repos: {addons: {url: 'https://example.com/platform.git', path: clusters/dev}}}`)
	}
	w.write("clusters/dev/flux-system/gotk-sync.yaml",
		strings.NewReplacer("SOURCE", "flux-system", "NAME", "flux-system", "REPO", "platform", "PATH", "./clusters/dev").Replace(fluxSync+fluxKustomization))
	w.write("clusters/dev/team.yaml", strings.NewReplacer("SOURCE", "team", "REPO", "team").Replace(fluxSync))
	w.write("clusters/dev/apps.yaml", strings.NewReplacer("SOURCE", source, "NAME", "apps", "PATH", "./apps").Replace(fluxKustomization))
	w.write("apps/shop.yaml", fluxShop)
	w.git("init")
	w.commit()
	return w
}

func TestEveryCommandReadsTheLayoutOfFluxBootstrap(t *testing.T) {
	for name, withProject := range map[string]bool{"under a stack": true, "alone": false} {
		t.Run(name, func(t *testing.T) {
			w := fluxWorkTree(t, withProject, "flux-system")
			w.replace("apps/shop.yaml", "4.5.6", "5.0.0")
			for line, want := range map[string]string{
				"check --resources=false":                   `0 errors, 0 warnings(?s).* units rendered.*--fetch`,
				"check --resources=false --kubernetes 1.36": "0 errors",
				"explain --stack dev":                       `shop(?s).*5\.0\.0`,
				"graph --resources=false":                   "dev",
				"render":                                    "kind: HelmRelease",
				"diff HEAD":                                 `shop(?s).*4\.5\.6.*5\.0\.0`,
			} {
				got := invoke(t, append(strings.Fields(line), "-C", w.dir, "--repo", w.dir)...)
				assert.Equal(t, 0, got.code, line+": "+got.stdout+got.stderr)
				assert.Regexp(t, want, got.stdout, line)
			}
		})
	}
}

func TestAFolderOfAnotherRepositoryIsNotTakenFromThisOne(t *testing.T) {
	w := fluxWorkTree(t, true, "team")
	got := invoke(t, "explain", "-C", w.dir, "--stack", "dev")
	assert.Equal(t, 0, got.code, got.stderr)
	assert.NotContains(t, got.stdout+got.stderr, "shop")
	assert.Contains(t, got.stdout+got.stderr, "--fetch")
}

func TestOnlyAPublishedVariableNeedsPostBuild(t *testing.T) {
	w := fluxWorkTree(t, true, "addons")
	w.write("apps/shop.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\ndata:\n  run.sh: cd ${HOME}/${work}\n  region: ${aws_region}\n")
	v := verdictOf(t, 0, "check", "-C", w.dir, "--resources=false")
	if assert.Len(t, v.Problems, 1) {
		assert.Regexp(t, `^\$\{aws_region\} .* no postBuild`, v.Problems[0].Message)
		assert.Equal(t, 6, v.Problems[0].Line)
	}
}

func TestDiffHidesWhatFluxTakesFromASecret(t *testing.T) {
	w := fluxWorkTree(t, false, "flux-system")
	w.replace("clusters/dev/apps.yaml", "prune: true", "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}")
	w.write("clusters/dev/vars.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: vars, namespace: flux-system}, stringData: {A: hunter1}}\n---\n"+
		"{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: flux-system}, stringData: {values.yaml: 'b: hunter1b'}}")
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	w.write("chart/templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: out}, data: {{ toJson .Values }} }")
	w.write("apps/shop.yaml", `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop, namespace: flux-system},
spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}, values: {a: '${A}'}, valuesFrom: [{kind: Secret, name: values}]}}`)
	w.commit()
	w.write("clusters/dev/vars.yaml", strings.NewReplacer("hunter1b", "hunter3", "hunter1", "hunter2").Replace(w.read("clusters/dev/vars.yaml")))
	got := invoke(t, "diff", "HEAD", "-C", w.dir)
	assert.Regexp(t, `data\.a(?s).*data\.b`, got.stdout, got.stderr)
	assert.NotContains(t, got.stdout+got.stderr, "hunter")
}

func TestAFirstRunWithWrongInputSaysWhatToGive(t *testing.T) {
	t.Chdir(fluxWorkTree(t, false, "flux-system").dir)
	for line, want := range map[string]struct {
		code int
		says string
	}{
		"check -C " + t.TempDir():   {1, "name the GitOps repository with --repo"},
		"check --root clusters/dve": {1, "clusters/dev"},
		"check --kubernetes 135":    {2, "such as 1.35"},
		"check --charts=":           {2, "--charts is empty"},
	} {
		got := invoke(t, strings.Fields(line)...)
		assert.Equal(t, want.code, got.code, line)
		assert.Contains(t, got.stderr, want.says)
	}
}
