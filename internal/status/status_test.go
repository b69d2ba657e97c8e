package status_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/kubetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/status"
)

type object = map[string]any

// stack builds a state as `pulumi stack export --show-secrets` prints it.
type stack struct {
	*testing.T
	server    *kubetest.Server
	resources []object
}

func (s *stack) secret(value any) object {
	plain, err := json.Marshal(value)
	require.NoError(s, err)
	return object{"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": string(plain)}
}

// publish applies a manifest, and records it as written to the named cluster. All clusters are the one server.
func (s *stack) publish(cluster, component, manifest string) {
	require.NoError(s, s.server.Apply(s.Context(), manifest))
	config, err := clientcmd.Load([]byte(s.server.KubeconfigText))
	require.NoError(s, err)
	config.Contexts[cluster], config.CurrentContext = config.Contexts[config.CurrentContext], cluster
	kubeconfig, err := clientcmd.Write(*config)
	require.NoError(s, err)
	var inputs object
	require.NoError(s, yaml.Unmarshal([]byte(manifest), &inputs))
	if inputs["stringData"] != nil {
		inputs["stringData"] = s.secret(inputs["stringData"])
	}
	kind := "kubernetes:core/v1:" + inputs["kind"].(string)
	name := fmt.Sprint("object-", len(s.resources))
	parent := "urn:pulumi:dev::shop::gitops-bridge:index:" + component
	written := s.secret([]object{{"type": kind, "name": name, "provider": cluster, "inputs": inputs}})
	s.resources = append(s.resources,
		object{"urn": cluster, "id": "1", "type": "pulumi:providers:kubernetes", "inputs": object{"kubeconfig": s.secret(string(kubeconfig))}},
		object{"urn": parent + "::" + name, "type": "gitops-bridge:index:" + component, "outputs": object{"written": written}},
		object{"urn": parent + "$" + kind + "::" + name, "type": kind, "parent": parent + "::" + name, "provider": cluster + "::1", "inputs": inputs})
}

func (s *stack) kubectl(args string) {
	_, err := s.server.Kubectl(s.Context(), strings.Fields(args)...)
	require.NoError(s, err)
}

func (s *stack) read() *status.Report {
	state, err := json.Marshal(object{"deployment": object{"resources": s.resources}})
	require.NoError(s, err)
	report, err := status.Read(s.Context(), state)
	require.NoError(s, err)
	printed, err := json.Marshal(report)
	require.NoError(s, err)
	assert.NotContains(s, string(printed), "hunter")
	return report
}

// define adds a kind whose status can be written with the rest.
func (s *stack) define(group, version, kind string) {
	plural := strings.ToLower(kind) + "s"
	require.NoError(s, s.server.Apply(s.Context(), fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions:
    - {name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, plural, group, kind, version)))
	s.kubectl("wait --for=condition=Established crd/" + plural + "." + group)
}

func (s *stack) create(apiVersion, kind, name, rest string) {
	require.NoError(s, s.server.Apply(s.Context(), "apiVersion: "+apiVersion+"\nkind: "+kind+"\nmetadata: {name: "+name+", namespace: default}\n"+rest))
}

const metadata = `
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-metadata, namespace: kube-public}
data: {cluster_name: shop}`

func TestOnARealAPIServer(t *testing.T) {
	server := kubetest.Start(t)

	t.Run("an Argo CD spoke", func(t *testing.T) {
		s := &stack{T: t, server: server}
		s.publish("shop", "Metadata", metadata)
		s.publish("hub", "ClusterSecret", `
apiVersion: v1
kind: Secret
metadata:
  name: shop
  namespace: default
  labels: {argocd.argoproj.io/secret-type: cluster, enable_keda: "true"}
  annotations: {addons_repo_url: "https://example.com/a.git", addons_repo_revision: v1.0.0}
stringData: {name: shop, server: "https://shop.example.com", config: '{"x":"hunter1"}'}`)
		clean := s.read()
		assert.False(t, clean.Drifted)
		assert.Equal(t, status.Object{Cluster: "hub", Kind: "Secret", Namespace: "default", Name: "shop", Keys: 7, Drift: []status.Drift{}}, clean.Objects[0])
		assert.Equal(t, []string{"applications.argoproj.io on cluster hub, which does not have that kind"}, clean.NotChecked)

		const argo = "argoproj.io/v1alpha1"
		s.define("argoproj.io", "v1alpha1", "Application")
		s.create(argo, "Application", "by-server", "spec: {destination: {server: 'https://shop.example.com/'}}\nstatus: {sync: {status: Synced}, health: {status: Healthy}}")
		s.create(argo, "Application", "by-name", "spec: {destination: {name: shop}}\nstatus: {conditions: [{type: ComparisonError, message: 'no https://me:hunter2@example.com'}]}")
		s.create(argo, "Application", "the-hubs", "spec: {destination: {server: 'https://kubernetes.default.svc'}}")
		s.kubectl("label secret shop enable_keda- enable_velero=true --field-manager=alice")
		s.kubectl("annotate secret shop --overwrite addons_repo_revision=main addons_repo_url=https://hunter3@example.com/a.git note=hunter4 argocd.argoproj.io/refresh=now --field-manager=bob")
		s.kubectl(`patch secret shop --patch={"stringData":{"config":"hunter5"}} --field-manager=carol`)
		s.kubectl("delete configmap cluster-metadata --namespace=kube-public")

		report := s.read()
		assert.True(t, report.Drifted)
		assert.True(t, report.Objects[1].Missing)
		var drifts []string
		for _, d := range report.Objects[0].Drift {
			line := []string{d.Change, d.Section, d.Key, d.Published, d.Live}
			for _, w := range d.By {
				assert.NotZero(t, w.Time)
				line = append(line, w.Manager)
			}
			drifts = append(drifts, strings.Join(line, "|"))
		}
		assert.Equal(t, []string{
			"removed|labels|enable_keda|true|",
			"added|labels|enable_velero||true|alice",
			"changed|annotations|addons_repo_revision|v1.0.0|main|bob",
			"changed|annotations|addons_repo_url|https://example.com/a.git|https://[secret]@example.com/a.git|bob",
			"added|annotations|note||[secret]|bob",
			"changed|data|config|[secret]|[secret]|carol",
		}, drifts)
		assert.Equal(t, []status.Application{
			{Kind: "Application", Namespace: "default", Name: "by-name", Sync: "Unknown", Health: "Unknown", Message: "no https://[secret]@example.com"},
			{Kind: "Application", Namespace: "default", Name: "by-server", Sync: "Synced", Health: "Healthy"},
		}, report.Applications)

		// Adopted, it may keep Terraform's flags that are off, but one that is on is still drift.
		s.kubectl("label secret shop enable_vpa=false")
		assert.Len(t, s.read().Objects[0].Drift, len(drifts)+1)
		s.resources[len(s.resources)-1]["type"] = "kubernetes:core/v1:SecretPatch"
		assert.Equal(t, report.Objects[0], s.read().Objects[0])

		// A refresh copies the edits into the state, and drops the ConfigMap.
		refreshed := s.resources[len(s.resources)-1]["inputs"].(object)
		refreshed["stringData"] = s.secret(object{"config": "hunter5"})
		refreshed["metadata"].(object)["labels"] = object{}
		s.resources = slices.Delete(s.resources, 2, 3)
		assert.Equal(t, report, s.read())

		// A caller's transform adds a label, which only the inputs have.
		refreshed["metadata"].(object)["labels"] = object{"enable_velero": "true"}
		assert.Len(t, s.read().Objects[0].Drift, len(drifts)-1)

		// It also changes a value that the component had set. That is drift only while someone else wrote it.
		refreshed["metadata"].(object)["annotations"] = object{"addons_repo_revision": "v2"}
		s.kubectl("annotate secret shop --overwrite addons_repo_revision=v2 --field-manager=bob")
		assert.Len(t, s.read().Objects[0].Drift, len(drifts)-1)
		s.kubectl("annotate secret shop addons_repo_revision-")
		s.kubectl("annotate secret shop addons_repo_revision=v2 --field-manager=pulumi-kubernetes-0a1b2c3d")
		assert.Len(t, s.read().Objects[0].Drift, len(drifts)-2)
	})

	t.Run("Flux", func(t *testing.T) {
		s := &stack{T: t, server: server}
		const kustomize, helm = "kustomize.toolkit.fluxcd.io/v1", "helm.toolkit.fluxcd.io/v2"
		s.define("kustomize.toolkit.fluxcd.io", "v1", "Kustomization")
		s.define("helm.toolkit.fluxcd.io", "v2", "HelmRelease")
		s.create(kustomize, "Kustomization", "ready", "status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}")
		s.create(kustomize, "Kustomization", "stale", "status: {observedGeneration: 0, conditions: [{type: Ready, status: 'True'}]}")
		s.create(helm, "HelmRelease", "failed", "status: {conditions: [{type: Ready, status: 'False', message: install failed}]}")
		s.create(helm, "HelmRelease", "shops", "spec: {suspend: true, kubeConfig: {configMapRef: {name: shop-kubeconfig}}}")
		s.create(helm, "HelmRelease", "others", "spec: {kubeConfig: {configMapRef: {name: other-kubeconfig}}}")
		states := func() (all []string) {
			for _, a := range s.read().Applications {
				all = append(all, strings.TrimSpace(strings.Join([]string{a.Name, a.Sync, a.Health, a.Message}, " ")))
			}
			return all
		}
		s.publish("hub", "FluxSpoke", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop-kubeconfig, namespace: default}")
		s.publish("hub", "FluxSpoke", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cluster-metadata.shop, namespace: default}")
		s.create(kustomize, "Kustomization", "root", "spec: {postBuild: {substituteFrom: [{name: cluster-metadata.shop}]}}")
		assert.Equal(t, []string{"shops Unknown Suspended", "root Unknown Unknown"}, states())
		s.kubectl("delete kustomization root")

		s.resources = nil
		s.publish("shop", "Metadata", metadata)
		assert.Equal(t, []string{"failed OutOfSync Degraded install failed", "ready Synced Healthy", "stale OutOfSync Progressing"}, states())
	})
}

func TestAStateThatTellsNothingIsAnError(t *testing.T) {
	const child = `{"type":"gitops-bridge:index:Metadata","outputs":{"written":[{"name":"c","type":"kubernetes:core/v1:ConfigMap","provider":"k","inputs":{}}]}}`
	for state, want := range map[string]string{
		`{"deployment":{}}`: "has published nothing yet",
		`hunter2`:           "did not print a stack's state",
		`{"deployment":{"resources":[` + child + `]}}`: "does not say what was written to c, or where",
		`{"deployment":{"resources":[{"urn":"k","id":"1","type":"pulumi:providers:kubernetes","inputs":{"kubeconfig":"hunter2"}},` + child + `]}}`: "cannot be used from here",
	} {
		_, err := status.Read(t.Context(), []byte(state))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
