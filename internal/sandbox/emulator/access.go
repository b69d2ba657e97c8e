package emulator

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

type accessEntry struct {
	record
	ARN       string   `json:"accessEntryArn"`
	Cluster   string   `json:"clusterName"`
	Principal string   `json:"principalArn"`
	Type      string   `json:"type"`
	Username  string   `json:"username"`
	Groups    []string `json:"kubernetesGroups"`

	// id names the entry's group and bindings in Kubernetes.
	id string
	// principalID ties the entry to one user or role: another of the same ARN is not admitted.
	principalID string
	// automatic says that EKS made the entry, and removes it with the last node group or Fargate profile that needs it.
	automatic bool
	policies  map[string]accessPolicy
}

type accessPolicy struct {
	ARN   string `json:"policyArn"`
	Scope struct {
		Type       string   `json:"type"`
		Namespaces []string `json:"namespaces"`
	} `json:"accessScope"`
	AssociatedAt int64 `json:"associatedAt"`
	ModifiedAt   int64 `json:"modifiedAt"`
}

const standard = "STANDARD"

// nodeUsernames has the types of entry that are for nodes.
var nodeUsernames = map[string]string{
	"EC2_LINUX": "system:node:{{EC2PrivateDNSName}}", "EC2_WINDOWS": "system:node:{{EC2PrivateDNSName}}",
	"EC2": "system:node:{{SessionName}}", "FARGATE_LINUX": "system:node:{{SessionName}}", "HYBRID_LINUX": "system:node:{{SessionName}}",
}

func (s scope) accessPolicyARN(name string) string {
	return "arn:" + partitionOf(s.region).name + ":eks::aws:cluster-access-policy/" + name
}

func (c *cluster) requireAccessEntries() error {
	if c.Access.Mode == "CONFIG_MAP" {
		return invalidRequest("The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP] to perform this operation.")
	}
	return nil
}

func onAccessEntry(serve func(*eksCall, *accessEntry) (answer, error)) func(*eksCall) (answer, error) {
	next := on("access entry", func(c *cluster) map[string]*accessEntry { return c.entries }, serve)
	return func(c *eksCall) (answer, error) {
		if err := c.cluster.requireAccessEntries(); err != nil {
			return nil, err
		}
		return next(c)
	}
}

func (em *Emulator) createAccessEntry(c *eksCall) (answer, error) {
	e := &accessEntry{Type: standard}
	c.decode(e)
	if err := cmp.Or(c.cluster.requireAccessEntries(), e.start(), e.checkNames(e.Username, e.Groups)); err != nil {
		return nil, err
	}
	p, found := em.identities.find(c.Context(), c.region, e.Principal)
	switch {
	case !userOrRoleARN.MatchString(e.Principal):
		return nil, invalid("The principalArn parameter format is not valid: %s is not an IAM user or role.", e.Principal)
	case !found:
		return nil, invalid("The specified principalArn is invalid: invalid principal.")
	case strings.Contains(p.arn, ":role/aws-service-role/"):
		return nil, invalid("The caller is not allowed to modify access entries with a principalArn value of a Service Linked Role")
	case e.Type != standard && (nodeUsernames[e.Type] == "" || !p.isRole || p.account != c.account):
		return nil, invalid("An entry of type %s must be for nodes, and for a role of the cluster's account.", e.Type)
	case c.cluster.entries[p.arn] != nil:
		return nil, inUse("The specified access entry resource is already in use on this cluster.")
	}
	c.cluster.addEntry(e, p)
	c.subject = p.arn
	return describeAccessEntry(c, e)
}

func (e *accessEntry) checkNames(username string, groups []string) error {
	if e.Type != standard && (username != "" || len(groups) > 0) {
		return invalid("An entry of type %s takes no username and no groups.", e.Type)
	}
	for _, prefix := range []string{"system:", "eks:", "aws:", "amazon:", "iam:"} {
		if strings.HasPrefix(username, prefix) {
			return invalid("The username must not begin with %s", prefix)
		}
	}
	if i := slices.IndexFunc(groups, func(g string) bool { return strings.HasPrefix(g, "system:") }); i >= 0 {
		return invalid("The kubernetes group name %s is invalid, it cannot start with system:", groups[i])
	}
	return nil
}

func (c *cluster) addEntry(e *accessEntry, p principal) {
	if e.Tags == nil {
		_ = e.start() // Only tags can be refused.
	}
	e.id, e.principalID, e.policies = randomID(), p.id, map[string]accessPolicy{}
	e.Cluster, e.Principal = c.Name, p.arn
	kind := "user"
	if p.isRole {
		kind, p.session = "role", "{{SessionName}}"
	}
	e.ARN = c.scope.arn("eks", "access-entry", c.Name, kind, p.account, p.name, e.id)
	e.Username = cmp.Or(e.Username, nodeUsernames[e.Type], p.callerARN())
	if e.Type != standard {
		e.Groups = []string{"system:nodes"}
	}
	e.Groups = append([]string{}, e.Groups...)
	c.entries[p.arn] = e
}

func (c *cluster) addEntryWithPolicy(e *accessEntry, p principal, name string) {
	c.addEntry(e, p)
	policy := accessPolicy{ARN: c.scope.accessPolicyARN(name), AssociatedAt: e.CreatedAt, ModifiedAt: e.CreatedAt}
	policy.Scope.Type = "cluster"
	e.policies[policy.ARN] = policy
}

func (c *cluster) dropUnusedEntry(role string) {
	used := c.hasNodeGroup(func(g *nodeGroup) bool { return g.Role == role }) || c.hasFargateProfile(func(p *fargateProfile) bool { return p.Role == role })
	if e := c.entries[role]; e != nil && e.automatic && !used {
		delete(c.entries, role)
	}
}

func describeAccessEntry(_ *eksCall, e *accessEntry) (answer, error) {
	return answer{"accessEntry": e}, nil
}

func listAccessEntries(c *eksCall) (answer, error) {
	return answer{"accessEntries": sortedKeys(c.cluster.entries)}, c.cluster.requireAccessEntries()
}

func updateAccessEntry(c *eksCall, e *accessEntry) (answer, error) {
	var in struct {
		Username         string
		KubernetesGroups []string
	}
	c.decode(&in)
	if err := e.checkNames(in.Username, in.KubernetesGroups); err != nil {
		return nil, err
	}
	if e.Type == standard {
		e.Username, e.Groups = cmp.Or(in.Username, e.Username), append([]string{}, in.KubernetesGroups...)
	}
	e.touch()
	return describeAccessEntry(c, e)
}

func deleteAccessEntry(c *eksCall, e *accessEntry) (answer, error) {
	delete(c.cluster.entries, e.Principal)
	c.cluster.syncAccess(c.Context())
	return answer{}, nil
}

func associateAccessPolicy(c *eksCall, e *accessEntry) (answer, error) {
	var p accessPolicy
	c.decode(&p)
	name, isPolicy := strings.CutPrefix(p.ARN, c.accessPolicyARN(""))
	switch scoped := len(p.Scope.Namespaces) > 0; {
	case !isPolicy || clusterRoles[name] == nil:
		return nil, notFound("The specified policyArn %s could not be found. The sandbox has %v.", p.ARN, sortedKeys(clusterRoles))
	case e.Type != standard && (e.Type != "EC2" || name != autoNodePolicy):
		return nil, invalid("This operation can only be performed on Access Entries with a type of %q.", standard)
	case scoped && p.Scope.Type != "namespace" || !scoped && p.Scope.Type != "cluster":
		return nil, invalid("An access scope is of type cluster, with no namespaces, or of type namespace, with some.")
	}
	p.ModifiedAt = time.Now().Unix()
	p.AssociatedAt = cmp.Or(e.policies[p.ARN].AssociatedAt, p.ModifiedAt)
	e.policies[p.ARN] = p
	c.cluster.syncAccess(c.Context())
	return answer{"clusterName": e.Cluster, "principalArn": e.Principal, "associatedAccessPolicy": p}, nil
}

func listAccessPolicies(_ *eksCall, e *accessEntry) (answer, error) {
	policies := []accessPolicy{}
	for _, arn := range sortedKeys(e.policies) {
		policies = append(policies, e.policies[arn])
	}
	return answer{"clusterName": e.Cluster, "principalArn": e.Principal, "associatedAccessPolicies": policies}, nil
}

func disassociateAccessPolicy(c *eksCall, e *accessEntry) (answer, error) {
	arn := c.PathValue("policy")
	if _, ok := e.policies[arn]; !ok {
		return nil, notFound("The policy %s is not associated with %s.", arn, e.Principal)
	}
	delete(e.policies, arn)
	c.cluster.syncAccess(c.Context())
	return answer{}, nil
}
