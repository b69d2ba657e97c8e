package scaffold

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// argoValues returns the values that Argo CD gives an add-on's first chart, with all the layers applied.
func argoValues(t *testing.T, files tree, metadata bridge.Metadata, name string) map[string]any {
	t.Helper()
	helm, values := chartSource(addonApplications(t, files, metadata)[name]).Helm, map[string]any{}
	for _, file := range helm.ValueFiles {
		maps.Copy(values, leaves(t, string(files[strings.TrimPrefix(file, "$values/")])))
	}
	maps.Copy(values, leaves(t, helm.Values))
	return values
}

func TestClusterAutoscalerIsOfTheClustersVersion(t *testing.T) {
	const name, folder = "cluster-autoscaler", "environments/prod/addons/cluster-autoscaler/"
	argo, flux := builtinTree(t), fluxTree(t)
	for _, files := range []tree{argo, flux} {
		files[folder+"values.yaml"] = []byte("image: {tag: v1.36.0}")
	}
	flux[folder+"kustomization.yaml"] = []byte(`{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component,
configMapGenerator: [{name: cluster-autoscaler-values, behavior: merge, files: [environment.yaml=values.yaml]}]}`)
	for behaviour, c := range map[string]struct{ version, environment, tag string }{
		"the shipped version":                   {"1.36", "dev", "v1.36.1"},
		"the one before":                        {"1.35", "dev", "v1.35.2"},
		"the first with resource.k8s.io/v1":     {"1.34", "dev", "v1.34.5"},
		"the last without it":                   {"1.33", "dev", "v1.33.6"},
		"one that would be another as a number": {"1.30", "dev", "v1.30.7"},
		"one that is newer than the catalog":    {"1.99", "dev", "v1.36.1"},
		"an environment's own tag":              {"1.36", "prod", "v1.36.0"},
	} {
		t.Run(behaviour, func(t *testing.T) {
			cluster := withoutSample("irsa")
			cluster.KubernetesVersion, cluster.Environment = c.version, c.environment
			metadata := published(t, cluster, builtin(t, name))
			assert.Equal(t, c.tag, argoValues(t, argo, metadata, name)["image.tag"], "Argo CD")
			assert.Equal(t, c.tag, apply(t, flux, fluxCluster(metadata)).values(name)["image.tag"], "Flux")
		})
	}
	t.Run("a stack that does not publish the variable", func(t *testing.T) {
		metadata := published(t, withoutSample("irsa"), builtin(t, name))
		delete(metadata.Annotations, "kubernetes_version")
		assert.Equal(t, "v1.36.1", apply(t, flux, fluxCluster(metadata)).values(name)["image.tag"])
	})
}

func TestClusterAutoscalerHasAnImageForTheVersionThatInitWrites(t *testing.T) {
	files := builtinTree(t)
	version, _ := leaves(t, string(files["Pulumi.yaml"]))["config.defaults.value.cluster.version"].(string)
	assert.Contains(t, builtin(t, "cluster-autoscaler").Chart.KubernetesValues, version)
	for version := range builtin(t, "cluster-autoscaler").Chart.KubernetesValues {
		file := "environments/default/addons/cluster-autoscaler/" + kubernetesFile(version)
		assert.Contains(t, leaves(t, string(files[file]))["image.tag"], "v"+version+".")
	}
}

// A pod gets its role as it starts, and a change to its service account restarts nothing.
func TestEachPodWithARoleIsAnnotatedSoThatANewRoleRestartsIt(t *testing.T) {
	files := builtinTree(t)
	for _, identity := range []string{"irsa", "pod-identity"} {
		for _, addon := range sweptAddons() {
			// That chart has no value for its pods' annotations.
			if !addon.HasRole() || addon.Name == "aws-cloudwatch-metrics" {
				continue
			}
			values, pods := argoValues(t, files, published(t, sampleCluster(identity), addon), addon.Name), 0
			for key, value := range values {
				if annotations, ok := strings.CutSuffix(key, "gitops-bridge/role"); ok {
					pods++
					assert.Equal(t, []any{roleARN(addon.Name), identity}, []any{value, values[annotations+"gitops-bridge/identity"]}, addon.Name)
				}
			}
			assert.Equal(t, len(addon.ServiceAccounts), pods, addon.Name)
		}
	}
}

// These are the DaemonSets whose charts do not see to it themselves.
func TestDaemonSetsRunOnTaintedNodesAndNotOnWindowsOrFargate(t *testing.T) {
	const term = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions.0."
	tainted, linux := object{"tolerations.0.operator": "Exists"}, object{"nodeSelector.kubernetes.io/os": "linux"}
	notFargate := object{term + "key": "eks.amazonaws.com/compute-type", term + "operator": "NotIn", term + "values.0": "fargate"}
	files := builtinTree(t)
	for _, c := range []struct {
		addon, prefix string
		needs         []object
	}{
		{"aws-cloudwatch-metrics", "", []object{tainted, linux, notFargate, {"hostNetwork": true}}},
		{"aws-for-fluentbit", "", []object{tainted, linux, notFargate}},
		{"aws-secrets-store-csi-driver-provider", "", []object{tainted}},
		{"secrets-store-csi-driver", "linux.", []object{notFargate}},
		{"gpu-operator", "node-feature-discovery.worker.", []object{tainted, linux, notFargate}},
		{"gpu-operator", "daemonsets.", []object{tainted}},
		{"kube-prometheus-stack", "prometheus-node-exporter.", []object{tainted}},
	} {
		values := argoValues(t, files, published(t, sampleCluster("irsa"), builtin(t, c.addon)), c.addon)
		for _, need := range c.needs {
			for key, want := range need {
				assert.Equal(t, want, values[c.prefix+key], "%s: %s", c.addon, c.prefix+key)
			}
		}
	}
}

func TestNoServerTakesThePortOfFargatesKubelet(t *testing.T) {
	files := builtinTree(t)
	for name, key := range map[string]string{
		"metrics-server": "containerPort", "cert-manager": "webhook.securePort",
		"external-secrets": "webhook.port", "kube-prometheus-stack": "prometheusOperator.tls.internalPort",
	} {
		values := argoValues(t, files, published(t, sampleCluster("irsa"), builtin(t, name)), name)
		assert.NotContains(t, []any{nil, 10250.0}, values[key], name)
	}
}
