package network

import (
	"encoding/binary"
	"net/netip"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// The VPC is cut into eighths. Zones a to g each have one as their private subnet. The last eighth is cut into
// eighths again, for the public subnets.
const (
	eighth   = 3
	maxZones = 7

	largestVPC = 16
	// A load balancer needs a /27, which is what a /21 leaves for a public subnet.
	smallestVPC = 21
)

// AWS refuses these for a VPC.
var reservedRanges = []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"}

func checkVPCRange(ps *bridge.Problems, vpc netip.Prefix) {
	switch {
	case vpc.Bits() < largestVPC:
		ps.Addf("cidr", "%s is larger than a VPC can be; use a /%d", vpc, largestVPC)
	case vpc.Bits() > smallestVPC:
		ps.Addf("cidr", "%s is too small for the subnets; use a range from /%d to /%d", vpc, largestVPC, smallestVPC)
	}
	for _, reserved := range reservedRanges {
		if vpc.Overlaps(netip.MustParsePrefix(reserved)) {
			ps.Addf("cidr", "%s overlaps %s, which AWS reserves; use a private range such as 10.0.0.0/16", vpc, reserved)
		}
	}
}

// slot numbers a zone by its letter. Only slots below maxZones have ranges.
func slot(zone string) int {
	return int(zone[len(zone)-1] - 'a')
}

func subnetRanges(vpc netip.Prefix, zone string) (private, public netip.Prefix) {
	return nthEighth(vpc, slot(zone)), nthEighth(nthEighth(vpc, maxZones), slot(zone))
}

func nthEighth(whole netip.Prefix, n int) netip.Prefix {
	bits := whole.Bits() + eighth
	start := whole.Addr().As4()
	binary.BigEndian.PutUint32(start[:], binary.BigEndian.Uint32(start[:])+uint32(n)<<(32-bits))
	return netip.PrefixFrom(netip.AddrFrom4(start), bits)
}
