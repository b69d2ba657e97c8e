package scaffold

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
)

var fluxTree = sharedTree(templateData{Engine: Flux})

func (t tree) under(basepath string) fstest.MapFS {
	repo := fstest.MapFS{}
	for name, content := range t {
		repo[basepath+name] = &fstest.MapFile{Data: content}
	}
	return repo
}

func fluxCluster(metadata bridge.Metadata) fluxroot.Cluster {
	return fluxroot.Cluster{Metadata: metadata, Name: metadata.Labels["cluster_name"], Namespace: "flux-system"}
}

// applied is what Flux applies for a cluster.
type applied struct {
	*flux.Result
	t *testing.T
}

func apply(t *testing.T, files tree, cluster fluxroot.Cluster) applied {
	t.Helper()
	result := flux.Apply(files.under(cluster.Annotations["addons_repo_basepath"]), cluster)
	require.Empty(t, result.Errors)
	require.Empty(t, result.Undefined)
	require.Empty(t, result.Retyped)
	return applied{result, t}
}

func (a applied) ofKind(kind string) map[string]flux.Object {
	found := map[string]flux.Object{}
	for _, object := range a.Objects {
		if object.GetKind() == kind {
			found[object.GetName()] = object
		}
	}
	return found
}

func (a applied) fields(kind, name string) map[string]any {
	a.t.Helper()
	object, ok := a.ofKind(kind)[name]
	require.True(a.t, ok, "%s %s", kind, name)
	return flatten(object.Object)
}

func (a applied) values(name string) map[string]any {
	a.t.Helper()
	require.Contains(a.t, a.ofKind("HelmRelease"), name)
	values, err := a.Values(a.ofKind("HelmRelease")[name])
	require.NoError(a.t, err)
	return flatten(values)
}

// withoutSample spares a test the second build.
func withoutSample(identity string) bridge.Cluster {
	cluster := sampleCluster(identity)
	cluster.Roles = nil
	return cluster
}

func TestBothEnginesInstallEachAddonAlike(t *testing.T) {
	flux, argo := fluxTree(t), builtinTree(t)
	for _, identity := range []string{"irsa", "pod-identity"} {
		for _, addon := range sweptAddons() {
			metadata := published(t, withoutSample(identity), addon)
			got, app := apply(t, flux, fluxCluster(metadata)), addonApplications(t, argo, metadata)[addon.Name]
			owners := map[string]bool{}
			for _, object := range got.Objects {
				owners[object.GetLabels()["addon"]] = true
			}
			assert.ElementsMatch(t, append([]string{addon.Name}, addon.Requires...), slices.Collect(maps.Keys(owners)))

			name := release(addon)
			for _, source := range helmSources(app) {
				spec := got.fields("HelmRelease", name)
				assert.Equal(t, app.Destination.Namespace, spec["spec.targetNamespace"], name)
				if source.Chart == "" {
					assert.Equal(t, "./"+source.Path, spec["spec.chart.spec.chart"])
				} else {
					assert.Equal(t, []any{source.Chart, source.TargetRevision}, []any{spec["spec.chart.spec.chart"], spec["spec.chart.spec.version"]})
					assert.Equal(t, addon.Chart.Repository, got.fields("HelmRepository", name)["spec.url"])
				}
				want := map[string]any{}
				for _, file := range source.Helm.ValueFiles {
					maps.Copy(want, leaves(t, string(argo[strings.TrimPrefix(file, "$values/")])))
				}
				maps.Copy(want, leaves(t, source.Helm.Values))
				assert.Equal(t, want, got.values(name), "%s under %s", name, identity)
				name += "-resources"
			}
		}
	}
}

// everything is a cluster with as many add-ons as can be on together.
func everything(t *testing.T, cluster bridge.Cluster) bridge.Metadata {
	t.Helper()
	all := cluster.Metadata()
	for name := range catalog.Builtin().Examples("aws") {
		if testing.Short() && !slices.Contains([]string{"kargo", "karpenter", "aws-crossplane-provider"}, name) {
			continue // The short run keeps to a few, whose releases wait for others.
		}
		one := published(t, cluster, builtin(t, name))
		maps.Copy(all.Labels, one.Labels)
		maps.Copy(all.Annotations, one.Annotations)
	}
	return all
}

func TestAHubAndItsSpokesShareNoObjectAndEachReferenceStaysWithItsCluster(t *testing.T) {
	files, owners := fluxTree(t), map[string]string{}
	for i, name := range []string{"hub", strings.Repeat("spoke", 12)} {
		base := sampleCluster("irsa")
		base.Name = name
		cluster := fluxCluster(everything(t, base))
		cluster.Spoke = i > 0
		got := apply(t, files, cluster)
		own := map[string]bool{"ConfigMap/" + cluster.ObjectName(bridge.ConfigMapName): true}
		for repo := range base.Repos {
			own["GitRepository/"+cluster.SourceName(repo)] = true
		}
		var onHub []flux.Object
		for _, object := range got.Objects {
			if id := object.GetKind() + "/" + object.GetName(); object.Owner == cluster.ObjectName(fluxroot.RootName) {
				assert.Empty(t, owners[id], id)
				assert.Equal(t, "flux-system", object.GetNamespace(), id)
				owners[id], own[id], onHub = name, true, append(onHub, object)
			}
		}
		least := 100
		if testing.Short() {
			least = 10
		}
		require.Greater(t, len(onHub), least)
		for _, object := range onHub {
			fields := flatten(object.Object)
			var kubeconfig any
			if kind := object.GetKind(); kind == "HelmRelease" || kind == "Kustomization" {
				assert.Empty(t, validation.IsValidLabelValue(object.GetName()), object.GetName())
				if cluster.Spoke {
					kubeconfig = cluster.ObjectName(fluxroot.KubeconfigName)
				}
			}
			assert.Equal(t, kubeconfig, fields["spec.kubeConfig.configMapRef.name"], object.GetName())
			if fields["spec.prune"] == true {
				assert.Equal(t, "Orphan", fields["spec.deletionPolicy"], "%s would take its workload with it", object.GetName())
			}
			for field, value := range fields {
				if parent, isName := strings.CutSuffix(field, ".name"); isName && !strings.HasPrefix(field, "spec.values.") {
					if kind, ok := fields[parent+".kind"]; ok && !strings.HasSuffix(parent, ".target") {
						assert.True(t, own[fmt.Sprint(kind, "/", value)], "%s of %s is %s", field, object.GetName(), value)
					} else if strings.HasPrefix(field, "spec.dependsOn") {
						assert.True(t, own[fmt.Sprint("HelmRelease/", value)], "%s waits for %s", object.GetName(), value)
					}
				}
			}
		}
	}
}

func TestAReleaseWaitsForWhatBringsItsKinds(t *testing.T) {
	got := apply(t, fluxTree(t), fluxCluster(everything(t, withoutSample("irsa"))))
	for name, after := range map[string]any{
		"cert-manager": nil, "kargo": "cert-manager", "karpenter-resources": "karpenter",
		"aws-crossplane-provider": "crossplane", "aws-crossplane-provider-config": "aws-crossplane-provider",
	} {
		assert.Equal(t, after, got.fields("HelmRelease", name)["spec.dependsOn.0.name"], name)
	}
	const dropped = "spec.postRenderers.0.kustomize.patches.0.target.annotationSelector"
	assert.Equal(t, laterWave, got.fields("HelmRelease", "aws-crossplane-provider")[dropped])
	assert.Equal(t, "!"+laterWave, got.fields("HelmRelease", "aws-crossplane-provider-config")[dropped])
	assert.NotContains(t, got.fields("HelmRelease", "karpenter-resources"), dropped)
}

func TestPublishedValuesStayTextUnderFlux(t *testing.T) {
	files := fluxTree(t)
	for _, text := range []string{"012345678912", "012345670123", "1.30", "true", "null", "no", "1e3", "0x1F", `say "hi"`, "a: b # c", "[a]", `back\slash`, "${x}"} {
		metadata := published(t, withoutSample("irsa"), builtin(t, "aws-gateway-api-controller"))
		metadata.Annotations["aws_account_id"] = text
		assert.Equal(t, text, apply(t, files, fluxCluster(metadata)).values("aws-gateway-api-controller")["awsAccountId"])
	}

	// Quotes in the file are no help: Kustomize drops them.
	file := path.Join(setsFolder, "catalog/aws-gateway-api-controller/release.yaml")
	files[file] = []byte(strings.Replace(string(files[file]), asText("aws_account_id"), `"${aws_account_id}"`, 1))
	naive := applied{flux.Apply(files.under(""), fluxCluster(published(t, withoutSample("irsa"), builtin(t, "aws-gateway-api-controller")))), t}
	assert.EqualValues(t, 12345678912, naive.values("aws-gateway-api-controller")["awsAccountId"])
	assert.Equal(t, []flux.Use{{Variable: "aws_account_id", Value: "012345678912", Object: "HelmRelease/aws-gateway-api-controller", File: file}}, naive.Retyped)
}

func TestAUsersOwnAddonKeepsItsTextUnderFlux(t *testing.T) {
	addons, err := new(catalog.Catalog).With(fstest.MapFS{
		"mine/addon.yaml":  {Data: []byte("{summary: Mine, namespace: mine, options: [{name: motto, summary: Any, type: text, example: a, annotation: mine_motto}]}")},
		"mine/chart.yaml":  {Data: []byte("{repository: 'oci://example.com/charts', name: mine, version: 1.2.3, wiring: {motto: '${mine_motto}', price: $$5}}")},
		"mine/values.yaml": {Data: []byte("script: echo ${HOME} $$ $$$ $${x} $PWD \\\\\n")},
	})
	require.NoError(t, err)
	files, err := generate(addons, templateData{Engine: Flux})
	require.NoError(t, err)
	metadata := withoutSample("irsa").Metadata()
	metadata.Labels["enable_mine"], metadata.Annotations["mine_namespace"], metadata.Annotations["mine_motto"] = "true", "007", `it's "so": #1`
	got := apply(t, files, fluxCluster(metadata))
	assert.Equal(t, map[string]any{"motto": `it's "so": #1`, "price": "$$5", "script": `echo ${HOME} $$ $$$ $${x} $PWD \\`}, got.values("mine"))
	assert.Equal(t, "007", got.fields("HelmRelease", "mine")["spec.targetNamespace"])
	assert.Equal(t, "oci", got.fields("HelmRepository", "mine")["spec.type"])
}

func TestFluxLayersValuesAndVersionsFromDefaultToCluster(t *testing.T) {
	files := fluxTree(t)
	files["environments/default/addons/metrics-server/values.yaml"] = []byte("replicas: 9\nresources: {requests: {cpu: 9}}\nregion: ${aws_region}\n")
	const prod = "environments/prod/addons/metrics-server/kustomization.yaml"
	files[prod] = append(files[prod], `
patches:
  - target: {kind: HelmRelease, name: metrics-server}
    patch: '- {op: replace, path: /spec/chart/spec/version, value: 0.0.1}'
`...)
	addon := builtin(t, "metrics-server")
	for _, c := range []struct {
		name, environment, selfHeal string
		want                        []any
	}{
		{"dev", "prod", "true", []any{2.0, "50m", "0.0.1", "enabled"}},
		{"blue", "prod", "False", []any{2.0, 9.0, "0.0.1", "warn"}},
		{"blue", "default", "", []any{9.0, 9.0, addon.Chart.Version, "enabled"}},
	} {
		base := withoutSample("irsa")
		base.Name, base.Environment = c.name, c.environment
		base.Repos = map[string]bridge.Repo{"addons": {URL: "https://example.com/mono.git", Basepath: "teams/platform"}}
		cluster := fluxCluster(published(t, base, addon))
		cluster.Spoke, cluster.Annotations["self_heal"] = true, c.selfHeal
		got, name := apply(t, files, cluster), cluster.ObjectName(addon.Name)
		values, spec := got.values(name), got.fields("HelmRelease", name)
		assert.Equal(t, c.want, []any{values["replicas"], values["resources.requests.cpu"], spec["spec.chart.spec.version"], spec["spec.driftDetection.mode"]})
		assert.Equal(t, "us-west-2", values["region"])
	}
}

func TestAnyFolderCanHoldAFluxTree(t *testing.T) {
	const basepath = "it's: #1/"
	dir := t.TempDir()
	_, err := Write(dir, Options{Engine: Flux, With: []string{"policy"}})
	require.NoError(t, err)
	base := sampleCluster("irsa")
	repo := bridge.Repo{URL: "https://example.com/mono.git", Basepath: basepath}
	base.Repos = map[string]bridge.Repo{"addons": repo, "workload": repo}
	cluster := fluxCluster(published(t, base, builtin(t, "karpenter")))
	cluster.Labels["enable_admission_policies"] = "true"
	got := apply(t, contentOf(t, dir), cluster)
	assert.Equal(t, "./"+basepath+"charts/karpenter", got.fields("HelmRelease", "karpenter-resources")["spec.chart.spec.chart"])
	assert.Contains(t, got.ofKind("Deployment"), "sample")
	assert.Contains(t, got.ofKind("ValidatingAdmissionPolicy"), "pinned-images")
}

func TestTheSampleUnderFluxFollowsWhatIsPublished(t *testing.T) {
	files := fluxTree(t)
	const role = "metadata.annotations.eks.amazonaws.com/role-arn"

	cluster := sampleCluster("irsa")
	cluster.Environment, cluster.Roles["default"] = "prod", bridge.Role{ARN: roleARN("default"), Namespace: "123", ServiceAccount: "007"}
	got := apply(t, files, fluxCluster(cluster.Metadata()))
	deployment := got.fields("Deployment", "sample")
	assert.Equal(t, []any{"123", "007", 3.0}, []any{deployment["metadata.namespace"], deployment["spec.template.spec.serviceAccountName"], deployment["spec.replicas"]})
	assert.Equal(t, roleARN("default"), got.fields("ServiceAccount", "007")[role])
	assert.Equal(t, "sample.example.com", got.fields("Ingress", "sample")["spec.rules.0.host"])
	assert.Contains(t, got.ofKind("Namespace"), "123")

	cluster = sampleCluster("pod-identity")
	cluster.Environment, cluster.BaseDomain = "unheard-of", ""
	got = apply(t, files, fluxCluster(cluster.Metadata()))
	assert.NotContains(t, got.fields("ServiceAccount", "app"), role)
	assert.Empty(t, got.ofKind("Ingress"))
	assert.EqualValues(t, 1, got.fields("Deployment", "sample")["spec.replicas"])

	assert.Empty(t, apply(t, files, fluxCluster(withoutSample("irsa").Metadata())).Objects, "without the role")
	delete(cluster.Repos, "workload")
	assert.Empty(t, apply(t, files, fluxCluster(cluster.Metadata())).Objects, "without the repository")
}

func TestAFolderKeepsItsEngine(t *testing.T) {
	for engine, other := range map[string]string{Flux: ArgoCD, ArgoCD: Flux} {
		dir := t.TempDir()
		_, err := Write(dir, Options{Engine: " " + strings.ToUpper(engine)})
		require.NoError(t, err)
		before := contentOf(t, dir)

		again, err := Write(dir, Options{})
		require.NoError(t, err)
		assert.Equal(t, engine, again.Engine)
		_, err = Write(dir, Options{Engine: other})
		assert.ErrorContains(t, err, "is written for "+engine)
		assert.Equal(t, before, contentOf(t, dir))
	}
}

func TestWhatCannotBeWrittenForFluxIsRefusedWhole(t *testing.T) {
	dir := t.TempDir()
	_, err := Write(dir, Options{Engine: "fluxcd"})
	assert.ErrorContains(t, err, `there is no engine "fluxcd"; did you mean flux?`)
	_, err = Write(dir, Options{Engine: Flux, With: []string{"policy", "kargo", "vcluster"}})
	assert.EqualError(t, err, "--with: the part kargo needs Argo CD, and this repository is for Flux; leave the part out\n"+
		"--with: the part vcluster needs Argo CD, and this repository is for Flux; leave the part out")
	assert.Empty(t, contentOf(t, dir))
}
