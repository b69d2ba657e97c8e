package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func TestAFlagThatInstallsNothingIsFound(t *testing.T) {
	keda := labelled(entries{"enable_keda": "true"})
	run(t, map[string]scenario{
		"selected": {set: set{generator: selecting("enable_keda")}, clusters: on(keda)},
		"off":      {clusters: on(labelled(entries{"enable_keda": "false"}))},
		"no set":   {clusters: on(keda), want: []found{{finding.Error, "unselected-addon", "addons.keda is on (enable_keda), but nothing selects it", ""}}},
		"only a set that the root excludes": {
			clusters: on(keda), files: files{sets + "exclude/keda.yaml": set{name: "keda", generator: selecting("enable_keda")}.String()},
			want: []found{{finding.Error, "unselected-addon", "nothing selects it", ""}},
		},
		"only a set outside the root's folder": {
			clusters: on(keda), files: files{"other/keda.yaml": set{name: "keda", generator: selecting("enable_keda")}.String()},
			want: []found{{finding.Error, "unselected-addon", "nothing selects it", ""}},
		},
		"a set that wants another label too": {
			set: set{generator: selecting("enable_keda: 'true', tier")}, clusters: on(keda),
			want: []found{{finding.Error, "unselected-addon", "web would, but the label tier=true is missing", ""}},
		},
		"a misspelt flag": {
			clusters: on(labelled(entries{"enable_cert_manger": "true"})),
			want:     []found{{finding.Error, "unselected-addon", "did you mean enable_cert_manager?", ""}},
		},
		"True": {
			set: set{generator: selecting("enable_keda")}, clusters: on(labelled(entries{"enable_keda": "True"})),
			want: []found{{finding.Error, "unselected-addon", "exactly true", ""}},
		},
		"a flag of the user's own": {
			clusters: on(labelled(entries{"enable_billing_export": "true"})),
			want:     []found{{finding.Warning, "unselected-addon", "the label enable_billing_export", ""}},
		},
		"a set that cannot be rendered is not passed": {
			set: set{generator: "matrix: {generators: [{" + selecting("enable_keda") + "}, {plugin: {configMapRef: {name: p}}}]}"}, clusters: on(keda),
			want: []found{
				{finding.Warning, "root", "no Application was made", ""}, {finding.NotChecked, "unselected-addon", "not rendered", ""}, {finding.NotChecked, "manifest", "plugin", ""},
			},
		},
	})
}

func TestEachSetThatDoesNotMatchSaysWhy(t *testing.T) {
	expression := func(e string) string { return "clusters: {selector: {matchExpressions: [{" + e + "}]}}" }
	reasons := map[string]string{
		selecting("enable_keda"):                                        "the label enable_keda=true is missing",
		expression("key: tier, operator: Exists"):                       "the label tier is missing",
		expression("key: environment, operator: In, values: [qa, uat]"): `the label environment is "dev", not qa or uat`,
		expression("key: environment, operator: NotIn, values: [dev]"):  `it leaves out clusters whose label environment is "dev"`,
		"list: {elements: []}":                                          "its generators give nothing for this cluster",
	}
	for generator, reason := range reasons {
		c := cluster("dev")
		renderAndCheck(t, write(t, t.TempDir(), files{setFile: set{generator: generator}.String()}), c)
		require.Len(t, c.Unmatched, 1)
		assert.Equal(t, reason, c.Unmatched[0].Reason)
		assert.Empty(t, c.Units)
	}
}

func TestClusterAutoscalerMustBeOfTheClustersVersion(t *testing.T) {
	autoscaler := func(values string) set {
		return set{source: strings.Replace(inline(values), "chart: web", "chart: cluster-autoscaler", 1)}
	}
	at := func(version string) []*model.Cluster { return on(labelled(entries{"kubernetes_version": version})) }
	warning := func(text string) []found { return []found{{finding.Warning, "autoscaler-image", text, ""}} }
	run(t, map[string]scenario{
		"the same minor":     {set: autoscaler("image: {tag: v1.36.1}"), clusters: at("1.36")},
		"a minor behind":     {set: autoscaler("image: {tag: v1.35.0}"), clusters: at("1.36"), want: warning("is for Kubernetes 1.35, and the cluster runs 1.36")},
		"ahead":              {set: autoscaler("image: {tag: v1.35.0}"), clusters: at("1.33"), want: warning("to a v1.33 release")},
		"the chart's":        {set: autoscaler("replicaCount: 2"), clusters: at("1.36"), want: warning("runs its chart's image")},
		"a tag of one's own": {set: autoscaler("image: {tag: build-7}"), clusters: at("1.36")},
		"another chart":      {set: set{source: inline("image: {tag: v1.35.0}")}, clusters: at("1.36")},
	})
}
