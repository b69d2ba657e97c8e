package rules_test

import (
	"testing"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func withPolicy(policy inventory.Policy) change {
	return func(c *model.Cluster) { c.Settings = &inventory.Settings{Policy: policy} }
}

func rating(rule, severity string) change {
	return withPolicy(inventory.Policy{Severity: map[string]string{rule: severity}})
}

func excepting(rule, subject string) change {
	return withPolicy(inventory.Policy{Exceptions: map[string]inventory.Exception{"known": {Rule: rule, Subject: subject, Reason: "It is meant."}}})
}

func TestAnyRuleTakesASeverityAndAnException(t *testing.T) {
	const excepted = "(excepted by known: It is meant.)"
	ofUnit := func(policy change, severity finding.Severity, says string) scenario {
		return scenario{set: set{namespace: "my_shop"}, clusters: on(policy), want: []found{{severity, "invalid-name", says, ""}}}
	}
	ofRepository := func(dev, prod change, want ...found) scenario {
		return scenario{files: files{"old/values.yaml": "a: 1"}, clusters: []*model.Cluster{cluster("dev", dev), cluster("prod", prod)}, want: want}
	}
	unread := func(severity finding.Severity) found {
		return found{severity, "unread-values", "nothing reads", ""}
	}
	ignoring, exceptingOld := rating("unread-values", "ignore"), excepting("unread-values", "old/*")
	notChecked := func(policy change) scenario {
		return scenario{set: set{source: chart("valueFiles: ['https://example.com/a.yaml']")}, clusters: on(policy), want: []found{{finding.NotChecked, "source", "is a URL", ""}}}
	}
	run(t, map[string]scenario{
		"lowered":                      ofUnit(rating("invalid-name", "warning"), finding.Warning, "namespace"),
		"ignored":                      {set: set{namespace: "my_shop"}, clusters: on(rating("invalid-name", "ignore"))},
		"excepted for the stack":       ofUnit(excepting("invalid-name", ""), finding.Note, excepted),
		"for the Application":          ofUnit(excepting("invalid-name", "web-*"), finding.Note, excepted),
		"for the file":                 ofUnit(excepting("invalid-name", setFile), finding.Note, excepted),
		"for another Application":      ofUnit(excepting("invalid-name", "api-*"), finding.Error, "namespace"),
		"for another rule":             ofUnit(excepting("missing-key", ""), finding.Error, "namespace"),
		"for the add-on":               {clusters: on(labelled(entries{"enable_keda": "true"}), excepting("unselected-addon", "keda")), want: []found{{finding.Note, "unselected-addon", excepted, ""}}},
		"ignored by all stacks":        ofRepository(ignoring, ignoring),
		"excepted by all stacks":       ofRepository(exceptingOld, exceptingOld, unread(finding.Note)),
		"excepted by only one":         ofRepository(exceptingOld, withPolicy(inventory.Policy{}), unread(finding.Warning)),
		"raised by one":                ofRepository(ignoring, rating("unread-values", "error"), unread(finding.Error)),
		"not checked, though ignored":  notChecked(rating("source", "ignore")),
		"not checked, though excepted": notChecked(excepting("source", "")),
	})
}
