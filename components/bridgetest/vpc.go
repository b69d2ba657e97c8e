package bridgetest

import (
	"maps"
	"slices"
)

// defaultVPCRange is that of a VPC that the program did not declare.
const defaultVPCRange = "10.0.0.0/16"

// Subnet is one that exists before the program runs. It gives IPv6 and public addresses, so that it suits any cluster.
type Subnet struct {
	Zone string
	// Public tags it for internet-facing load balancers, and not for internal ones.
	Public bool
}

// SubnetID returns the ID of the subnet that a program declares under urn, without running the program.
func SubnetID(urn string) string { return "subnet-0" + digest(urn)[:16] }

// declared returns the states of the program's resources of a type in which key has value, in order of URN.
func (m *monitor) declared(token, key, value string) []object {
	m.mu.Lock()
	defer m.mu.Unlock()
	var found []object
	for _, urn := range slices.Sorted(maps.Keys(m.states)) {
		if m.resources[urn].Type == token && m.states[urn][key] == value {
			found = append(found, maps.Clone(m.states[urn]))
		}
	}
	return found
}

func (m *monitor) vpc(id string) object {
	first := any(defaultVPCRange)
	if own := m.declared("aws:ec2/vpc:Vpc", "id", id); len(own) > 0 {
		first = own[0]["cidrBlock"]
	}
	associations := []any{object{"cidrBlock": first, "state": "associated"}}
	for _, added := range m.declared("aws:ec2/vpcIpv4CidrBlockAssociation:VpcIpv4CidrBlockAssociation", "vpcId", id) {
		associations = append(associations, object{"cidrBlock": added["cidrBlock"], "state": "associated"})
	}
	return object{"id": id, "cidrBlock": first, "cidrBlockAssociations": associations}
}

func (m *monitor) subnet(id string, p accountRegion) object {
	names, ids := p.zones()
	answer := object{
		"id": id, "vpcId": m.cloud.VPCID,
		"ipv6CidrBlock": "2001:db8::/64", "assignIpv6AddressOnCreation": true, "mapPublicIpOnLaunch": true,
	}
	if own := m.declared("aws:ec2/subnet:Subnet", "id", id); len(own) > 0 {
		answer = own[0]
	} else if zone := m.cloud.Subnets[id].Zone; zone != "" {
		answer["availabilityZone"] = zone
	} else {
		answer["availabilityZone"] = names[m.subnetNumber(id)%3]
	}
	zone, _ := answer["availabilityZone"].(string)
	if i := slices.Index(names, zone); i >= 0 {
		answer["availabilityZoneId"] = ids[i]
	}
	return answer
}

// subnetNumber counts subnets in the order in which they are first looked up.
func (m *monitor) subnetNumber(id string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.subnets, id) {
		m.subnets = append(m.subnets, id)
	}
	return slices.Index(m.subnets, id)
}

// taggedSubnets answers a search by one of the two load balancer tags, and no other.
func (m *monitor) taggedSubnets(args object) object {
	filters, _ := args["filters"].([]any)
	for _, entry := range filters {
		filter, _ := entry.(object)
		public, known := map[any]bool{"tag:kubernetes.io/role/elb": true, "tag:kubernetes.io/role/internal-elb": false}[filter["name"]]
		if known {
			ids := slices.Sorted(maps.Keys(m.cloud.Subnets))
			return object{"ids": slices.DeleteFunc(ids, func(id string) bool { return m.cloud.Subnets[id].Public != public })}
		}
	}
	return nil
}
