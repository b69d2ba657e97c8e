package emulator

import "context"

// permissions are a user's or role's own policies.
type permissions struct{ granted, boundary policy }

var everything = policy{{Effect: "Allow", Action: []string{"*"}, Resource: []string{"*"}}}

// permissions reads a caller's policies. The users and roles that the emulator made stand for administrators.
func (ids *identities) permissions(ctx context.Context, s scope, caller principal) permissions {
	if ids.isOwn(caller.arn) {
		return permissions{everything, everything}
	}
	p := permissions{boundary: everything}
	// A session has the policies that its role has now.
	if boundary := ids.get(ctx, s.region, caller.arn).boundary; boundary != "" {
		p.boundary = readPolicy(ids.managedPolicy(ctx, s, boundary))
	}
	for _, document := range ids.inlinePolicies(ctx, s, kindOf(caller.isRole), caller.name) {
		p.granted = append(p.granted, readPolicy(document)...)
	}
	for _, arn := range ids.attachedPolicies(ctx, s, caller, "PolicyArn") {
		p.granted = append(p.granted, readPolicy(ids.managedPolicy(ctx, s, arn))...)
	}
	return p
}

// managedPolicy returns the document of a policy's default version.
func (ids *identities) managedPolicy(ctx context.Context, s scope, arn string) string {
	version := ids.moto.query(ctx, s, "iam", "GetPolicy", "PolicyArn", arn).text("GetPolicyResult/Policy/DefaultVersionId")
	answer := ids.moto.query(ctx, s, "iam", "GetPolicyVersion", "PolicyArn", arn, "VersionId", version)
	return policyText(answer.text("GetPolicyVersionResult/PolicyVersion/Document"))
}

// inlinePolicies returns the documents of a user or role, by their names.
func (ids *identities) inlinePolicies(ctx context.Context, s scope, kind, owner string) map[string]string {
	documents := map[string]string{}
	list := ids.moto.query(ctx, s, "iam", "List"+kind+"Policies", kind+"Name", owner)
	for _, name := range list.texts("List" + kind + "PoliciesResult/PolicyNames/member") {
		answer := ids.moto.query(ctx, s, "iam", "Get"+kind+"Policy", kind+"Name", owner, "PolicyName", name)
		documents[name] = policyText(answer.text("Get" + kind + "PolicyResult/PolicyDocument"))
	}
	return documents
}

// attachedPolicies returns one field of each managed policy of a user or role.
func (ids *identities) attachedPolicies(ctx context.Context, s scope, p principal, field string) []string {
	kind := kindOf(p.isRole)
	list := ids.moto.query(ctx, s, "iam", "ListAttached"+kind+"Policies", kind+"Name", p.name)
	return list.texts("ListAttached" + kind + "PoliciesResult/AttachedPolicies/member/" + field)
}
