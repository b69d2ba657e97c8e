package catalog_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func TestPublishedMetadata(t *testing.T) {
	selection := mustSelect(t, settingsOf(t, `
karpenter: {namespace: kube-system, serviceAccount: nodes}
external-dns: {zones: [{id: Z1, domain: a.com}, {id: Z2, domain: b.com}]}
velero: {bucket: backups}
crossplane: {namespace: infra}
crossplane-helm-provider: true
keda: false
`))
	assert.Equal(t, map[string]string{
		"enable_karpenter": "true", "enable_external_dns": "true", "enable_velero": "true",
		"enable_crossplane": "true", "enable_crossplane_helm_provider": "true", "enable_keda": "false",
	}, selection.Labels())
	assert.Equal(t, map[string]string{
		"crossplane_namespace":                 "infra",
		"crossplane_helm_provider_namespace":   "infra",
		"external_dns_domain_filters":          `["a.com","b.com"]`,
		"external_dns_iam_role_arn":            "role-external-dns",
		"external_dns_namespace":               "external-dns",
		"external_dns_policy":                  "upsert-only",
		"external_dns_service_account":         "external-dns-sa",
		"external_dns_zone_ids":                `["Z1","Z2"]`,
		"karpenter_iam_role_arn":               "role-karpenter",
		"karpenter_namespace":                  "kube-system",
		"karpenter_node_iam_role_name":         "node-karpenter",
		"karpenter_node_instance_profile_name": "profile-karpenter",
		"karpenter_service_account":            "nodes",
		"karpenter_sqs_queue_name":             "queue-karpenter",
		"karpenter_sqs_queue_url":              "url-karpenter",
		"velero_backup_s3_bucket_name":         "backups",
		"velero_backup_s3_bucket_prefix":       "prod",
		"velero_iam_role_arn":                  "role-velero",
		"velero_namespace":                     "velero",
		"velero_service_account":               "velero-server",
	}, annotationsOf(t, selection))
}

func TestArgoCDFollowsTheEnginesNamespaceAndDoesNotPublishIt(t *testing.T) {
	selection, problems := catalog.Builtin().Select(catalog.Settings{"aws-argocd": catalog.On()}, catalog.Scope{EngineNamespace: "cd"})
	require.Empty(t, problems)
	assert.Equal(t, "cd", selection.Enabled[0].Namespace)
	assert.Equal(t, []string{"argocd-application-controller", "argocd-server", "argocd-applicationset-controller"}, selection.Enabled[0].ServiceAccounts)
	assert.NotContains(t, annotationsOf(t, selection), "argocd_namespace")
}

func TestTheKeysListedAreTheKeysPublished(t *testing.T) {
	for _, addon := range catalog.Builtin().Addons() {
		selection := mustSelect(t, everyOption(addon))
		owners := selection.AnnotationKeys()
		assert.ElementsMatch(t, slices.Collect(maps.Keys(owners)), slices.Collect(maps.Keys(annotationsOf(t, selection))), addon.Name)
		maps.DeleteFunc(owners, func(_, owner string) bool { return owner != addon.Name })
		assert.ElementsMatch(t, addon.Annotations(), slices.Collect(maps.Keys(owners)), addon.Name)
	}
}

func TestNothingIsPublishedEmpty(t *testing.T) {
	selection := mustSelect(t, catalog.Settings{"karpenter": catalog.On()})
	facts := factsFor(selection)
	created := facts.Created["karpenter"]
	created.RoleARN = ""
	facts.Created["karpenter"] = created
	_, err := selection.Annotations(facts)
	assert.EqualError(t, err, "add-on karpenter: there is no value for karpenter_iam_role_arn")
}
