package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// allows returns the statements of a policy document that grant something.
func allows(document any) []map[string]any {
	if text, ok := document.(string); ok && json.Unmarshal([]byte(text), &document) != nil {
		return nil // IAM refuses it.
	}
	var statements []map[string]any
	for _, statement := range list(at[any](document, "Statement")) {
		if at[string](statement, "Effect") == "Allow" {
			statements = append(statements, at[map[string]any](statement))
		}
	}
	return statements
}

var (
	wholeAccount = regexp.MustCompile(`^(\d{12}|arn:[^:]+:iam::\d{12}:root)$`)
	// The operators that fail when their key is missing or different.
	narrowing = regexp.MustCompile(`^(ForAnyValue:)?(String|Arn)(Equals|EqualsIgnoreCase|Like)$`)
	// A pattern that names no one: a bare wildcard, every role or user, or any namespace, service account or repository.
	anyone = regexp.MustCompile(`^[*?]+$|^arn:[^/]*\*$|^arn:.*:(role|user)/\*$|^system:[^*?]*[*?]|^repo:[^:]*[*?]`)
)

// narrows reports whether a condition on a key with the given ending says who is meant.
func narrows(statement map[string]any, ending string) bool {
	for operator, conditions := range at[map[string]any](statement, "Condition") {
		for key, values := range at[map[string]any](conditions) {
			if narrowing.MatchString(operator) && strings.HasSuffix(strings.ToLower(key), ending) &&
				!slices.ContainsFunc(texts(values), anyone.MatchString) {
				return true
			}
		}
	}
	return false
}

func wildcardTrust(_ *Judge, r Resource) []string {
	if r.Type != "aws:iam/role:Role" {
		return nil
	}
	var faults []string
	for _, statement := range allows(r.Inputs["assumeRolePolicy"]) {
		principals := append(texts(statement["Principal"]), texts(at[any](statement, "Principal", "AWS"))...)
		if statement["NotPrincipal"] != nil {
			principals = append(principals, "*")
		}
		for _, principal := range principals {
			switch {
			case narrows(statement, "aws:principalarn"):
			case strings.Contains(principal, "*"):
				faults = append(faults, "trusts any AWS principal; name the roles that may assume it")
			case wholeAccount.MatchString(principal):
				faults = append(faults, fmt.Sprintf("trusts the whole account %s; name the roles that may assume it", principal))
			}
		}
		for _, provider := range texts(at[any](statement, "Principal", "Federated")) {
			if !strings.Contains(provider, ":saml-provider/") && !narrows(statement, ":sub") {
				faults = append(faults, fmt.Sprintf("trusts identities of %s that it does not name; add a StringEquals condition on its :sub", provider))
			}
		}
	}
	return faults
}

// With either of the IAM ones, a role can give itself the rest.
var adminPolicy = regexp.MustCompile(`^arn:[^:]+:iam::aws:policy/(AdministratorAccess|PowerUserAccess|IAMFullAccess)$`)

func adminRole(_ *Judge, r Resource) []string {
	var managed []string
	var documents []any
	switch r.Type {
	case "aws:iam/role:Role":
		managed = texts(r.Inputs["managedPolicyArns"])
		for _, inline := range list(r.Inputs["inlinePolicies"]) {
			documents = append(documents, at[any](inline, "policy"))
		}
	case "aws:iam/rolePolicyAttachment:RolePolicyAttachment", "aws:iam/policyAttachment:PolicyAttachment":
		managed = texts(r.Inputs["policyArn"])
	case "aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive":
		managed = texts(r.Inputs["policyArns"])
	case "aws:iam/rolePolicy:RolePolicy", "aws:iam/policy:Policy":
		documents = append(documents, r.Inputs["policy"])
	}
	faults := map[string]bool{}
	for _, arn := range managed {
		if match := adminPolicy.FindStringSubmatch(arn); match != nil {
			faults["attaches "+match[1]+"; attach a policy with only the actions that are needed"] = true
		}
	}
	for _, document := range documents {
		for _, statement := range allows(document) {
			if what := adminGrant(statement); what != "" {
				faults["allows "+what+" on every resource; list the actions and resources that are needed"] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(faults))
}

var everyResource = regexp.MustCompile(`^(\*|arn:[^:]*:(\*|iam):([^/]*|.*:role/)\*|arn:\*)$`)

func adminGrant(statement map[string]any) string {
	if statement["NotResource"] == nil && !slices.ContainsFunc(texts(statement["Resource"]), everyResource.MatchString) {
		return ""
	}
	if statement["NotAction"] != nil {
		return "all but some actions"
	}
	for _, action := range texts(statement["Action"]) {
		if slices.Contains([]string{"*", "*:*", "iam:*"}, strings.ToLower(action)) {
			return action
		}
	}
	return ""
}
