package emulator

import (
	"cmp"
	"maps"
	"slices"
)

const (
	maxFargateProfiles = 10
	// maxSelectors is the most that a profile has, and the most labels that each has.
	maxSelectors = 5
)

type fargateProfile struct {
	record
	Name      string            `json:"fargateProfileName"`
	ARN       string            `json:"fargateProfileArn"`
	Cluster   string            `json:"clusterName"`
	Status    string            `json:"status"`
	Role      string            `json:"podExecutionRoleArn"`
	Subnets   []string          `json:"subnets"`
	Selectors []fargateSelector `json:"selectors"`
}

type fargateSelector struct {
	Namespace string            `json:"namespace"`
	Labels    map[string]string `json:"labels,omitempty"`
}

func onFargateProfile(serve func(*eksCall, *fargateProfile) (answer, error)) func(*eksCall) (answer, error) {
	return on("Fargate Profile", func(c *cluster) map[string]*fargateProfile { return c.fargateProfiles }, serve)
}

// finishFargateOperation ends the creation or deletion that is under way, and returns the refusal that it gives to another.
// Each lasts until the next call about profiles, so a caller that does not wait is refused every time.
func (c *cluster) finishFargateOperation() (refusal error) {
	for name, p := range c.fargateProfiles {
		if p.Status == active {
			continue
		}
		refusal = inUse("The cluster has the Fargate Profile %s in status %s.", name, p.Status)
		if p.Status == "DELETING" {
			delete(c.fargateProfiles, name)
			c.dropUnusedEntry(p.Role)
		}
		p.Status = active
	}
	return refusal
}

func (em *Emulator) createFargateProfile(c *eksCall) (answer, error) {
	cl, p := c.cluster, &fargateProfile{}
	c.decode(p)
	if err := cmp.Or(cl.finishFargateOperation(), p.start()); err != nil {
		return nil, err
	}
	switch {
	case !resourceName.MatchString(p.Name) || len(p.Name) > 100:
		return nil, invalid("The Fargate Profile name %q must match %s and have at most 100 characters.", p.Name, resourceName)
	case cl.fargateProfiles[p.Name] != nil:
		return nil, inUse("A Fargate Profile already exists with this name in this cluster.")
	case len(cl.fargateProfiles) == maxFargateProfiles:
		return nil, refuse("ResourceLimitExceededException", "A cluster has at most %d Fargate Profiles.", maxFargateProfiles)
	case len(p.Selectors) == 0 || len(p.Selectors) > maxSelectors ||
		slices.ContainsFunc(p.Selectors, func(s fargateSelector) bool { return s.Namespace == "" || len(s.Labels) > maxSelectors }):
		return nil, invalid("A Fargate Profile has 1 to %d selectors, each with a namespace and at most as many labels.", maxSelectors)
	}
	role, err := em.requireServiceRole(c.request, p.Role, "eks-fargate-pods")
	if err != nil {
		return nil, err
	}
	if len(p.Subnets) == 0 {
		p.Subnets = cl.VPC.SubnetIDs
	}
	subnets, err := em.routedSubnets(c, p.Subnets)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(subnets, routedSubnet.isPublic); i >= 0 {
		return nil, invalid("Subnet %s provided in Fargate Profile is not a private subnet", p.Subnets[i])
	}
	p.Cluster, p.Status, p.ARN = cl.Name, "CREATING", c.arn("eks", "fargateprofile", cl.Name, p.Name, randomID())
	if cl.entries[p.Role] == nil {
		cl.addEntry(&accessEntry{Type: "FARGATE_LINUX", automatic: true}, role)
	}
	cl.fargateProfiles[p.Name], c.subject = p, p.Name
	return answer{"fargateProfile": p}, nil
}

func describeFargateProfile(c *eksCall) (answer, error) {
	_ = c.cluster.finishFargateOperation() // A read is never refused.
	return onFargateProfile(func(_ *eksCall, p *fargateProfile) (answer, error) { return answer{"fargateProfile": p}, nil })(c)
}

func listFargateProfiles(c *eksCall) (answer, error) {
	_ = c.cluster.finishFargateOperation() // A read is never refused.
	return answer{"fargateProfileNames": sortedKeys(c.cluster.fargateProfiles)}, nil
}

func deleteFargateProfile(c *eksCall, p *fargateProfile) (answer, error) {
	if err := c.cluster.finishFargateOperation(); err != nil {
		return nil, err
	}
	p.Status = "DELETING"
	return answer{"fargateProfile": p}, nil
}

func (c *cluster) hasFargateProfile(match func(*fargateProfile) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.fargateProfiles)), match)
}

// runsOnFargate reports whether a profile selects the pods of a deployment.
func (c *cluster) runsOnFargate(d deployment) bool {
	return c.hasFargateProfile(func(p *fargateProfile) bool {
		return p.Status == active && slices.ContainsFunc(p.Selectors, func(s fargateSelector) bool { return s.selects(d) })
	})
}

func (s fargateSelector) selects(d deployment) bool {
	for key, value := range s.Labels {
		if !slices.ContainsFunc(sortedKeys(d.labels), func(k string) bool { return glob(key, k) && glob(value, d.labels[k]) }) {
			return false
		}
	}
	return glob(s.Namespace, d.namespace)
}
