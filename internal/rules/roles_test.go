package rules_test

import (
	"strings"
	"testing"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
)

const arn = "{{.metadata.annotations.default_iam_role_arn}}"

// accountSources gives, for each way in which an Application can have a service account, one of that name with the role.
func accountSources(name string) map[string]scenario {
	manifest := "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: " + name + "\n  annotations: {eks.amazonaws.com/role-arn: '" + roleARN + "'}\n"
	annotation := "annotations: {eks.amazonaws.com/role-arn: '" + arn + "'}"
	return map[string]scenario{
		"values":       {set: set{source: inline("serviceAccount:\n  name: " + name + "\n  " + annotation)}},
		"deep values":  {set: set{source: inline("serviceAccount:\n  server:\n    name: " + name + "\n    " + annotation)}},
		"flat values":  {set: set{source: inline("serviceAccountName: " + name + "\nserviceAccountA" + annotation[1:])}},
		"valuesObject": {set: set{source: chart("valuesObject:\n  serviceAccount:\n    name: " + name + "\n    " + annotation)}},
		"parameters": {set: set{source: chart(`parameters:
  - {name: serviceAccount.name, value: ` + name + `}
  - {name: 'serviceAccount.annotations.eks\.amazonaws\.com/role-arn', value: '` + arn + `'}`)}},
		"the last value file": {
			set:   set{source: chart("valueFiles: [$values/a/values.yaml, $values/b/values.yaml]\nvalues: |\n  serviceAccount:\n    " + annotation)},
			files: files{"a/values.yaml": "serviceAccount: {name: overridden}", "b/values.yaml": "serviceAccount:\n  name: " + name},
		},
		"a local chart's own values": {
			set: set{source: folder("charts/web", "helm:\n  values: |\n    serviceAccount:\n      "+annotation)},
			files: files{
				"charts/web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "charts/web/values.yaml": "serviceAccount:\n  name: " + name,
				"charts/web/templates/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {{ toJson .Values.serviceAccount }}",
			},
		},
		"Kustomize, with the Application's patch": {
			set: set{source: folder("web", `kustomize:
  patches:
    - target: {kind: ServiceAccount}
      patch: '- {op: replace, path: /metadata/name, value: `+name+`}'`)},
			files: files{"web/kustomization.yaml": "resources: [account.yaml]", "web/account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: unpatched\n  annotations: {eks.amazonaws.com/role-arn: '" + roleARN + "'}"},
		},
		"plain manifests": {set: set{source: folder("web", "")}, files: files{"web/account.yaml": manifest}},
	}
}

func TestTheServiceAccountThatARoleTrustsPasses(t *testing.T) { run(t, accountSources("app")) }

func TestAnotherServiceAccountIsFoundWhereverItIsWritten(t *testing.T) {
	scenarios := accountSources("other")
	for name, s := range scenarios {
		s.want = []found{{finding.Error, "service-account", "shop/other asks for a role, but the role default_iam_role_arn trusts only shop/app", ""}}
		if name == "the last value file" {
			s.want[0].at = "name: other"
		}
		scenarios[name] = s
	}
	run(t, scenarios)
}

func TestAnIRSAAnnotationUnderPodIdentityIsFoundWhereverItIsWritten(t *testing.T) {
	scenarios := accountSources("app")
	for name, s := range scenarios {
		s.clusters, s.want = on(podIdentity), []found{{finding.Error, "irsa-under-pod-identity", "shop/app has the annotation", ""}}
		scenarios[name] = s
	}
	run(t, scenarios)
}

func TestARoleThatNothingGetsIsFound(t *testing.T) {
	karpenter := func(namespace, values string) set {
		return set{generator: selecting("enable_karpenter"), namespace: namespace, source: inline(values)}
	}
	withPods := func(runAs string, want ...found) scenario {
		s := accountSources("app")["plain manifests"]
		s.files["web/pods.yaml"], s.want = strings.Replace(deployment, "containers", runAs+"containers", 1), want
		return s
	}
	const annotation = "annotations: {eks.amazonaws.com/role-arn: '{{.metadata.annotations.karpenter_iam_role_arn}}'}"
	run(t, map[string]scenario{
		"the right name under Pod Identity": {set: karpenter("karpenter", "serviceAccount: {name: karpenter}"), clusters: on(withKarpenter, podIdentity)},
		"a wrong name under Pod Identity": {
			set: karpenter("karpenter", "serviceAccount: {name: karpenter-sa}"), clusters: on(withKarpenter, podIdentity),
			want: []found{{finding.Error, "service-account", "karpenter/karpenter-sa gets no role", "values:"}},
		},
		"a wrong namespace under Pod Identity": {
			set: karpenter("kube-system", "replicas: 1"), clusters: on(withKarpenter, podIdentity),
			want: []found{{finding.Error, "service-account", "change them under addons.karpenter", ""}},
		},
		"a wrong namespace under IRSA": {
			set: karpenter("kube-system", "serviceAccount: {"+annotation+"}"), clusters: on(withKarpenter),
			want: []found{{finding.Error, "service-account", "trusts only karpenter/karpenter", ""}},
		},
		"no annotation under IRSA": {
			set: karpenter("karpenter", "serviceAccount: {name: karpenter}"), clusters: on(withKarpenter),
			want: []found{{finding.Warning, "service-account", "has no annotation", ""}},
		},
		"a name that the chart chooses is not passed": {
			set: karpenter("karpenter", "serviceAccount: {"+annotation+"}"), clusters: on(withKarpenter),
			want: []found{{finding.NotChecked, "service-account", "the chart chooses", ""}},
		},
		"nor is it under Pod Identity": {
			set: karpenter("karpenter", "replicas: 1"), clusters: on(withKarpenter, podIdentity),
			want: []found{{finding.NotChecked, "service-account", "name no service account", ""}},
		},
		"a role from elsewhere is not compared with a stand-in": {
			set: karpenter("karpenter", "serviceAccount: {name: karpenter, annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::210987654321:role/real'}}"), clusters: on(withKarpenter, madeUpAccount),
			want: []found{{finding.NotChecked, "service-account", "does not come from the bridge", ""}},
		},
		"a wrong name that no value file could put right": {
			set:      set{generator: selecting("enable_karpenter"), namespace: "karpenter", source: chart("valueFiles: [in-chart.yaml]\nvalues: 'serviceAccount: {name: other}'")},
			clusters: on(withKarpenter, podIdentity),
			want:     []found{{finding.Error, "service-account", "karpenter/other gets no role", ""}, {finding.NotChecked, "chart", "--fetch", ""}},
		},
		"pods that run as the account":        withPods("serviceAccountName: app, "),
		"pods that do not run as the account": withPods("", found{finding.Warning, "service-account", "no pod runs as the service account shop/app", "apiVersion"}),
		"an annotation that a later layer removes": {
			set:      set{source: chart("valueFiles: [$values/a/values.yaml]\nvalues: 'serviceAccount: {name: app, annotations: null}'")},
			files:    files{"a/values.yaml": "serviceAccount: {annotations: {eks.amazonaws.com/role-arn: x}}"},
			clusters: on(podIdentity),
		},
	})
}
