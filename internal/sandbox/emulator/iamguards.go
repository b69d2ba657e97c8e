package emulator

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// IAM's default quotas, in characters other than white space.
const (
	maxTrustPolicy    = 2048
	maxManagedPolicy  = 6144
	maxInlinePolicies = 10240
)

func checkSize(what string, limit int, documents ...string) error {
	if size := len(strings.Join(strings.Fields(strings.Join(documents, "")), "")); size > limit {
		return failure(http.StatusConflict, "LimitExceeded")("Cannot exceed quota for %s: %d (got %d)", what, limit, size)
	}
	return nil
}

func (em *Emulator) checkTrustPolicy(r *request) error {
	document := cmp.Or(r.params.Get("AssumeRolePolicyDocument"), r.params.Get("PolicyDocument"))
	statements, err := parsePolicy(document)
	if err != nil {
		return refuse("MalformedPolicyDocument", "This policy contains invalid JSON: %v", err)
	}
	for _, s := range statements {
		if len(s.Principal["AWS"])+len(s.Principal["Service"])+len(s.Principal["Federated"]) == 0 {
			return refuse("MalformedPolicyDocument", "A statement of a trust policy must have a principal.")
		}
		for _, name := range s.Principal["AWS"] {
			if !em.principalExists(r, name) {
				return refuse("MalformedPolicyDocument", `Invalid principal in policy: "AWS":%q`, name)
			}
		}
	}
	return checkSize("ACLSizePerRole", maxTrustPolicy, document)
}

// principalExists looks up an AWS principal of a trust policy. Every account is taken to exist.
func (em *Emulator) principalExists(r *request, name string) bool {
	partition := partitionOf(r.region).name
	if m := sessionARN.FindStringSubmatch(name); m != nil && m[1] == partition {
		_, found := em.identities.named(r.Context(), scope{m[2], r.region}, true, m[3])
		return found
	}
	_, found := em.identities.find(r.Context(), r.region, name)
	account := strings.TrimSuffix(strings.TrimPrefix(name, "arn:"+partition+":iam::"), ":root")
	return found || name == "*" || accountID.MatchString(account)
}

func (*Emulator) checkManagedPolicySize(r *request) error {
	return checkSize("PolicySize", maxManagedPolicy, r.params.Get("PolicyDocument"))
}

func (em *Emulator) checkInlinePolicySize(r *request) error {
	role := r.params.Get("RoleName")
	documents := em.identities.inlinePolicies(r.Context(), r.scope, "Role", role)
	documents[r.params.Get("PolicyName")] = r.params.Get("PolicyDocument")
	return checkSize("the inline policies of role "+role, maxInlinePolicies, slices.Collect(maps.Values(documents))...)
}

func (em *Emulator) checkPolicyDetached(r *request) error {
	policy := em.moto.query(r.Context(), r.scope, "iam", "GetPolicy", "PolicyArn", r.params.Get("PolicyArn"))
	if cmp.Or(policy.text("GetPolicyResult/Policy/AttachmentCount"), "0") != "0" {
		return failure(http.StatusConflict, "DeleteConflict")("Cannot delete a policy attached to entities.")
	}
	return nil
}
