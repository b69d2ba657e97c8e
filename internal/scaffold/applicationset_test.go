package scaffold

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func builtin(t *testing.T, name string) catalog.Addon {
	t.Helper()
	addon, ok := catalog.Builtin().Lookup(name)
	require.True(t, ok, name)
	return addon
}

func chartSource(app *appset.Application) appset.Source { return helmSources(app)[0] }

// Rendering fails on a key that is not published, so this also proves that there is none.
func TestEachAddonAloneGetsItsApplicationAndItsRole(t *testing.T) {
	files := builtinTree(t)
	for _, identity := range []string{"irsa", "pod-identity"} {
		for _, addon := range sweptAddons() {
			t.Run(identity+"/"+addon.Name, func(t *testing.T) {
				t.Parallel()
				metadata := published(t, sampleCluster(identity), addon)
				applications := addonApplications(t, files, metadata)
				require.ElementsMatch(t, append([]string{addon.Name}, addon.Requires...), slices.Collect(maps.Keys(applications)))
				app := applications[addon.Name]
				assert.NotEmpty(t, app.Destination.Namespace)

				values := leaves(t, chartSource(app).Helm.Values)
				assert.NotContains(t, slices.Collect(maps.Values(values)), nil, "a null deletes a chart's default")
				annotated := map[any]any{}
				for key, value := range values {
					if account, ok := strings.CutSuffix(key, ".annotations.eks.amazonaws.com/role-arn"); ok {
						annotated[values[account+".name"]] = value
					}
				}
				want := map[any]any{}
				for _, account := range addon.ServiceAccounts {
					assert.Contains(t, slices.Collect(maps.Values(values)), account.Name)
					if identity == "irsa" {
						want[account.Name] = roleARN(addon.Name)
					}
				}
				assert.Equal(t, want, annotated)
			})
		}
	}
}

func TestEveryPathThatAnAddonReadsExistsUnderTheBasepath(t *testing.T) {
	files := builtinTree(t)
	cluster := sampleCluster("irsa")
	repo := bridge.Repo{URL: "https://example.com/mono.git", Basepath: "/teams/platform"}
	cluster.Repos = map[string]bridge.Repo{"addons": repo}
	read, anyVersion := map[string]bool{}, regexp.MustCompile(`kubernetes/1\.\d+\.yaml`)
	for _, addon := range catalog.Builtin().Addons() {
		for _, source := range helmSources(addonApplications(t, files, published(t, cluster, addon))[addon.Name]) {
			if source.RepoURL == repo.URL && source.Path != "" {
				folder, ok := strings.CutPrefix(source.Path, "teams/platform/")
				assert.True(t, ok && files[folder+"/Chart.yaml"] != nil, source.Path)
			}
			for layer, file := range source.Helm.ValueFiles {
				file, ok := strings.CutPrefix(file, "$values/teams/platform/")
				assert.True(t, ok && (layer > 0 || files[file] != nil), file)
				read[strings.Replace(file, "/dev/", "/prod/", 1)], read[file] = true, true
			}
		}
	}
	for name, content := range files {
		if strings.HasPrefix(name, "environments/") || strings.HasPrefix(name, "clusters/") {
			name = anyVersion.ReplaceAllString(name, kubernetesFile(cluster.KubernetesVersion))
			assert.True(t, read[name], "nothing reads %s", name)
			decodeAs[map[string]any](t, content)
		}
	}
}

func TestValuesAreLayeredFromDefaultToCluster(t *testing.T) {
	cluster := sampleCluster("irsa")
	cluster.Name, cluster.Environment = "blue", "unheard-of"
	app := addonApplications(t, builtinTree(t), published(t, cluster, builtin(t, "keda")))["keda"]
	assert.Equal(t, []string{
		"$values/environments/default/addons/keda/values.yaml",
		"$values/environments/unheard-of/addons/keda/values.yaml",
		"$values/clusters/blue/addons/keda/values.yaml",
	}, chartSource(app).Helm.ValueFiles)
}

func TestVariantsOfOneReleaseShareItsValues(t *testing.T) {
	files := builtinTree(t)
	for _, addon := range catalog.Builtin().Addons() {
		assert.Contains(t, string(files[valuesPath(defaultLayer, addon, valuesFile)]), addon.Chart.Values, addon.Name)
	}
	for _, name := range []string{"argocd", "aws-argocd", "aws-argocd-ingress"} {
		assert.Equal(t, "argo-cd", release(builtin(t, name)))
		assert.Equal(t, builtin(t, "argocd").Chart.Version, builtin(t, name).Chart.Version)
	}
}

func TestAnEnvironmentCanHaveItsOwnChartVersion(t *testing.T) {
	files := builtinTree(t)
	keda := builtin(t, "keda")
	set := path.Join(setsFolder, "catalog/keda.yaml")
	files[set] = []byte(strings.Replace(string(files[set]), "          version: ", "          version.prod: 0.0.1\n          version: ", 1))
	for name, want := range map[string]string{"prod": "0.0.1", "dev": keda.Chart.Version, "version": keda.Chart.Version} {
		cluster := sampleCluster("irsa")
		cluster.Environment = name
		assert.Equal(t, want, chartSource(addonApplications(t, files, published(t, cluster, keda))["keda"]).TargetRevision, name)
	}
}

func TestOneClustersChartVersionBeatsItsEnvironments(t *testing.T) {
	files := builtinTree(t)
	set := path.Join(setsFolder, "catalog/keda.yaml")
	cluster := sampleCluster("irsa")
	pins := "          version." + cluster.Environment + ": 0.0.1\n          version.cluster." + cluster.Name + ": 0.0.2\n          version: "
	files[set] = []byte(strings.Replace(string(files[set]), "          version: ", pins, 1))
	assert.Equal(t, "0.0.2", chartSource(addonApplications(t, files, published(t, cluster, builtin(t, "keda")))["keda"]).TargetRevision)
}

func TestPublishedValuesStayText(t *testing.T) {
	files := builtinTree(t)
	for _, text := range []string{
		"true", "null", "~", "007", "1e3", "0x1F", `say "hi"`, "it's", "a: b # c", "[a]", "*a", `back\slash`,
		"two\nlines: 2", " padded ", "{{ .name }}", "$1 ${x}", "é\u2028\u0085\t🙂",
	} {
		metadata := published(t, sampleCluster("irsa"), builtin(t, "aws-gateway-api-controller"))
		metadata.Annotations["aws_cluster_name"] = text
		values := leaves(t, chartSource(addonApplications(t, files, metadata)["aws-gateway-api-controller"]).Helm.Values)
		assert.Equal(t, text, values["clusterName"])
		assert.Equal(t, "012345678912", values["awsAccountId"])
	}
}

func TestAPublishedListStaysAListOfText(t *testing.T) {
	files := builtinTree(t)
	// The second is how repositories that come from the Terraform bridge write it.
	for _, list := range []string{`["a.example.com","1e3"]`, `[a.example.com,"1e3"]`} {
		metadata := published(t, sampleCluster("irsa"), builtin(t, "external-dns"))
		metadata.Annotations["external_dns_domain_filters"] = list
		values := leaves(t, chartSource(addonApplications(t, files, metadata)["external-dns"]).Helm.Values)
		assert.Equal(t, []any{"a.example.com", "1e3"}, []any{values["domainFilters.0"], values["domainFilters.1"]})
	}
}

func TestClustersOnOneArgoCDNeverShareAnApplicationName(t *testing.T) {
	files := builtinTree(t)
	seen := map[string]bool{}
	// Joined by a hyphen in either order, two of these would clash.
	for _, pair := range [][2]string{{"a", "aws-argocd-ingress"}, {"ingress-a", "aws-argocd"}, {"a", "aws-argocd"}, {"a-aws", "argocd"}} {
		cluster := sampleCluster("irsa")
		cluster.Name = pair[0]
		seen[addonApplications(t, files, published(t, cluster, builtin(t, pair[1])))[pair[1]].Name] = true
	}
	assert.Len(t, seen, 4)
}

func TestSelfHealIsOnUnlessTurnedOff(t *testing.T) {
	files := builtinTree(t)
	for value, want := range map[string]bool{"": true, "true": true, "false": false, "False": false, "off": false} {
		metadata := sampleCluster("irsa").Metadata()
		if value != "" {
			metadata.Annotations["self_heal"] = value
		}
		app, ok := sampleWorkload(t, files, metadata)
		require.True(t, ok)
		assert.Equal(t, want, app.Spec.SyncPolicy.Automated.SelfHeal, value)
	}
}

func TestUnstableFieldsBecomePointersOrJQ(t *testing.T) {
	assert.Equal(t,
		[]ignoreDifference{{Kind: "K", JSONPointers: []string{"/data/a~1b"}, JQPathExpressions: []string{`.hooks[]?."a.io/b".ca`, ".rules[]?"}}},
		ignoreDifferences([]catalog.UnstableFields{{Kind: "K", Fields: []string{"/data/a~1b", "/hooks/*/a.io~1b/ca", "/rules/*"}}}))
}

func TestAUsersOwnAddonGetsItsSet(t *testing.T) {
	addons, err := new(catalog.Catalog).With(fstest.MapFS{
		"mine/addon.yaml":     {Data: []byte("{summary: Mine, namespace: mine}")},
		"mine/chart.yaml":     {Data: []byte("{repository: 'oci://example.com/charts', name: mine, version: 1.2.3}")},
		"aws-only/addon.yaml": {Data: []byte("{summary: No chart, namespace: other}")},
	})
	require.NoError(t, err)
	files, err := generate(addons, templateData{})
	require.NoError(t, err)
	metadata := sampleCluster("irsa").Metadata()
	metadata.Labels["enable_mine"], metadata.Labels["enable_aws_only"], metadata.Annotations["mine_namespace"] = "true", "true", "mine"
	applications := addonApplications(t, files, metadata)
	require.Len(t, applications, 1)
	assert.Equal(t, "example.com/charts", chartSource(applications["mine"]).RepoURL)
}
