package emulator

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
	Effect                string
	Principal             principals
	Action, NotAction     oneOrMany[string]
	Resource, NotResource oneOrMany[string]
	// Condition is by operator, then key. A value may be a string, a number or a Boolean.
	Condition map[string]map[string]oneOrMany[any]
}

// A policy is the statements of one IAM policy, or of several.
type policy []statement

func parsePolicy(document string) (policy, error) {
	var parsed struct{ Statement oneOrMany[statement] }
	err := json.Unmarshal([]byte(cmp.Or(document, "{}")), &parsed)
	return policy(parsed.Statement), err
}

// readPolicy is parsePolicy for a document that IAM has accepted.
func readPolicy(document string) policy {
	p, err := parsePolicy(document)
	abortOn(err)
	return p
}

// facts are the values of a request's condition keys.
type facts map[string]string

// get ignores the case of keys, as IAM does.
func (f facts) get(key string) string {
	for name, value := range f {
		if strings.EqualFold(name, key) {
			return value
		}
	}
	return ""
}

func (f facts) addTags(prefix string, tags map[string]string) {
	for key, value := range tags {
		f[prefix+"/"+key] = value
	}
}

// A verdict is what a policy says of a request.
type verdict int

const (
	silent verdict = iota
	allows
	forbids
)

// judge evaluates those statements about an action that applies picks.
func (p policy) judge(action string, known facts, applies func(statement) bool) verdict {
	v := silent
	for _, s := range p {
		if s.covers(action) && applies(s) && s.holds(known) {
			if s.Effect != "Allow" {
				return forbids
			}
			v = allows
		}
	}
	return v
}

func (s statement) covers(action string) bool {
	return among(s.Action, s.NotAction, func(pattern string) bool { return glob(strings.ToLower(pattern), strings.ToLower(action)) })
}

// naming picks the statements whose principal is one of names.
func naming(kind string, names ...string) func(statement) bool {
	return func(s statement) bool {
		return slices.ContainsFunc(s.Principal[kind], func(p string) bool { return slices.Contains(names, p) })
	}
}

// about picks the statements about a resource.
func about(arn string) func(statement) bool {
	return func(s statement) bool {
		return among(s.Resource, s.NotResource, func(pattern string) bool { return glob(pattern, arn) })
	}
}

// among evaluates a pair such as Action and NotAction, of which a statement has one.
func among(listed, excepted []string, matches func(pattern string) bool) bool {
	if excepted != nil {
		return !slices.ContainsFunc(excepted, matches)
	}
	return slices.ContainsFunc(listed, matches)
}

func (s statement) holds(known facts) bool {
	for operator, tests := range s.Condition {
		positive := strings.Replace(operator, "Not", "", 1)
		if !slices.Contains([]string{"StringEquals", "StringLike", "ArnEquals", "ArnLike", "Bool"}, positive) {
			abortOn(fmt.Errorf("the sandbox cannot evaluate the condition operator %s", operator))
		}
		for key, values := range tests {
			fact := known.get(key)
			matched := fact != "" && slices.ContainsFunc(values, func(v any) bool {
				return fmt.Sprint(v) == fact || positive != "StringEquals" && glob(fmt.Sprint(v), fact)
			})
			if matched != (positive == operator) {
				return false
			}
		}
	}
	return true
}

// glob matches as IAM does: * is any run of characters and ? is any one.
func glob(pattern, text string) bool {
	expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matched, err := regexp.MatchString("^"+expr+"$", text)
	return err == nil && matched
}
