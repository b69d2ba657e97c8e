package emulator

import "slices"

// trusts reports whether the role's trust policy lets a service or a federated principal take all of some actions.
func (p principal) trusts(kind, name string, known facts, actions ...string) bool {
	trust := readPolicy(p.trust)
	return !slices.ContainsFunc(actions, func(action string) bool { return trust.judge(action, known, naming(kind, name)) != allows })
}

// authorize refuses an action of STS on a role unless its trust policy and the caller's own policies agree to it.
func (em *Emulator) authorize(r *request, action string, role principal, known facts) error {
	caller, arn := r.caller, r.params.Get("RoleArn")
	refusal := func(why string) error {
		return denied("User: %s is not authorized to perform: %s on resource: %s%s", caller.callerARN(), action, arn, why)
	}
	trust, itself := readPolicy(role.trust), []string{"*", caller.arn, caller.callerARN()}
	if trust.judge(action, known, naming("AWS", append(itself, r.account, r.arn("iam", "root"))...)) != allows {
		return refusal("")
	}
	// A trust policy grants by itself only to a caller of its own account that it names. Otherwise it delegates.
	direct := trust.judge(action, known, naming("AWS", itself...)) == allows && role.account == caller.account
	own := em.identities.permissions(r.Context(), r.scope, caller)
	switch v := own.granted.judge(action, known, about(arn)); {
	case v == forbids:
		return refusal(" with an explicit deny in an identity-based policy")
	case v == silent && !direct:
		return refusal(" because no identity-based policy allows the " + action + " action")
	case own.boundary.judge(action, known, about(arn)) != allows:
		return refusal(" because no permissions boundary allows the " + action + " action")
	}
	return nil
}

// requireServiceRole checks that arn is a role of the caller's account that trusts a service.
// A role that the emulator made stands for one of the user's, which is taken to.
func (em *Emulator) requireServiceRole(r *request, arn, service string, actions ...string) (principal, error) {
	role, _ := em.identities.find(r.Context(), r.region, arn)
	switch {
	case !role.isRole:
		return role, invalid("The role %s cannot be found.", arn)
	case role.account != r.account:
		return role, invalid("Cross-account pass role is not allowed.")
	case em.identities.isOwn(arn):
		return role, nil
	}
	names := []string{service + ".amazonaws.com"}
	if service == "ec2" {
		names = append(names, "ec2."+partitionOf(r.region).dnsSuffix)
	}
	for _, action := range append(actions, "sts:AssumeRole") {
		if !slices.ContainsFunc(readPolicy(role.trust), func(s statement) bool {
			return s.Effect == "Allow" && s.covers(action) && naming("Service", names...)(s)
		}) {
			return role, invalid("The trust policy of %s does not allow %s to %s.", arn, action, names[0])
		}
	}
	return role, nil
}
