package argocd_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestTheChainIsFollowedToPlainObjects(t *testing.T) {
	const elsewhere = "repoURL: 'https://example.com/other.git', path: sets"
	root := files{"apps/a.yaml": app("sets", "path: sets")}
	readsValues := strings.Replace(set("metrics", selecting("enable_metrics_server"), ""), "path: web", "path: leaf, helm: {valueFiles: [/settings/values.yaml]}", 1)
	for name, c := range map[string]struct {
		files          files
		on             []string
		want, findings []string
	}{
		"a plain Application, beside one of another repository": {
			files: files{"apps/a.yaml": app("web", "path: web") + "---\n" + app("docs", elsewhere)},
			want:  []string{"docs", "web 1"}, findings: []string{"^not-checked source apps/a.yaml:14: .*other.git.*--fetch"},
		},
		"a plain Application's misspelt path": {
			files: files{"apps/a.yaml": app("web", "path: wbe")},
			want:  []string{"web"}, findings: []string{"^error source apps/a.yaml:6: the folder wbe is not in the repository"},
		},
		"a plain Application's misspelt field": {
			files: files{"apps/a.yaml": app("web", "path: web, targetrevision: main")},
			want:  []string{"web 1"}, findings: []string{"^warning manifest apps/a.yaml:6: .*targetRevision"},
		},
		"a path beside a published chart": {
			files: files{"apps/a.yaml": app("web", "repoURL: 'https://example.com', chart: web, targetRevision: 1.0.0, path: none")}, want: []string{"web"},
		},
		"a chart beside a path in Git": {
			files: files{"apps/a.yaml": app("web", "chart: web, targetRevision: main, path: web")},
			want:  []string{"web 1"}, findings: []string{"^warning source .*remove chart"},
		},
		"an app of apps of sets": {
			files: with(root, files{"sets/a.yaml": app("inner", "path: inner"), "inner/a.yaml": set("web", "", "")}),
			want:  []string{"sets > inner 1", "sets 1", "sets > inner > web-dev 1"},
		},
		"a set that Kustomize patches": {
			files: with(root, files{"sets/a.yaml": set("web", "", ""), "sets/kustomization.yaml": `{resources: [a.yaml], patches: [
  {target: {name: web}, patch: "- {op: replace, path: /spec/template/metadata/name, value: patched}"}]}`}),
			want: []string{"sets > patched 1", "sets 1"},
		},
		"a set that a chart makes": {
			files: with(root, chart("sets", set("web", "", "{{.metadata.annotations.aws_region}}"))),
			want:  []string{"sets 1", "sets > web-dev 1"},
		},
		"a misspelt key in it": {
			files: with(root, chart("sets", set("web", "", "{{.metadata.annotations.aws_regoin}}"))),
			want:  []string{"sets 1"}, findings: []string{"^error missing-key sets/templates/a.yaml.*aws_regoin.*did you mean aws_region"},
		},
		"a set that a chart makes from its values": {
			files: with(chart("sets", ""), files{
				"sets/templates/a.yaml": "{{ .Values.extra }}", "extra.yaml": "extra: |\n  " + strings.ReplaceAll(set("web", "", ""), "\n", "\n  "),
				"apps/a.yaml": app("sets", "path: sets, helm: {valueFiles: [../extra.yaml]}"),
			}),
			want: []string{"sets 1", "sets > web-dev 1"},
		},
		"an add-on and a value file of a set that a chart makes": {
			files: with(root, chart("sets", readsValues), chart("leaf", configMap("leaf")), files{"settings/values.yaml": "a: 1"}), on: []string{"enable_metrics_server=true"},
			want: []string{"sets > metrics-dev 1", "sets 1"},
		},
		"an add-on that no set selects": {
			files: files{"apps/a.yaml": set("web", "", "")}, on: []string{"enable_metrics_server=true"},
			want: []string{"web-dev 1"}, findings: []string{"^error unselected-addon .*metrics-server.*nothing selects it"},
		},
		"an add-on and a value file, while sets may be unread": {
			files: files{"apps/a.yaml": set("web", "", "") + "---\n" + app("more", elsewhere), "settings/values.yaml": "a: 1"}, on: []string{"enable_metrics_server=true"},
			want: []string{"more", "web-dev 1"}, findings: []string{"^not-checked source", "^not-checked unselected-addon"},
		},
		"the same, with a generator that asks a server": {
			files: files{"apps/a.yaml": set("web", "pullRequest: {}", ""), "settings/values.yaml": "a: 1"}, on: []string{"enable_metrics_server=true"},
			findings: []string{"^warning root apps: no Application was made", "^not-checked manifest", "^not-checked unselected-addon"},
		},
		"nothing but another repository": {
			files: files{"apps/a.yaml": app("all", elsewhere)},
			want:  []string{"all"}, findings: []string{"^error root apps: nothing was read", "^not-checked source"},
		},
		"nothing of Argo CD's": {
			files: files{"apps/a.yaml": configMap("a")}, findings: []string{"^error root apps: there is no ApplicationSet or Application"},
		},
		"an Application that deploys itself": {
			files: files{"apps/a.yaml": app("self", "path: apps"), "apps/b.yaml": set("web", "", "")},
			want:  []string{"self 2", "web-dev 1"},
		},
		"a cycle": {
			files: with(root, files{"sets/a.yaml": app("back", "path: apps")}),
			want:  []string{"sets > back 1", "sets 1"}, findings: []string{"^warning manifest apps/a.yaml:1: sets -> back -> sets is a cycle"},
		},
		"two different sets of one name": {
			files: with(root, files{"sets/a.yaml": set("web", selecting("a"), ""), "apps/b.yaml": set("web", "", "")}),
			want:  []string{"sets 1", "web-dev 1"}, findings: []string{"^error duplicate-name sets/a.yaml:1: ApplicationSet web is also at"},
		},
		"a template in a folder of plain manifests": {
			files: files{"apps/a.yaml": app("web", "path: web"), "web/a.yaml": configMap("a") + "---\n" + configMap("b") + "data:\n  host: {{ .host }}\n"},
			want:  []string{"web"}, findings: []string{"^error source web/a.yaml:9: cannot be read: nothing fills in this template"},
		},
		"a manifest and a value file that do not parse": {
			files: with(chart("leaf", configMap("leaf")), files{
				"apps/a.yaml": app("web", "path: web") + "---\n" + app("leaf", "path: leaf, helm: {valueFiles: [a.yaml]}"),
				"web/a.yaml":  configMap("a") + "data: a: b", "leaf/a.yaml": "a:\n\tb: c",
			}),
			want:     []string{"leaf", "web"},
			findings: []string{"^error source leaf/a.yaml:2: Helm cannot read these values: this line is indented with a tab", "^error source web/a.yaml:4: cannot be read: mapping"},
		},
		"an overlay that names a file which is gone": {
			files: files{"apps/a.yaml": app("web", "path: web"), "web/kustomization.yaml": "resources: [a.yaml, gone.yaml]"},
			want:  []string{"web"}, findings: []string{"^error kustomize .*does not build: web/gone.yaml is not there; add it"},
		},
		"revisions that the clone lacks": {
			files: files{"apps/a.yaml": app("a", "path: web, targetRevision: env/a") + "---\n" + app("b", "path: web, targetRevision: env/b")},
			want:  []string{"a 1", "b 1"}, findings: []string{"^note source .*commit env/a or env/b, so"},
		},
		"a folder for a plugin that Argo CD may discover": {
			files: files{"apps/a.yaml": app("cue", "path: cue"), "cue/a.cue": ""},
			want:  []string{"cue"}, findings: []string{"^not-checked source .*unless a plugin renders it"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fleet := renderFleet(t, write(t, t.TempDir(), with(c.files)), stack("dev", c.on...))
			assert.Equal(t, c.want, chains(fleet))
			expectFindings(t, fleet, c.findings...)
		})
	}
}

func TestAChainWithNoEndIsRefused(t *testing.T) {
	tree := with(chart("sets", ""), files{"apps/a.yaml": app("a", "path: sets"), "sets/templates/a.yaml": app("{{ .Release.Name }}a", "path: sets")})
	expectFindings(t, renderFleet(t, write(t, t.TempDir(), tree), stack("dev")), "^error manifest .*more than 20 levels deep")
}

func TestAnArgoCDOnASpokeServesThatCluster(t *testing.T) {
	hub, spoke := stack("hub"), stack("spoke", "enable_agent=true", "enable_keda=true")
	spoke.Mode, spoke.Hub, spoke.Server = "spoke", "hub", "https://spoke.example.com"
	fleet := renderFleet(t, write(t, t.TempDir(), with(files{
		"apps/agent.yaml": strings.Replace(set("agent", selecting("enable_agent"), ""), "path: web", "path: members", 1),
		"apps/web.yaml":   app("web", "path: web"),
		"members/a.yaml":  app("web", "path: web") + "---\n" + set("keda", selecting("enable_keda"), ""),
	})), hub, spoke)
	assert.Equal(t, []string{"web 1", "agent-spoke 2", "agent-spoke > keda-spoke 1", "agent-spoke > web 1"}, chains(fleet))
	require.Len(t, fleet.Clusters[1].Deployed, 3)
	expectFindings(t, fleet, "^note manifest members/a.yaml:9: .*an Argo CD on the spoke")
}

func TestTheRevisionThatTheClusterReadsIsJudged(t *testing.T) {
	reading := func(key string) files {
		return files{"apps/a.yaml": set("web", "", "{{.metadata.annotations."+key+"}}")}
	}
	pinned := func(revision string) files {
		return files{"apps/b.yaml": app("shop", "path: shop, targetRevision: "+revision)}
	}
	dir := write(t, t.TempDir(), with(reading("team_name"), files{"shop/a.yaml": configMap("a")}))
	git(t, dir, "init -q -b trunk", "add -A", "commit -q -m first", "tag v1.0.0")
	write(t, dir, with(reading("owner"), files{"shop/b.yaml": configMap("b"), "new/values.yaml": "a: 1"}))

	for name, c := range map[string]struct {
		metadata       []string
		files          files
		want, findings []string
	}{
		"a tag that reads the old key": {
			metadata: []string{"addons_repo_revision=v1.0.0", "owner=shop"}, findings: []string{`^error missing-key apps/a.yaml:11 at v1\.0\.0: .*team_name`},
		},
		"a tag that is still served": {metadata: []string{"addons_repo_revision=v1.0.0", "team_name=shop"}, want: []string{"web-dev 1"}},
		"a branch": {
			metadata: []string{"addons_repo_revision=trunk", "owner=shop"}, files: pinned("trunk"),
			want: []string{"shop 2", "web-dev 1"}, findings: []string{"^warning unread-values"},
		},
		"an Application's own tag": {
			metadata: []string{"owner=shop"}, files: pinned("v1.0.0"), want: []string{"shop 1", "web-dev 1"}, findings: []string{"^warning unread-values"},
		},
		"a tag that the clone lacks": {
			metadata: []string{"addons_repo_revision=v2.0.0", "owner=shop"}, files: pinned("v2.0.0"),
			want: []string{"shop 2", "web-dev 1"}, findings: []string{"^warning unread-values", `^note source .*no branch, tag or commit v2\.0\.0`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fleet := renderFleet(t, write(t, dir, c.files), stack("dev", c.metadata...))
			assert.Equal(t, c.want, chains(fleet))
			expectFindings(t, fleet, c.findings...)
		})
	}
}

func TestTheChainGoesOnInAnotherRepository(t *testing.T) {
	other := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(other)))
	defer server.Close()
	url := server.URL + "/.git"
	teams := "matrix: {generators: [{clusters: {}}, {git: {repoURL: '" + url + "', revision: main, directories: [{path: teams/*}]}}]}"
	write(t, other, files{"sets/a.yaml": set("web", teams, "{{.path.basename}}"), "teams/shop/a.yaml": ""})
	git(t, other, "init -q -b main", "add -A", "commit -q -m first", "update-server-info")
	dir := write(t, t.TempDir(), with(files{"apps/a.yaml": app("sets", "repoURL: '"+url+"', targetRevision: main, path: sets")}))

	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	store := source.NewStore(t.Context(), source.Options{Fetch: true})
	defer func() { require.NoError(t, store.Close()) }()
	fleet, err := render.Fleet([]*inventory.Cluster{stack("dev")}, render.Options{Repo: dir, Store: store})
	require.NoError(t, err)
	assert.Equal(t, []string{"sets 1", "sets > web-dev 1"}, chains(fleet))
	expectFindings(t, fleet)
}

func TestTheRootOfAHubThatIsNotAtHandIsKept(t *testing.T) {
	spoke := stack("spoke")
	spoke.Mode, spoke.Hub, spoke.Server = "spoke", "elsewhere", "https://spoke.example.com"
	fleet := renderFleet(t, write(t, t.TempDir(), with(files{"apps/a.yaml": app("sets", "path: sets"), "sets/a.yaml": set("web", "", "")})), spoke)
	assert.Equal(t, []string{"sets 1", "sets > web-spoke 1"}, chains(fleet))
	require.Len(t, fleet.Clusters[0].Roots, 1)
	assert.Nil(t, fleet.Clusters[0].Roots[0].Target)
}

func TestEncryptedValuesGetStandIns(t *testing.T) {
	install := func(entry string) (*model.Fleet, *model.Unit) {
		fleet := renderFleet(t, write(t, t.TempDir(), with(chart("leaf", ""), files{
			"apps/a.yaml": app("web", "path: leaf, helm: {valueFiles: ['"+entry+"']}"), "leaf/templates/a.yaml": configMap(`{{ required "" .Values.name }}{{ .Values.port }}`),
			"plain.yaml": "name: plain", "sops.yaml": "name: ENC[AES256_GCM,data:YQ==,type:str]\nport: ENC[AES256_GCM,data:Yg==,type:int]\nsops: {version: 3.9.0}",
		})), stack("dev"))
		return fleet, fleet.Clusters[0].Units[0]
	}
	for _, entry := range []string{"secrets://../sops.yaml", "secrets+age-import:///keys/key.txt?../sops.yaml"} {
		fleet, u := install(entry)
		expectFindings(t, fleet, "^not-checked source .*SOPS")
		assert.Regexp(t, "^encrypted-[0-9a-f]{8}1$", u.Objects[0].Name)
	}
	fleet, u := install("secrets://../plain.yaml")
	expectFindings(t, fleet)
	assert.Equal(t, "plain", u.Objects[0].Name)
	fleet, _ = install("secrets://../none.yaml")
	expectFindings(t, fleet, "^error source .*none.yaml is not in the repository")
}

func TestSourcesThatArgoCDAcceptsRaiseNoAlarm(t *testing.T) {
	for name, fields := range map[string]string{
		"$values in a single source":  "path: leaf, helm: {valueFiles: [$values/settings/values.yaml]}",
		"a variable in a file's path": "path: leaf, helm: {valueFiles: [/$ARGOCD_APP_NAME/values.yaml]}",
	} {
		t.Run(name, func(t *testing.T) {
			tree := with(chart("leaf", ""), files{"apps/a.yaml": app("settings", fields), "leaf/templates/a.yaml": configMap("{{ .Values.name }}"), "settings/values.yaml": "name: given"})
			fleet := renderFleet(t, write(t, t.TempDir(), tree), stack("dev"))
			expectFindings(t, fleet)
			assert.Equal(t, "given", fleet.Clusters[0].Units[0].Objects[0].Name)
		})
	}
}

func TestKustomizesOwnLabelIsThatOfARelease(t *testing.T) {
	tree := with(files{"apps/a.yaml": app("web", "path: web"), "web/kustomization.yaml": "{resources: [a.yaml], buildMetadata: [managedByLabel]}"})
	objects := renderFleet(t, write(t, t.TempDir(), tree), stack("dev")).Clusters[0].Units[0].Objects
	assert.Regexp(t, `"app.kubernetes.io/managed-by":"kustomize-v\d+\.\d+\.\d+"`, objects[0].JSON.Value())
}

func TestNoImageIsGuessedFromValuesThatAreTurnedOff(t *testing.T) {
	fields := "repoURL: 'https://example.com', chart: web, targetRevision: 1.0.0, helm: {valuesObject: {image: 'web:1', metrics: {enabled: false, image: 'exporter:latest'}}}"
	fleet := renderFleet(t, write(t, t.TempDir(), files{"apps/a.yaml": app("web", fields)}), stack("dev"))
	assert.Equal(t, []string{"web:1"}, fleet.Clusters[0].Units[0].Images)
}
