package catalog_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func TestBadSettingsNameThePathAndTheWayOut(t *testing.T) {
	for _, test := range []struct{ settings, path, message string }{
		{"karpentr: true", "karpentr", "no such add-on; did you mean karpenter?"},
		{"karpentr: false", "karpentr", "did you mean karpenter?"},
		{"enable_cert_manger: true", "enable_cert_manger", "did you mean cert-manager?"},
		{"cert_manager: true", "cert_manager", "did you mean cert-manager?"},
		{"ebs-csi-driver: true", "ebs-csi-driver", "did you mean aws-ebs-csi-driver?"},
		{"istio: true", "istio", "`gitops-bridge addons` lists them"},
		{"keda: 1", "keda", "1 is not true, false or an object of options"},
		{"keda: maybe", "keda", "is not true, false"},
		{"keda: ''", "keda", "is not true, false"},
		{"keda: [true]", "keda", "is not true, false"},
		{`keda: '{"namespace": '`, "keda", "is not true, false"},
		{"keda: {enabled: false}", "keda.enabled", "set the add-on itself to true or false"},
		{"keda: {namespce: a}", "keda.namespce", "did you mean namespace?"},
		{"keda: {namespace: Keda}", "keda.namespace", "is not a namespace's name"},
		{"keda: {namespace: ''}", "keda.namespace", "is empty"},
		{"keda: {namespace: [a]}", "keda.namespace", "is not a single value"},
		{"argocd: {namespace: cd}", "argocd.namespace", "set gitops.namespace"},
		{"fargate-fluentbit: {namespace: a}", "fargate-fluentbit.namespace", "works only in aws-observability"},
		{"external-dns: true", "external-dns.zones", `is required (Route 53 zones that it may change); for example: [{"domain":"example.com"`},
		{"external-dns: {zones: []}", "external-dns.zones", "is required"},
		{"external-dns: {zones: [Z1]}", "external-dns.zones[0]", "is not an object"},
		{"external-dns: {zones: [{domain: a.com}]}", "external-dns.zones[0].id", "is required"},
		{"external-dns: {zones: [{id: '*', domain: a.com}]}", "external-dns.zones[0].id", "is not the ID of a hosted zone"},
		{"external-dns: {zones: [{id: Z1, domain: 'https://a.com'}]}", "external-dns.zones[0].domain", "is not a domain name"},
		{"external-dns: {zones: [{id: Z1, domain: a.com}], policy: all}", "external-dns.policy", "use one of upsert-only, sync, create-only"},
		{"velero: true", "velero.bucket", "is required"},
		{"velero: {bucket: 'arn:aws:s3:::backups'}", "velero.bucket", "not its ARN"},
		{"velero: {bucket: backups, prefix: '*'}", "velero.prefix", "is not a folder's name"},
		{"velero: {bucket: backups, prefix: 1.10}", "velero.prefix", "put it in quotes"},
		{"aws-for-fluentbit: {retentionDays: 2}", "aws-for-fluentbit.retentionDays", "use one of 1, 3, 5"},
		{"karpenter: {policyArns: [ReadOnlyAccess]}", "karpenter.policyArns[0]", "is not the ARN of a managed policy"},
		{"karpenter: {policyArns: ['arn:aws-cn:iam::aws:policy/A']}", "karpenter.policyArns[0]", "is in partition aws-cn, but the cluster is in aws"},
		{"aws-ebs-csi-driver: {kmsKeyArns: ['arn:aws:kms:us-west-2:123456789012:alias/a']}", "aws-ebs-csi-driver.kmsKeyArns[0]", "does not match"},
		{"{crossplane: true, aws-crossplane-provider: true}", "aws-crossplane-provider.policyArns", "is required"},
		{"{kargo: true, cert-manager: false}", "kargo", "needs the add-on cert-manager"},
		{"{argocd: true, aws-argocd: true}", "aws-argocd", "cannot be on together with argocd"},
		{"{ack-s3: true, ack-sfn: {serviceAccount: ack-s3}}", "ack-sfn.serviceAccount", "ack-system/ack-s3 already belongs to ack-s3"},
	} {
		t.Run(test.settings, func(t *testing.T) {
			_, problems := catalog.Builtin().Select(settingsOf(t, test.settings), catalog.Scope{Partition: "aws"})
			require.Len(t, problems, 1)
			assert.Equal(t, test.path, problems[0].Path)
			assert.Contains(t, problems[0].Message, test.message)
		})
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, problems := catalog.Builtin().Select(settingsOf(t, "{velero: {prefx: a}, karpentr: true, keda: 3, kargo: true}"), catalog.Scope{})
	var paths []string
	for _, problem := range problems {
		paths = append(paths, problem.Path)
	}
	assert.ElementsMatch(t, []string{"karpentr", "keda", "velero.prefx", "velero.bucket", "kargo"}, paths)
}

func TestOptionsThatIAMWouldRefuseAreRefusedFirst(t *testing.T) {
	var secrets, policies []string
	for i := range 200 {
		secrets = append(secrets, fmt.Sprintf("arn:aws:secretsmanager:us-west-2:123456789012:secret:app-%d", i))
		policies = append(policies, fmt.Sprintf("arn:aws:iam::123456789012:policy/app-%d", i))
	}
	_, problems := catalog.Builtin().Select(catalog.Settings{
		"external-secrets": catalog.With(catalog.Options{"secretArns": secrets, "policyArns": policies[:11]}),
	}, catalog.Scope{})
	require.Len(t, problems, 2)
	assert.Contains(t, problems[0].Message, "IAM takes 10240")
	assert.Contains(t, problems[1].Message, "lists 11 policies, and a role takes 10")
}

func TestOrdinarySpellingsMeanTheSame(t *testing.T) {
	const dns = "external-dns: {zones: [{id: Z1, domain: a.com}]}"
	for _, test := range []struct{ typed, clean string }{
		{"keda: 'True'", "keda: true"},
		{"keda: ' FALSE '", "keda: false"},
		{"keda: {}", "keda: true"},
		{"keda: {namespace: null}", "keda: true"},
		{"keda: null", "{}"},
		{"keda: {namespace: 42}", "keda: {namespace: '42'}"},
		{`keda: '{"namespace": "a"}'`, "keda: {namespace: a}"},
		{"karpenter: {tagSubnets: 'False'}", "karpenter: {tagSubnets: false}"},
		{"aws-for-fluentbit: {retentionDays: '3'}", "aws-for-fluentbit: {retentionDays: 3}"},
		{"ingress-nginx: {serviceType: clusterip}", "ingress-nginx: {serviceType: ClusterIP}"},
		{"velero: {bucket: 's3://backups/', prefix: /a/b/}", "velero: {bucket: backups, prefix: a/b}"},
		{"external-dns: {zones: [{id: /hostedzone/Z1, domain: A.com.}]}", dns},
		{"external-dns: {zones: {id: Z1, domain: a.com}}", dns},
		{"external-dns: {zones: [{id: Z1, domain: a.com}, {id: Z1, domain: a.com}]}", dns},
		{`external-dns: {zones: '[{"id": "Z1", "domain": "a.com"}]'}`, dns},
	} {
		t.Run(test.typed, func(t *testing.T) {
			assert.Equal(t, mustSelect(t, settingsOf(t, test.clean)), mustSelect(t, settingsOf(t, test.typed)))
		})
	}
}

func TestGoValuesMeanTheSameAsTheirJSON(t *testing.T) {
	type zone struct {
		ID     string `json:"id"`
		Domain string `json:"domain"`
	}
	settings := catalog.Settings{
		"keda":              catalog.On(),
		"vpa":               catalog.Off(),
		"kyverno":           catalog.With(nil),
		"aws-for-fluentbit": catalog.With(catalog.Options{"retentionDays": 7}),
		"external-dns":      catalog.With(catalog.Options{"zones": []zone{{"Z1", "a.com"}}}),
	}
	text, err := json.Marshal(settings)
	require.NoError(t, err)
	assert.JSONEq(t, `{"keda": true, "vpa": false, "kyverno": true, "aws-for-fluentbit": {"retentionDays": 7},
		"external-dns": {"zones": [{"id": "Z1", "domain": "a.com"}]}}`, string(text))
	assert.Equal(t, mustSelect(t, settings), mustSelect(t, settingsOf(t, string(text))))
}

func TestOnlyTheClusterAutoscalerResizesNodeGroups(t *testing.T) {
	settings := catalog.Builtin().Examples("aws")
	assert.True(t, mustSelect(t, settings).ResizesNodeGroups())
	settings["cluster-autoscaler"] = catalog.Off()
	assert.False(t, mustSelect(t, settings).ResizesNodeGroups())
}

func TestOwnEntriesCannotOverwriteEachOthersKeys(t *testing.T) {
	own, err := catalog.Builtin().With(folders(map[string]string{"mine/addon.yaml": "{summary: Mine, namespace: mine, prefix: keda}"}))
	require.NoError(t, err)
	_, problems := own.Select(catalog.Settings{"mine": catalog.On(), "keda": catalog.On()}, catalog.Scope{})
	assert.ErrorContains(t, problems.Err(), "mine: publishes keda_namespace, and so does keda")
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"velero": {"bucket": "backups", "prefix": 7}, "keda": "True"}`)
	f.Add(`{"external-dns": "{\"zones\": [{\"id\": \"Z1\", \"domain\": \"a.com\"}]}"}`)
	f.Add(`{"external-secrets": {"secretArns": "arn:aws:secretsmanager:*:*:secret:${cluster}"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var settings catalog.Settings
		if json.Unmarshal([]byte(text), &settings) != nil {
			return
		}
		if selection, problems := catalog.Builtin().Select(settings, catalog.Scope{}); len(problems) == 0 {
			assert.Len(t, annotationsOf(t, selection), len(selection.AnnotationKeys()))
		}
	})
}
