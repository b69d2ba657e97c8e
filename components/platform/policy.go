package platform

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// Policy says how `gitops-bridge check` and the CrossGuard pack judge a stack. It changes no resource.
type Policy struct {
	// The severity of each rule, by its name: error, warning or ignore. docs/policy.md has the defaults.
	Severity map[string]string `json:"severity,omitempty"`
	// The keys of the tags that every AWS resource must have.
	RequiredTags []string `json:"requiredTags,omitempty"`
	// What may break a rule, each under a name of your choice.
	Exceptions map[string]PolicyException `json:"exceptions,omitempty"`
}

// PolicyException lets something break a rule.
type PolicyException struct {
	// The rule's name.
	Rule string `json:"rule,omitempty" enum:"settings,root,manifest,missing-key,unselected-addon,service-account,irsa-under-pod-identity,duplicate-name,invalid-name,unread-values,version-pin,source,type-change,kustomize,chart,values-schema,kube-version,schema,removed-api,missing-crd,shared-object,invalid-application,app-project,unwatched-namespace,unschedulable,flux-variable,autoscaler-image,policy,unused-exception,wildcard-trust,admin-role,open-endpoint,moving-revision,latest-tag,floating-chart,required-tags,supported-version" required:"true"`
	// What may break it, as the finding names it; * stands for any text. The default is everything in the stack.
	Subject string `json:"subject,omitempty"`
	// Why, for whoever reviews the change.
	Reason string `json:"reason,omitempty" required:"true"`
}

const ruleList = "docs/checking.md and docs/policy.md list the rules"

var severities = []string{"error", "warning", "ignore"}

// Validate reports what is wrong with p, but for an exception's unknown rule, which its field's tag covers.
func (p Policy) Validate() bridge.Problems {
	var ps bridge.Problems
	rules := fields.Of(reflect.TypeFor[PolicyException]())[0].Enum
	for _, rule := range slices.Sorted(maps.Keys(p.Severity)) {
		if !slices.Contains(rules, rule) {
			ps.Addf("severity."+rule, "no such rule; %s", spelling.Advice(rule, rules, ruleList))
		} else if severity := p.Severity[rule]; !slices.Contains(severities, severity) {
			ps.Addf("severity."+rule, "%q is not a severity; %s", severity, bridge.Suggest(severity, severities))
		}
	}
	for _, key := range p.RequiredTags {
		if len(aws.CheckTags(map[string]string{key: ""})) > 0 {
			ps.Addf("requiredTags", "%q cannot be set under tags, so no stack could pass; list one key to an entry, such as [Owner, CostCenter]", key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Exceptions)) {
		exception := p.Exceptions[name]
		if exception.Rule == "" {
			ps.Addf("exceptions."+name+".rule", "is required; %s", spelling.Advice(name, rules, ruleList))
		}
		if !strings.ContainsFunc(exception.Reason, unicode.IsLetter) {
			ps.Addf("exceptions."+name+".reason", "is required; say in words why the rule may be broken here")
		}
	}
	return ps
}

// waives reports whether the stack's author has decided to break a rule.
func (p Policy) waives(rule string) bool {
	for _, exception := range p.Exceptions {
		if exception.Rule == rule {
			return true
		}
	}
	return p.Severity[rule] == "ignore"
}

// Production reports whether the stack is held to the rules for production: it is protected, or its
// environment's name starts with prod.
func (s Spec) Production() bool {
	return s.Protect || strings.HasPrefix(strings.ToLower(s.Environment), "prod")
}
