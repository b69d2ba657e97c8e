package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// IAM's limits. It counts no white space, and our documents have none.
const (
	inlinePolicyLimit  = 10240
	managedPolicyLimit = 6144
	// attachmentLimit is the default quota of managed policies on a role.
	attachmentLimit = 10
)

// A Policy is what an add-on may do in AWS.
type Policy struct {
	// Sources are where the add-on's makers list the permissions that it needs.
	Sources []Source `json:"sources,omitempty"`
	// Statements each allow some actions.
	Statements []Statement `json:"statements,omitempty"`
}

// A Source is a file in a Git repository.
type Source struct {
	// Repository is the repository's address.
	Repository string `json:"repository"`
	// Ref is a tag or commit.
	Ref string `json:"ref"`
	// Path is the file's path in the repository.
	Path string `json:"path"`
}

// A Statement allows actions. Its resources and conditions may hold variables: ${partition}, ${region}, ${account},
// ${cluster}, ${queueName}, ${logGroupName}, ${nodeRoleName}, and any option, as ${bucket} or ${zones.id}. A text is
// repeated for each value of a list. A statement whose resources, or one of whose conditions, come to nothing because
// an option is not set, is left out.
type Statement struct {
	// When names an option without which the statement is left out.
	When string `json:"when,omitempty"`
	// Actions are IAM actions, such as s3:GetObject.
	Actions []string `json:"actions"`
	// Resources are ARNs, or *.
	Resources []string `json:"resources"`
	// Conditions hold values by operator and then by key.
	Conditions map[string]map[string][]string `json:"conditions,omitempty"`
}

type document struct {
	Version   string
	Statement []documentStatement
}

type documentStatement struct {
	Effect    string
	Action    oneOrMany
	Resource  oneOrMany
	Condition map[string]map[string]oneOrMany `json:",omitempty"`
}

// oneOrMany is written as IAM returns it, which is also shorter.
type oneOrMany []string

func (o oneOrMany) MarshalJSON() ([]byte, error) {
	if len(o) == 1 {
		return json.Marshal(o[0])
	}
	return json.Marshal([]string(o))
}

// PolicyDocument returns the add-on's IAM policy as JSON, or "" when it allows nothing.
func (e Enabled) PolicyDocument(facts Facts) (string, error) {
	variables, err := e.variables(facts)
	if err != nil {
		return "", err
	}
	policy := document{Version: "2012-10-17"}
	for _, statement := range e.Addon.Policy.Statements {
		rendered, applies, err := statement.render(variables)
		if err != nil {
			return "", fmt.Errorf("add-on %s: its policy: %w", e.Addon.Name, err)
		}
		if applies {
			policy.Statement = append(policy.Statement, rendered)
		}
	}
	if len(policy.Statement) == 0 {
		return "", nil
	}
	text, err := json.Marshal(policy)
	return string(text), err
}

// PolicyARNs returns the managed policies of the add-on's role.
func (e Enabled) PolicyARNs(facts Facts) ([]string, error) {
	variables, err := e.variables(facts)
	return variables[optionPolicyARNs], err
}

func (s Statement) render(variables values) (rendered documentStatement, applies bool, err error) {
	resources, err := variables.expand(s.Resources)
	if err != nil {
		return rendered, false, err
	}
	when, known := variables[s.When]
	if s.When != "" && !known {
		return rendered, false, fmt.Errorf("when: no such option as %s", s.When)
	}
	applies = len(resources) > 0 && (s.When == "" || len(when) > 0 && when[0] != "false")
	rendered = documentStatement{"Allow", s.Actions, resources, map[string]map[string]oneOrMany{}}
	for operator, tests := range s.Conditions {
		rendered.Condition[operator] = map[string]oneOrMany{}
		for key, wanted := range tests {
			keys, keyErr := variables.expand([]string{key})
			wanted, err := variables.expand(wanted)
			if err := errors.Join(keyErr, err); err != nil {
				return rendered, false, err
			}
			applies = applies && len(keys) > 0 && len(wanted) > 0
			for _, key := range keys {
				rendered.Condition[operator][key] = wanted
			}
		}
	}
	return rendered, applies, nil
}

// longestFacts has every name as long as AWS allows, so that a policy which fits with them fits anywhere.
func longestFacts(addon, partition string) Facts {
	long := func(n int) string { return strings.Repeat("x", n) }
	return Facts{
		Partition: cmp.Or(partition, "aws-us-gov"), Region: "ap-southeast-1", AccountID: long(12), ClusterName: long(100),
		Created: map[string]Created{addon: {QueueName: long(80), LogGroupName: long(160), NodeRoleName: long(64)}},
	}
}

// checkLimits refuses options that IAM would refuse in the middle of a deployment.
func (e Enabled) checkLimits(scope Scope) bridge.Problems {
	var problems bridge.Problems
	limit := inlinePolicyLimit
	if e.Addon.AWS.ManagedPolicy {
		limit = managedPolicyLimit
	}
	policy, err := e.PolicyDocument(longestFacts(e.Addon.Name, scope.Partition))
	if err != nil {
		problems.Addf(e.Addon.Name, "%v", err)
	} else if len(policy) > limit {
		problems.Addf(e.Addon.Name, "these options make a policy of up to %d characters, and IAM takes %d; list fewer, and grant the rest through %s",
			len(policy), limit, optionPolicyARNs)
	}
	if count := len(e.given[optionPolicyARNs]); count > attachmentLimit {
		problems.Addf(e.Addon.Name+"."+optionPolicyARNs, "lists %d policies, and a role takes %d; combine some", count, attachmentLimit)
	}
	return problems
}

var actionPattern = regexp.MustCompile(`^[a-z0-9-]+:[A-Za-z0-9*]+$`)

func (a Addon) checkPolicy() bridge.Problems {
	var problems bridge.Problems
	byDefault, _ := Enabled{Addon: a}.PolicyDocument(longestFacts(a.Name, "")) // Its faults are reported below.
	switch statements := len(a.Policy.Statements); {
	case statements > 0 && !a.HasRole() && !a.AWS.ManagedPolicy:
		problems.Addf("", "nothing would hold these permissions; list serviceAccounts in addon.yaml")
	case a.AWS.ManagedPolicy && (a.HasRole() || byDefault == ""):
		problems.Addf("", "aws.managedPolicy needs a statement that always applies, and no serviceAccounts")
	}
	variables, err := Enabled{Addon: a}.variables(longestFacts(a.Name, ""))
	if err != nil {
		return problems // A bad default is reported with its option.
	}
	for i, statement := range a.Policy.Statements {
		path := fmt.Sprintf("statements[%d]", i)
		if len(statement.Actions) == 0 || len(statement.Resources) == 0 {
			problems.Addf(path, "needs actions and resources")
		}
		for _, action := range statement.Actions {
			if !actionPattern.MatchString(action) {
				problems.Addf(path, "%q is not an action, such as s3:GetObject", action)
			}
		}
		if _, _, err := statement.render(variables); err != nil {
			problems.Addf(path, "%v", err)
		}
	}
	return problems
}
