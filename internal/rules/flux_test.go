package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func underFlux(c *model.Cluster) {
	c.Engine, c.Annotations["argocd_namespace"] = inventory.Flux, "flux-system"
	withKarpenter(c)
}

const (
	component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
	trusted   = "serviceAccount: {name: '${karpenter_service_account}', annotations: {eks.amazonaws.com/role-arn: '${karpenter_iam_role_arn}'}}"
)

// fluxTree returns a repository whose add-on karpenter has these values.
func fluxTree(values ...string) files {
	return files{
		sets + "kustomization.yaml":                   "resources: []",
		sets + "catalog/keda/kustomization.yaml":      component,
		sets + "catalog/karpenter/kustomization.yaml": component + "resources: [release.yaml]",
		sets + "catalog/karpenter/release.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: flux-system}
spec: {url: "https://charts.example.com"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: karpenter, namespace: flux-system, labels: {addon: karpenter}}
spec:
  targetNamespace: ${karpenter_namespace}
  chart: {spec: {chart: karpenter, version: 1.2.3, sourceRef: {kind: HelmRepository, name: 'charts${cluster_suffix}'}}}
  values:
    ` + strings.Join(values, "\n    "),
	}
}

func TestTheContractIsCheckedUnderFlux(t *testing.T) {
	flux := func(tree files, changes []change, want ...found) scenario {
		return scenario{files: tree, clusters: on(append([]change{underFlux}, changes...)...), want: want}
	}
	stray, broken := fluxTree(trusted), fluxTree(trusted)
	stray["clusters/dve/addons/karpenter/values.yaml"], stray["environments/default/addons/keda/values.yaml"] = "a: 1", "b: 2"
	broken[sets+"kustomization.yaml"] = "resources: [gone.yaml]"
	nowhere := fluxTree(trusted)
	nowhere[sets+"kustomization.yaml"], nowhere[sets+"a.yaml"] = "resources: [a.yaml]", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}"
	run(t, map[string]scenario{
		"sound":                 flux(fluxTree(trusted, "account: ${quote}${aws_account_id}${quote}", "a: ${absent:=x}", "b: $${escaped}"), nil),
		"a hub and its spokes":  {files: fluxTree(trusted), clusters: hubAndSpokes(underFlux)},
		"an undefined variable": flux(fluxTree(trusted, "host: ${base_domain}"), nil, found{finding.Error, "flux-variable", "set contract.baseDomain", "host:"}),
		"an account's ID":       flux(fluxTree(trusted, "account: '${aws_account_id}'"), nil, found{finding.Error, "type-change", "${quote}", "account:"}),
		"another service account": flux(fluxTree(strings.Replace(trusted, "${karpenter_service_account}", "other", 1)), nil,
			found{finding.Error, "service-account", "karpenter/other", "kind: HelmRelease"}),
		"IRSA under Pod Identity": flux(fluxTree(trusted), []change{podIdentity}, found{finding.Error, "irsa-under-pod-identity", "Pod Identity", ""}),
		"an add-on with no component": flux(fluxTree(trusted), []change{labelled(entries{"enable_vpa": "true"})},
			found{finding.Error, "unselected-addon", "catalog/vpa", ""}),
		"a value file that nothing reads": flux(stray, nil, found{finding.Warning, "unread-values", "did you mean clusters/dev/", "a: 1"}),
		"an object with no namespace":     flux(nowhere, nil, found{finding.Error, "schema", "targetNamespace", "kind: ConfigMap"}),
		"a root that does not build":      flux(broken, nil, found{finding.Error, "kustomize", "gone.yaml", ""}),
	})
}

func TestFluxsObjectsAreAClustersApplications(t *testing.T) {
	c := cluster("dev", underFlux)
	renderAndCheck(t, write(t, t.TempDir(), fluxTree(trusted)), c)
	require.Len(t, c.Units, 2)
	root, release := c.Units[0], c.Units[1]
	assert.Equal(t, model.Source{RepoURL: repoURL, Path: strings.TrimSuffix(sets, "/"), Revision: "main", Local: true}, root.Main())
	chart := release.Main()
	assert.Equal(t, []string{"HelmRelease", "karpenter", "karpenter", "https://charts.example.com", "karpenter", "1.2.3"},
		[]string{release.Kind, release.Addon, release.Namespace, chart.RepoURL, chart.Chart, chart.Revision})
	require.Len(t, c.Unmatched, 1)
	assert.Equal(t, "the label enable_keda=true is missing", c.Unmatched[0].Reason)
}
