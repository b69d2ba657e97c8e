package emulator

import (
	"slices"
	"strings"
)

type endpointService struct {
	Name       string   `xml:"serviceName"`
	Type       string   `xml:"serviceType>item>serviceType"`
	Zones      []string `xml:"availabilityZoneSet>item"`
	PrivateDNS string   `xml:"privateDnsName"`
}

// describeInterfaceService takes a region to offer, in every zone, any service of AWS that is asked for by name.
// moto lacks some that nodes need, and loads all of its services to list the others.
func (em *Emulator) describeInterfaceService(r *request) (any, error) {
	name := r.params.Get("ServiceName.1")
	short, isAWS := strings.CutPrefix(strings.TrimPrefix(name, "cn."), "com.amazonaws."+r.region+".")
	if !isAWS || !slices.Contains(r.filter("service-type"), "Interface") {
		return nil, nil
	}
	zones := em.moto.query(r.Context(), r.scope, "ec2", "DescribeAvailabilityZones").texts("availabilityZoneInfo/item/zoneName")
	return struct {
		Service endpointService `xml:"serviceDetailSet>item"`
	}{endpointService{name, "Interface", zones, short + "." + r.region + "." + partitionOf(r.region).dnsSuffix}}, nil
}
