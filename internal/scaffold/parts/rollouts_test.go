package parts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

func TestTheCanaryIsTheSampleUnderItsOwnLabel(t *testing.T) {
	r := partstest.Write(t, awkward, "rollouts")
	cluster := r.Plan(t, "dev")
	cluster.Annotations["base_domain"] = "example.com"
	for _, environment := range []string{"dev", "prod", "unheard-of"} {
		cluster.Labels["environment"] = environment
		objects := r.Objects(t, cluster)
		sample, canary := objects.Get(t, "Deployment", "shop", "sample"), objects.Get(t, "Rollout", "shop", "canary-sample")
		for _, path := range []string{"spec.template.spec", "spec.replicas"} {
			assert.Equal(t, partstest.Field[any](t, sample, path), partstest.Field[any](t, canary, path), path)
		}
		account := objects.Get(t, "ServiceAccount", "shop", partstest.Field[string](t, canary, "spec.template.spec.serviceAccountName"))
		assert.Equal(t, cluster.Annotations["default_iam_role_arn"], account.GetAnnotations()["eks.amazonaws.com/role-arn"])
		assert.Equal(t, "canary-sample.example.com", partstest.Field[string](t, objects.Get(t, "Ingress", "shop", "canary-sample"), "spec.rules.*.host"))

		pods := partstest.Field[object](t, canary, "spec.template.metadata.labels")
		require.NotEqual(t, partstest.Field[object](t, sample, "spec.template.metadata.labels"), pods)
		assert.Equal(t, pods, partstest.Field[object](t, canary, "spec.selector.matchLabels"))
		next := partstest.Field[string](t, canary, "spec.strategy.canary.canaryService")
		for _, service := range []string{"canary-sample", next} {
			assert.Equal(t, pods, partstest.Field[object](t, objects.Get(t, "Service", "shop", service), "spec.selector"))
		}
		assert.Contains(t, partstest.Field[string](t, objects.OfKind("AnalysisTemplate")[0], "spec.metrics.*.provider.web.url"), "//"+next+".")
	}

	delete(cluster.Annotations, "base_domain")
	assert.Empty(t, r.Objects(t, cluster).OfKind("Ingress"))
	delete(cluster.Annotations, "default_iam_role_arn")
	assert.Empty(t, r.Applications(t, cluster))
}
