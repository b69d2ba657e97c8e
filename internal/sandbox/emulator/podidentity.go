package emulator

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation"
)

type podIdentity struct {
	record
	ID             string `json:"associationId"`
	ARN            string `json:"associationArn"`
	Cluster        string `json:"clusterName"`
	Namespace      string `json:"namespace"`
	ServiceAccount string `json:"serviceAccount"`
	RoleARN        string `json:"roleArn"`
	// OwnerARN is that of the add-on that made it.
	OwnerARN string `json:"ownerArn,omitempty"`
}

func onPodIdentity(serve func(*eksCall, *podIdentity) (answer, error)) func(*eksCall) (answer, error) {
	return on("association", func(c *cluster) map[string]*podIdentity { return c.podIdentities },
		func(c *eksCall, p *podIdentity) (answer, error) {
			c.subject = p.Namespace + "/" + p.ServiceAccount
			return serve(c, p)
		})
}

func (em *Emulator) createPodIdentity(c *eksCall) (answer, error) {
	p := &podIdentity{}
	c.decode(p)
	c.subject = p.Namespace + "/" + p.ServiceAccount
	return answer{"association": p}, em.addPodIdentity(c, p)
}

func (em *Emulator) addPodIdentity(c *eksCall, p *podIdentity) (err error) {
	defer catchAbort(&err)
	if validation.IsDNS1123Label(p.Namespace) != nil || validation.IsDNS1123Subdomain(p.ServiceAccount) != nil {
		return invalid("%s/%s is not the name of a service account.", p.Namespace, p.ServiceAccount)
	}
	for _, other := range c.cluster.podIdentities {
		if other.Namespace == p.Namespace && other.ServiceAccount == p.ServiceAccount {
			return inUse("Association already exists: %s", other.ID)
		}
	}
	if err := cmp.Or(p.start(), em.requirePodRole(c, p.RoleARN)); err != nil {
		return err
	}
	p.ID, p.Cluster = "a-"+randomID()[:17], c.cluster.Name
	p.ARN = c.arn("eks", "podidentityassociation", p.Cluster, p.ID)
	c.cluster.podIdentities[p.ID] = p
	return nil
}

func (c *cluster) podIdentityRole(namespace, serviceAccount string) string {
	for _, p := range c.podIdentities {
		if p.Namespace == namespace && p.ServiceAccount == serviceAccount {
			return p.RoleARN
		}
	}
	return ""
}

func (em *Emulator) requirePodRole(c *eksCall, arn string) error {
	_, err := em.requireServiceRole(c.request, arn, "pods.eks", "sts:TagSession")
	return err
}

func (em *Emulator) updatePodIdentity(c *eksCall, p *podIdentity) (answer, error) {
	in := struct{ RoleARN string }{p.RoleARN}
	c.decode(&in)
	if err := em.requirePodRole(c, in.RoleARN); err != nil {
		return nil, err
	}
	p.RoleARN = in.RoleARN
	p.touch()
	return describePodIdentity(c, p)
}

func describePodIdentity(_ *eksCall, p *podIdentity) (answer, error) {
	return answer{"association": p}, nil
}

func listPodIdentities(c *eksCall) (answer, error) {
	found := []*podIdentity{}
	for _, id := range sortedKeys(c.cluster.podIdentities) {
		p := c.cluster.podIdentities[id]
		if cmp.Or(c.params.Get("namespace"), p.Namespace) == p.Namespace && cmp.Or(c.params.Get("serviceAccount"), p.ServiceAccount) == p.ServiceAccount {
			found = append(found, p)
		}
	}
	return answer{"associations": found}, nil
}

func deletePodIdentity(c *eksCall, p *podIdentity) (answer, error) {
	delete(c.cluster.podIdentities, p.ID)
	return describePodIdentity(c, p)
}
