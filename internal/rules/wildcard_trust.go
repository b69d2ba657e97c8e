package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

var (
	wholeAccount = regexp.MustCompile(`^(\d{12}|arn:[^:]+:iam::\d{12}:root)$`)
	// The operators that fail when their key is missing or different.
	narrowing = regexp.MustCompile(`^(ForAnyValue:)?(String|Arn)(Equals|EqualsIgnoreCase|Like)$`)
	// A pattern that names no one: a bare wildcard, every role or user, or any namespace, service account or repository.
	anyone = regexp.MustCompile(`^[*?]+$|^arn:[^/]*\*$|^arn:.*:(role|user)/\*$|^system:[^*?]*[*?]|^repo:[^:]*[*?]`)
)

// namesPrincipal reports whether a condition on a key with the given ending says who is meant.
func namesPrincipal(statement map[string]any, ending string) bool {
	for operator, conditions := range valueAt[map[string]any](statement, "Condition") {
		for key, values := range valueAt[map[string]any](conditions) {
			if narrowing.MatchString(operator) && strings.HasSuffix(strings.ToLower(key), ending) &&
				!slices.ContainsFunc(asStrings(values), anyone.MatchString) {
				return true
			}
		}
	}
	return false
}

func wildcardTrust(_ *Judge, r inventory.Resource) []string {
	if r.Type != "aws:iam/role:Role" {
		return nil
	}
	var faults []string
	for _, statement := range allowStatements(r.Inputs["assumeRolePolicy"]) {
		principals := append(asStrings(statement["Principal"]), asStrings(valueAt[any](statement, "Principal", "AWS"))...)
		if statement["NotPrincipal"] != nil {
			principals = append(principals, "*")
		}
		for _, principal := range principals {
			switch {
			case namesPrincipal(statement, "aws:principalarn"):
			case strings.Contains(principal, "*"):
				faults = append(faults, "trusts any AWS principal; name the roles that may assume it")
			case wholeAccount.MatchString(principal):
				faults = append(faults, fmt.Sprintf("trusts the whole account %s; name the roles that may assume it", principal))
			}
		}
		for _, provider := range asStrings(valueAt[any](statement, "Principal", "Federated")) {
			if !strings.Contains(provider, ":saml-provider/") && !namesPrincipal(statement, ":sub") {
				faults = append(faults, fmt.Sprintf("trusts identities of %s that it does not name; add a StringEquals condition on its :sub", provider))
			}
		}
	}
	return faults
}
