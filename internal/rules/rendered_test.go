package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/rules"
)

// These tests go from files to findings, to hold the rules about objects to what the engine really builds.

func TestWhatArgoCDWouldRefuseIsFoundInFiles(t *testing.T) {
	stack := func() change { return built(inventory.Infrastructure{}) }
	edited := func(from, to string, more ...string) files {
		return files{setFile: strings.Join(append(more, strings.Replace(set{}.String(), from, to, 1)), "\n---\n")}
	}
	inProject := func(name, namespaces string) files {
		return edited("project: default", "project: sales", object("argoproj.io/v1alpha1 AppProject "+name,
			"spec: {sourceRepos: ['https://*.example.com', '"+repoURL+"'], destinations: [{server: '*', namespace: '"+namespaces+"'}]}"))
	}
	run(t, map[string]scenario{
		"a name beside a server": {
			files: edited("destination:", "destination:\n        name: dev"), want: []found{{finding.Error, "invalid-application", "both name and server", "namespace: 'shop'"}},
		},
		"a project that is kept elsewhere": {files: edited("project: default", "project: sales")},
		"one that allows by patterns":      {files: inProject("sales", "sh*"), clusters: on(stack())},
		"one that forbids the namespace": {
			files: inProject("argocd/sales", "billing"), want: []found{{finding.Error, "app-project", `sales does not allow the namespace "shop"`, "namespace: 'shop'"}},
		},
		"one in the team's namespace": {files: inProject("team/sales", "*"), want: []found{{finding.Error, "unwatched-namespace", "namespace team", "AppProject"}}},
		"a set in the team's namespace": {
			files: edited("{name: web}", "{name: web, namespace: team}"), clusters: on(stack()), want: anError("unwatched-namespace", "ApplicationSet web is in the namespace team"),
		},
		"neither names one, and Argo CD's is not the usual": {files: inProject("sales", "*"), clusters: on(stack(), annotated(entries{"argocd_namespace": "delivery"}))},
	})
}

func TestAChartsOwnChecksAndObjectsAreJudged(t *testing.T) {
	chartWith := func(more files) files {
		tree := files{"web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "web/values.yaml": "replicas: two"}
		for name, text := range more {
			tree["web/"+name] = text
		}
		return tree
	}
	local := set{source: folder("web", "helm: {releaseName: web}")}
	// The role is this set's, since it reads the role's key.
	meant := set{source: folder("web", "helm: {releaseName: web, valuesObject: {account: '{{.metadata.annotations.default_service_account}}'}}")}
	pods := func(spec string) files {
		return chartWith(files{"templates/pods.yaml": strings.Replace(deployment, "containers", spec+"containers", 1)})
	}
	run(t, map[string]scenario{
		"a template that fails": {set: local, files: chartWith(files{"templates/a.yaml": `{{ fail "no" }}`}), want: anError("chart", "no")},
		"values that its schema refuses": {
			set: local, files: chartWith(files{"values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`}), want: anError("values-schema", "replicas"),
		},
		"a Kubernetes that it excludes": {
			set: local, files: chartWith(files{"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '<1.37.0-0'}"}),
			clusters: on(running("1.37")), want: anError("kube-version", "1.37"),
		},
		"one that was only assumed": {
			set: local, files: chartWith(files{"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '<1.37.0-0'}"}),
			clusters: on(running("1.37"), func(c *model.Cluster) { c.VersionAssumed = true }),
			want:     append(aDoubt("kube-version", "1.37 is a guess"), aDoubt("settings", "taken to be 1.37")...),
		},
		"pods that run as the trusted account": {set: meant, files: pods(`serviceAccountName: "{{ .Values.account }}", `), clusters: on(podIdentity)},
		"a chart that ignores that value": {
			set: meant, files: pods(`serviceAccountName: "{{ .Release.Name }}", `), clusters: on(podIdentity), want: anError("service-account", "shop/web gets no role"),
		},
		"pods that name no account": {set: meant, files: pods(""), clusters: on(podIdentity), want: anError("service-account", "none of its pods")},
	})
}

func TestLatestTagIsOfPodsAndNotOfPatterns(t *testing.T) {
	dir := write(t, t.TempDir(), files{
		setFile:           set{source: folder("web", "")}.String(),
		"web/policy.yaml": object("kyverno.io/v1 ClusterPolicy tags", "spec: {rules: [{validate: {pattern: {spec: {containers: [{image: '!*:latest'}]}}}}]}"),
		"web/pods.yaml":   strings.Replace(deployment, "1.27", "latest", 1),
	})
	var messages []string
	for _, f := range rules.Check(renderAndCheck(t, dir, on(built(inventory.Infrastructure{}))...).Fleet, rules.Options{Policy: true}) {
		if f.Rule == "latest-tag" {
			messages = append(messages, f.Where()+" "+f.Message)
		}
	}
	if assert.Len(t, messages, 1) {
		assert.Contains(t, messages[0], `web/pods.yaml:1 image "nginx:latest"`)
	}
}
