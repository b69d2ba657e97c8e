package emulator

import (
	"cmp"
	"slices"
)

func dependedOn(id, by string) error {
	return refuse("DependencyViolation", "%s has a dependent object: %s", id, by)
}

// checkUnused refuses while anything of the given types has id at path.
func (em *Emulator) checkUnused(r *request, id string, pathsByType map[string]string) error {
	for _, l := range listings {
		path, ok := pathsByType[l.resourceType]
		if !ok {
			continue
		}
		for _, item := range l.list(r.Context(), em.moto, r.scope) {
			if slices.Contains(item.texts(path), id) {
				return dependedOn(id, item.text(l.id))
			}
		}
	}
	return nil
}

// checkUnusedByEKS stands for the network interfaces of control planes and nodes.
func (em *Emulator) checkUnusedByEKS(id string) error {
	em.mu.Lock()
	defer em.mu.Unlock()
	for _, c := range em.clusters {
		used := slices.Concat(c.VPC.SubnetIDs, c.VPC.SecurityGroupIDs, []string{c.VPC.ClusterSecurityGroupID})
		for _, g := range c.nodeGroups {
			used = slices.Concat(used, g.Subnets, securityGroupsOf(g.data))
		}
		for _, p := range c.fargateProfiles {
			used = append(used, p.Subnets...)
		}
		if slices.Contains(used, id) {
			return dependedOn(id, "a network interface of "+c.ARN)
		}
	}
	return nil
}

func (em *Emulator) checkVPCUnused(r *request) error {
	return em.checkUnused(r, r.params.Get("VpcId"), map[string]string{
		"ec2:internet-gateway": "attachmentSet/item/vpcId", "ec2:security-group": "vpcId", "ec2:vpc-endpoint": "vpcId",
		"ec2:egress-only-internet-gateway": "attachmentSet/item/vpcId",
	})
}

func (em *Emulator) checkSubnetUnused(r *request) error {
	id := r.params.Get("SubnetId")
	if err := em.checkUnusedByEKS(id); err != nil {
		return err
	}
	return em.checkUnused(r, id, map[string]string{"ec2:nat-gateway": "subnetId", "ec2:vpc-endpoint": "subnetIdSet/item"})
}

func (em *Emulator) checkSecurityGroupUnused(r *request) error {
	if id := r.params.Get("GroupId"); id != "" {
		return cmp.Or(em.checkUnusedByEKS(id), em.checkUnused(r, id, map[string]string{"ec2:vpc-endpoint": "groupSet/item/groupId"}))
	}
	return nil
}

// checkGatewayUnused keeps an internet gateway attached while the VPC has public addresses.
func (em *Emulator) checkGatewayUnused(r *request) error {
	return em.checkUnused(r, r.params.Get("VpcId"), map[string]string{"ec2:nat-gateway": "vpcId"})
}
