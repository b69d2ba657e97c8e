package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

// With either of the IAM ones, a role can give itself the rest.
var adminPolicy = regexp.MustCompile(`^arn:[^:]+:iam::aws:policy/(AdministratorAccess|PowerUserAccess|IAMFullAccess)$`)

func adminRole(_ *Judge, r inventory.Resource) []string {
	var managed []string
	var documents []any
	switch r.Type {
	case "aws:iam/role:Role":
		managed = asStrings(r.Inputs["managedPolicyArns"])
		for _, inline := range asList(r.Inputs["inlinePolicies"]) {
			documents = append(documents, valueAt[any](inline, "policy"))
		}
	case "aws:iam/rolePolicyAttachment:RolePolicyAttachment", "aws:iam/policyAttachment:PolicyAttachment":
		managed = asStrings(r.Inputs["policyArn"])
	case "aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive":
		managed = asStrings(r.Inputs["policyArns"])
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
		for _, statement := range allowStatements(document) {
			if what := adminGrant(statement); what != "" {
				faults["allows "+what+" on every resource; list the actions and resources that are needed"] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(faults))
}

var everyResource = regexp.MustCompile(`^(\*|arn:[^:]*:(\*|iam):([^/]*|.*:role/)\*|arn:\*)$`)

func adminGrant(statement map[string]any) string {
	if statement["NotResource"] == nil && !slices.ContainsFunc(asStrings(statement["Resource"]), everyResource.MatchString) {
		return ""
	}
	if statement["NotAction"] != nil {
		return "all but some actions"
	}
	for _, action := range asStrings(statement["Action"]) {
		if slices.Contains([]string{"*", "*:*", "iam:*"}, strings.ToLower(action)) {
			return action
		}
	}
	return ""
}

func roleSetting(s *inventory.Settings, resource string) (setting string) {
	// In order, so that of the roles a and a-policy the longer name wins.
	for _, name := range s.RoleNames {
		for child, key := range map[string]string{"-attach-": ".policyArns", "-policy-": ".policy"} {
			if strings.HasPrefix(resource, "platform-role-"+name+child) {
				setting = "roles." + name + key
			}
		}
	}
	return cmp.Or(setting, "addons")
}
