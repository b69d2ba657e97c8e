package scaffold

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

func TestFlaggersCanaryIsTheSampleUnderItsOwnLabel(t *testing.T) {
	dir := t.TempDir()
	_, err := Write(dir, Options{With: []string{"flagger"}})
	require.ErrorContains(t, err, "the part flagger needs Flux")
	_, err = Write(dir, Options{Engine: Flux, Addons: []string{"metrics-server"}, With: []string{"flagger"}})
	require.NoError(t, err)
	files := contentOf(t, dir)

	const name, label, pod = "canary-sample", "app.kubernetes.io/name", "spec.template.spec."
	for environment, domain := range map[string]string{"prod": "example.com", "unheard-of": ""} {
		base := sampleCluster("irsa")
		base.Environment, base.BaseDomain = environment, domain
		base.Roles["default"] = bridge.Role{ARN: roleARN("default"), Namespace: "123", ServiceAccount: "007"}
		cluster := fluxCluster(published(t, base, builtin(t, "flagger")))
		assert.Empty(t, apply(t, files, cluster).ofKind("Canary"), "without the label")
		cluster.Labels["enable_flagger_sample"] = "true"
		got := apply(t, files, cluster)

		sample, target, canary := got.fields("Deployment", "sample"), got.fields("Deployment", name), got.fields("Canary", name)
		for _, path := range []string{"metadata.namespace", pod + "serviceAccountName", pod + "containers.0.image"} {
			assert.Equal(t, sample[path], target[path], path)
		}
		assert.Equal(t, []any{name, name, nil}, []any{target["spec.selector.matchLabels."+label], target["spec.template.metadata.labels."+label], target["spec.replicas"]})
		assert.Equal(t, []any{name, name, name},
			[]any{canary["spec.targetRef.name"], canary["spec.autoscalerRef.name"], got.fields("HorizontalPodAutoscaler", name)["spec.scaleTargetRef.name"]})
		assert.Equal(t, "http://canary-sample-canary.123/status/200", canary["spec.analysis.webhooks.0.url"])
		assert.Len(t, got.ofKind("Service"), 1, "Flagger makes its own")
		assert.Len(t, got.ofKind("ServiceAccount"), 1)
		assert.Equal(t, "kubernetes", got.values("flagger")["meshProvider"])
		if domain == "" {
			assert.Empty(t, got.ofKind("Ingress"))
			continue
		}
		ingress := got.fields("Ingress", name)
		assert.Equal(t, []any{name + "." + domain, name}, []any{ingress["spec.rules.0.host"], ingress["spec.rules.0.http.paths.0.backend.service.name"]})
		assert.Equal(t, name+"-primary", got.fields("PodDisruptionBudget", name)["spec.selector.matchLabels."+label])
	}
}
