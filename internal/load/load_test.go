package load_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/load"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

type files map[string]string

const (
	apps = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1m, prune: true, path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {A: a}}}
`
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\ndata:\n  a: x${B}\n"
	secret   = `{kind: Secret, metadata: {name: live, labels: {argocd.argoproj.io/secret-type: cluster, kubernetes_version: "1.33"}},
stringData: {name: live, server: 'https://kubernetes.default.svc'}}`
	application = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd}, spec: {project: default,
source: {repoURL: 'https://example.com/a.git', path: apps}, destination: {server: 'https://kubernetes.default.svc', namespace: web}}}`
)

// loadFiles loads a repository in which Flux serves dev and prod, with some more files.
func loadFiles(t *testing.T, more files, o load.Options) (*load.Result, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, tree := range []files{{"clusters/dev/apps.yaml": apps, "clusters/prod/apps.yaml": apps, "apps/a.yaml": settings}, more} {
		for name, content := range tree {
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
			require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
	o.Dir, o.Store = ".", source.NewStore(t.Context(), source.Options{})
	defer func() { _ = o.Store.Close() }()
	return load.Fleet(t.Context(), o)
}

func TestTheClustersOfABareRepositoryAndTheirVersions(t *testing.T) {
	for name, c := range map[string]struct {
		files   files
		options load.Options
		want    string
	}{
		"found":                    {want: "dev@? prod@?"},
		"given":                    {options: load.Options{Roots: []string{"./clusters/prod/", "clusters/prod"}}, want: "prod@?"},
		"given beside a project":   {files: files{"Pulumi.yaml": "not read"}, options: load.Options{Roots: []string{"clusters/dev"}}, want: "dev@?"},
		"configured":               {files: files{load.ConfigFile: "kubernetes: 1.30\nroots: [clusters/dev]"}, want: "dev@1.30"},
		"with an empty file":       {files: files{load.ConfigFile: "---\n# Nothing yet.\npolicy:\n"}, want: "dev@? prod@?"},
		"flags over the file":      {files: files{load.ConfigFile: "\ufeffkubernetes: v1.30.2\r\nroots: [clusters/dev]\r\n"}, options: load.Options{Roots: []string{"clusters/prod"}, Kubernetes: "1.36"}, want: "prod@1.36"},
		"both engines":             {files: files{"argo/web.yaml": application}, want: "dev@? in-cluster@? prod@?"},
		"a Secret's label first":   {files: files{"argo/web.yaml": application, load.ConfigFile: "kubernetes: 1.30"}, options: load.Options{Secrets: []string{"-"}}, want: "dev@1.30 live@1.33 prod@1.30"},
		"a Secret with no Argo CD": {options: load.Options{Secrets: []string{"-"}}, want: "dev@? prod@?"},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Stdin = strings.NewReader(secret)
			r, err := loadFiles(t, c.files, c.options)
			require.NoError(t, err)
			var got []string
			for _, cluster := range r.Fleet.Clusters {
				if require.NotEmpty(t, cluster.Version); cluster.VersionAssumed {
					cluster.Version = "?"
				}
				got = append(got, cluster.Stack+"@"+cluster.Version)
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestEachOverlayOfHelmReleasesIsACluster(t *testing.T) {
	const overlay = "resources: [../base]"
	r, err := loadFiles(t, files{
		"team/base/kustomization.yaml": "resources: [web.yaml]", "team/live/kustomization.yaml": overlay, "team/test/kustomization.yaml": overlay,
		"team/base/web.yaml": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: web}}",
	}, load.Options{Repo: "team"})
	require.NoError(t, err)
	assert.Equal(t, []string{"live", "test"}, r.Names())
}

func TestBadInputNamesItsPlaceAndTheWayOut(t *testing.T) {
	for config, want := range map[string]string{
		"kubernetes: latest":                           `kubernetes (.gitops-bridge.yaml:1): "latest" is not a version`,
		"\nroot: [a]":                                  "root (.gitops-bridge.yaml:2): no such setting; did you mean roots?",
		"roots: clusters/dev":                          "must be a list",
		"roots: [clusters/prd]":                        ".gitops-bridge.yaml:1: the root clusters/prd is not in the repository at .; did you mean clusters/prod?",
		"roots: [../elsewhere]":                        "is not in the repository",
		"roots: ['']":                                  "is empty",
		"roots: []\nroots: []":                         "already defined",
		"roots: []\n---\nkubernetes: 1.35":             "second YAML document",
		"- a":                                          "must be a map",
		"policy:\n  severity: {kustomise: ignore}":     "policy.severity.kustomise (.gitops-bridge.yaml:2): no such rule; did you mean kustomize?",
		"policy: {severity: {kustomize: off}}":         `"off" is not a severity`,
		"policy: {exceptions: [{rule: kustomize}]}":    "policy.exceptions (.gitops-bridge.yaml:1): must be a map",
		"policy: {exceptions: {a: {rule: kustomize}}}": "policy.exceptions.a.reason (.gitops-bridge.yaml:1): is required",
		"policy: {exceptions: {a: {rule: sorce, reason: Later}}}": "did you mean source?",
	} {
		t.Run(config, func(t *testing.T) {
			_, err := loadFiles(t, files{load.ConfigFile: config}, load.Options{})
			assert.ErrorContains(t, err, want)
		})
	}
	_, err := loadFiles(t, files{".gitops-bridge.yml": ""}, load.Options{})
	assert.ErrorContains(t, err, "rename it to .gitops-bridge.yaml")
	_, err = loadFiles(t, nil, load.Options{Stack: "prd"})
	assert.ErrorContains(t, err, "did you mean prod?")
	_, err = loadFiles(t, nil, load.Options{Repo: "apps"})
	assert.ErrorIs(t, err, load.ErrNoClusters)
}

func TestFindingsAreWaivedInTheRepositorysFile(t *testing.T) {
	const exception = "policy:\n  exceptions:\n    later:\n      rule: flux-variable\n      reason: It is set by hand.\n      subject: "
	for config, want := range map[string]string{
		"": "error flux-variable apps/a.yaml:5",
		"policy: {severity: {flux-variable: warning}}": "warning flux-variable apps/a.yaml:5",
		"policy: {severity: {flux-variable: ignore}}":  "",
		exception + "apps/*":                           "note flux-variable apps/a.yaml:5",
		exception + "apps":                             "note flux-variable apps/a.yaml:5",
		exception + "other":                            "error flux-variable apps/a.yaml:5",
	} {
		t.Run(config, func(t *testing.T) {
			r, err := loadFiles(t, files{load.ConfigFile: "kubernetes: 1.35\n" + config}, load.Options{Roots: []string{"clusters/dev"}})
			require.NoError(t, err)
			var got []string
			for _, f := range rules.Check(r.Fleet, rules.Options{Policy: true, Now: time.Now()}) {
				if f.Rule == "flux-variable" || f.Rule == "unused-exception" {
					got = append(got, string(f.Severity)+" "+f.Rule+" "+filepath.ToSlash(f.Where()))
				}
			}
			assert.Equal(t, want, strings.Join(got, ", "))
		})
	}
}
