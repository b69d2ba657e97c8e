package front

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// oneOrMany is a list that IAM lets one write without brackets.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// principals are listed by kind: AWS, Service or Federated.
type principals map[string]oneOrMany[string]

func (p *principals) UnmarshalJSON(data []byte) error {
	if string(data) == `"*"` {
		data = []byte(`{"AWS":"*"}`)
	}
	return json.Unmarshal(data, (*map[string]oneOrMany[string])(p))
}

type statement struct {
	Effect    string
	Principal principals
	Action    oneOrMany[string]
	// Condition is by operator, then key. A value may be a string, a number or a Boolean.
	Condition map[string]map[string]oneOrMany[any]
}

func parseTrust(document string) ([]statement, error) {
	var policy struct{ Statement oneOrMany[statement] }
	err := json.Unmarshal([]byte(cmp.Or(document, "{}")), &policy)
	return policy.Statement, err
}

func (s statement) covers(action, kind string, names ...string) bool {
	return slices.ContainsFunc(s.Action, func(a string) bool { return glob(strings.ToLower(a), strings.ToLower(action)) }) &&
		slices.ContainsFunc(s.Principal[kind], func(p string) bool { return slices.Contains(names, p) })
}

// holds evaluates the conditions on facts, whose keys are in lower case.
func (s statement) holds(facts map[string]string) (bool, error) {
	for operator, tests := range s.Condition {
		positive := strings.Replace(operator, "Not", "", 1)
		if !slices.Contains([]string{"StringEquals", "StringLike", "ArnEquals", "ArnLike", "Bool"}, positive) {
			return false, fmt.Errorf("the sandbox cannot evaluate the condition operator %s", operator)
		}
		for key, values := range tests {
			fact := facts[strings.ToLower(key)]
			matched := fact != "" && slices.ContainsFunc(values, func(v any) bool {
				return fmt.Sprint(v) == fact || positive != "StringEquals" && glob(fmt.Sprint(v), fact)
			})
			if matched != (positive == operator) {
				return false, nil
			}
		}
	}
	return true, nil
}

// trustsCaller evaluates the role's trust policy. Callers are taken to have every permission
// of their own, so trusting an account admits all of it.
func (p principal) trustsCaller(r *request, action string) (bool, error) {
	statements, err := parseTrust(p.trust)
	if err != nil {
		return false, err
	}
	facts := map[string]string{
		"aws:principalarn":     r.caller.arn,
		"aws:principalaccount": r.account,
		"aws:userid":           r.caller.userID(),
		"sts:externalid":       r.params.Get("ExternalId"),
		"sts:rolesessionname":  r.params.Get("RoleSessionName"),
	}
	allowed := false
	for _, s := range statements {
		if !s.covers(action, "AWS", "*", r.account, r.arn("iam", "root"), r.caller.arn, r.caller.callerARN()) {
			continue
		}
		holds, err := s.holds(facts)
		if err != nil || holds && s.Effect != "Allow" {
			return false, err
		}
		allowed = allowed || holds
	}
	return allowed, nil
}

// requireServiceRole checks that arn is a role of the caller's account that trusts a service.
func (f *Front) requireServiceRole(r *request, arn, service string, actions ...string) (principal, error) {
	role, err := f.identities.find(r.Context(), r.region, arn)
	switch {
	case refused(err) || err == nil && !role.isRole:
		return role, invalid("The role %s cannot be found.", arn)
	case err != nil:
		return role, err
	case role.account != r.account:
		return role, invalid("Cross-account pass role is not allowed.")
	}
	statements, err := parseTrust(role.trust)
	if err != nil {
		return role, err
	}
	names := []string{service + ".amazonaws.com"}
	if service == "ec2" {
		names = append(names, "ec2."+partitionOf(r.region).dnsSuffix)
	}
	for _, action := range append(actions, "sts:AssumeRole") {
		if !slices.ContainsFunc(statements, func(s statement) bool { return s.Effect == "Allow" && s.covers(action, "Service", names...) }) {
			return role, invalid("The trust policy of %s does not allow %s to %s.", arn, action, names[0])
		}
	}
	return role, nil
}

// glob matches as IAM does: * is any run of characters and ? is any one.
func glob(pattern, text string) bool {
	expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matched, err := regexp.MatchString("^"+expr+"$", text)
	return err == nil && matched
}
